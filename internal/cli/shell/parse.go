package shell

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// step is a command with its arguments checked.
type step struct {
	command
	args []string
	do   action
	// origin is the place in a script, as a prefix for errors.
	origin string
}

func (c command) bind(args []string) (step, error) {
	if len(args) != len(c.arguments) && (len(args) != len(c.arguments)+1 || !c.takesNumber(args[len(args)-1])) {
		return step{}, fmt.Errorf("wrong arguments for %s; the usage is: %s", c.name, c.usage())
	}
	do, err := c.prepare(args)
	return step{command: c, args: args, do: do}, err
}

func (c command) takesNumber(word string) bool {
	return c.numbered && word != "" && strings.Trim(word, "0123456789") == ""
}

func (c command) usage() string {
	usage := strings.Join(append([]string{c.name}, c.arguments...), " ")
	if c.numbered {
		usage += " [N]"
	}
	return usage
}

// parseArguments splits a command line into steps and experiments. "-" stands for a script on input.
func parseArguments(args []string, input io.Reader) (steps []step, paths []string, err error) {
	for len(args) > 0 {
		word := args[0]
		args = args[1:]
		switch {
		case word == "--":
			return steps, append(paths, args...), nil
		case word == "-":
			script, err := parseScript("standard input", input)
			if err != nil {
				return nil, nil, err
			}
			steps = append(steps, script...)
		case !strings.HasPrefix(word, "-"):
			paths = append(paths, word)
		default:
			var next step
			if next, args, err = parseOption(word, args); err != nil {
				return nil, nil, err
			}
			steps = append(steps, next)
		}
	}
	return steps, paths, nil
}

func parseOption(word string, rest []string) (step, []string, error) {
	name, value, attached := strings.Cut(strings.TrimPrefix(word[1:], "-"), "=")
	c, err := lookup(name)
	if err != nil {
		return step{}, nil, err
	}
	var args []string
	if attached {
		args = append(args, value)
	}
	for ; len(args) < len(c.arguments) && len(rest) > 0; rest = rest[1:] {
		args = append(args, rest[0])
	}
	if len(rest) > 0 && c.takesNumber(rest[0]) {
		args, rest = append(args, rest[0]), rest[1:]
	}
	bound, err := c.bind(args)
	return bound, rest, err
}

// parseScript reads commands, one a line, up to the end or to quit.
func parseScript(name string, r io.Reader) ([]step, error) {
	var (
		steps []step
		bad   error
	)
	err := scanLines(name, r, func(origin, line string) bool {
		next, err := parseLine(line)
		if err != nil {
			bad = fmt.Errorf("%s%w", origin, err)
		}
		if err != nil || next.name == quitName {
			return false
		}
		next.origin = origin
		steps = append(steps, next)
		return true
	})
	return steps, cmp.Or(bad, err)
}

// scanLines gives visit each command of a script, and its place, until visit returns false.
func scanLines(name string, r io.Reader, visit func(origin, line string) bool) error {
	pending := ""
	// The added line ends a continuation that the script leaves open.
	lines := bufio.NewScanner(io.MultiReader(r, strings.NewReader("\n\n")))
	lines.Split(splitLines)
	for number := 1; lines.Scan(); number++ {
		line := pending + strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\ufeff"))
		pending = ""
		if isBlank(line) {
			continue
		}
		if start, continued := strings.CutSuffix(line, `\`); continued {
			pending = start
		} else if !visit(fmt.Sprintf("%s, line %d: ", name, number), line) {
			break
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("reading commands from %s: %w", name, err)
	}
	return nil
}

// splitLines is bufio.ScanLines, for which a lone carriage return ends a line too.
func splitLines(data []byte, atEOF bool) (int, []byte, error) {
	advance, line, err := bufio.ScanLines(data, atEOF)
	if at := bytes.IndexByte(line, '\r'); at >= 0 {
		return at + 1, line[:at], nil
	}
	return advance, line, err
}

func isBlank(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

var wordPattern = regexp.MustCompile(`"((?:\\"|[^"])*)"|'([^']*)'|([^ \t]+)`)

// parseLine reads a line that is not blank. A command's only argument needs no quotes for its spaces.
func parseLine(line string) (step, error) {
	var words []string
	for _, match := range wordPattern.FindAllStringSubmatch(line, -1) {
		words = append(words, strings.ReplaceAll(match[1], `\"`, `"`)+match[2]+match[3])
	}
	c, err := lookup(strings.TrimLeft(words[0], "-"))
	if err != nil {
		return step{}, err
	}
	spans := wordPattern.FindAllStringIndex(line, -1)
	for i := 1 + len(c.arguments); i < len(words); i++ {
		if line[spans[i][0]:spans[i][1]] == "#" {
			line, words = line[:spans[i][0]], words[:i]
		}
	}
	if len(c.arguments) == 1 && len(words) > 2 && (len(words) > 3 || !c.takesNumber(words[2])) {
		return c.bind([]string{strings.TrimSpace(line[spans[0][1]:])})
	}
	return c.bind(words[1:])
}
