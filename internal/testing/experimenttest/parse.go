package experimenttest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/format/wire"
)

const quotedPattern = `"(?:[^"\\]|\\.)*"`

var (
	wordPattern = regexp.MustCompile(`(?:` + quotedPattern + `|\S)+`)

	// keys lists what may follow each word, and positions how many plain arguments come first.
	keys = map[string]string{
		"settings": "interval mpi inside pvars", "job": "ranks name library", "comm": "members remote", "clock": "ranks",
		"call": "", "unrecorded": "", "polls": "count busy", "sample": "cpu", "unfinished": "comm peer tag",
		"send": "comm peer tag bytes request", "receive": "comm peer tag bytes request",
		"post": "comm peer tag request", "match": "comm peer tag request", "failed": "comm peer tag request",
		"probe": "comm peer tag", "done": "request", "cancelled": "request", "freed": "request",
		"collective": "comm pattern root bytes payload request",
		"signal":     "comm peer tag", "take-signal": "comm peer tag", "peek-signal": "comm peer tag",
		"inner-send": "comm peer bytes at request", "inner-receive": "comm peer bytes at request",
		"variable": "index name class description", "inside": "view reason ranks",
		"reading": "comm variable value", "inactive": "variable",
		"buffered": "request", "partitioned": "request count", "ready": "request", "neighbours": "rank sources",
		"sleep": "time awaited", "waitcpu": "time", "ompwork": "leader idlers", "ompwait": "leader locked",
		"skipped-sends": "comm peer tag count", "skipped-receives": "comm peer tag count", "skipped-collectives": "comm peer tag count",
	}
	positions = map[string]int{
		"variable": 1, "clock": 1, "comm": 1, "neighbours": 1,
		"call": 3, "polls": 3, "unrecorded": 2, "sample": 2, "unfinished": 2,
	}
)

type script struct {
	settings experiment.Settings
	jobs     []*job
}

type job struct {
	size            int
	sized           bool
	name, library   string
	comms           map[string]comm
	clocks          map[int32]string // by rank
	lines           map[int][]*line  // by rank
	variables       []variable
	views           []inside
	neighbours      []clause
	watched, openMP bool
}

type comm struct {
	key             uint64
	members, remote []int32
}

// A line is a clause and, for a call, its operations. It keeps the first fault found in them.
type line struct {
	number  int
	thread  uint32
	clauses []clause
	err     error
}

type clause struct {
	line      *line
	word      string
	arguments []string
	values    map[string]string
}

func (l *line) fail(format string, args ...any) {
	if l.err == nil {
		l.err = fmt.Errorf("line %d: %w", l.number, fmt.Errorf(format, args...))
	}
}

func parse(text string) (*script, error) {
	s := &script{settings: experiment.Settings{Interval: 10 * time.Millisecond, MPI: true}}
	for index, content := range strings.Split(text, "\n") {
		words := wordPattern.FindAllString(content, -1)
		if comment := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); comment >= 0 {
			words = words[:comment]
		}
		if len(words) == 0 || words[0] == "process" {
			continue
		}
		l := &line{number: index + 1}
		if words[0][0] >= '0' && words[0][0] <= '9' {
			s.addEvent(l, words)
		} else {
			s.addDeclaration(l, words)
		}
		if l.err != nil {
			return nil, l.err
		}
	}
	return s, nil
}

// split fills l.clauses, and reports whether there are any and all is well.
func (l *line) split(words []string) bool {
	for len(words) > 0 {
		c := clause{line: l, word: words[0], values: map[string]string{}}
		allowed, known := keys[c.word]
		if !known || len(words) <= positions[c.word] {
			l.fail("%q is unknown, or lacks arguments", c.word)
			return false
		}
		c.arguments, words = words[1:1+positions[c.word]], words[1+positions[c.word]:]
		for ; len(words) > 0 && strings.Contains(words[0], "="); words = words[1:] {
			key, value, _ := strings.Cut(words[0], "=")
			if !slices.Contains(strings.Fields(allowed), key) {
				l.fail("%s takes no %q", c.word, key)
			}
			c.values[key] = unquote(value)
		}
		l.clauses = append(l.clauses, c)
	}
	if len(l.clauses) == 0 {
		l.fail("the event is missing")
	}
	return l.err == nil
}

func (s *script) newJob() *job {
	s.jobs = append(s.jobs, &job{comms: map[string]comm{}, clocks: map[int32]string{}, lines: map[int][]*line{}})
	return s.jobs[len(s.jobs)-1]
}

func (s *script) currentJob() *job {
	if len(s.jobs) == 0 {
		return s.newJob()
	}
	return s.jobs[len(s.jobs)-1]
}

func (s *script) addDeclaration(l *line, words []string) {
	if !l.split(words) {
		return
	}
	switch c := l.clauses[0]; c.word {
	case "settings":
		s.settings.Interval = time.Duration(c.time("interval", uint64(s.settings.Interval)))
		s.settings.MPI, s.settings.Inside = c.flag("mpi", s.settings.MPI), c.flag("inside", s.settings.Inside)
		s.settings.Variables = c.flag("pvars", s.settings.Variables)
	case "variable":
		s.currentJob().addVariable(c)
		s.settings.Variables = true
	case "inside":
		s.currentJob().addInside(c)
		s.settings.Inside = true
	case "job":
		j := s.newJob()
		j.size, j.name, j.library = int(c.number("ranks", 0)), c.values["name"], c.values["library"]
		j.sized = j.size > 0
	case "clock":
		for _, rank := range c.ranks("ranks") {
			s.currentJob().clocks[rank] = c.arguments[0]
		}
	case "neighbours":
		j := s.currentJob()
		c.values["comm"] = c.arguments[0]
		j.neighbours = append(j.neighbours, c)
		for _, rank := range append(c.ranks("sources"), int32(c.number("rank", 0))) {
			j.include(l, int(rank))
		}
	case "comm":
		j := s.currentJob()
		group := comm{wire.WorldKey + 1 + uint64(len(j.comms)), c.ranks("members"), c.ranks("remote")}
		j.comms[c.arguments[0]] = group
		for _, rank := range slices.Concat(group.members, group.remote) {
			j.include(l, int(rank))
		}
	default:
		l.fail("an event starts with its rank")
	}
}

func (s *script) addEvent(l *line, words []string) {
	rankText, threadText, _ := strings.Cut(words[0], ".")
	rank := int(l.parseNumber(rankText))
	l.thread = uint32(l.parseNumber(cmp.Or(threadText, "1")))
	if !l.split(words[1:]) {
		return
	}
	j := s.currentJob()
	j.lines[rank] = append(j.lines[rank], l)
	j.include(l, rank)
	for _, c := range l.clauses {
		j.include(l, int(max(c.number("peer", 0), c.number("root", 0))))
		s.settings.Inside = s.settings.Inside || strings.HasPrefix(c.word, "inner-")
		j.watched = j.watched || c.word == "sleep" || c.word == "waitcpu"
		j.openMP = j.openMP || strings.HasPrefix(c.word, "omp")
	}
}

func (j *job) include(l *line, rank int) {
	if j.sized && rank >= j.size {
		l.fail("the job of %d ranks has no rank %d", j.size, rank)
	}
	j.size = max(j.size, rank+1)
}

func unquote(text string) string {
	if plain, err := strconv.Unquote(text); err == nil {
		return plain
	}
	return text
}

func (l *line) parseNumber(text string) int64 {
	if text == "any" {
		return wire.None
	}
	value, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		l.fail("%q is not a number", text)
	}
	return value
}

func (l *line) parseTime(text string) uint64 {
	value, err := time.ParseDuration(text)
	if err != nil {
		value, err = time.ParseDuration(text + "s")
	}
	if err != nil || value < 0 {
		l.fail("%q is not a time", text)
	}
	return uint64(value)
}

func (c clause) number(key string, fallback int64) int64 {
	if text, ok := c.values[key]; ok {
		return c.line.parseNumber(text)
	}
	return fallback
}

func (c clause) time(key string, fallback uint64) uint64 {
	if text, ok := c.values[key]; ok {
		return c.line.parseTime(text)
	}
	return fallback
}

func (c clause) flag(key string, fallback bool) bool {
	value, err := strconv.ParseBool(cmp.Or(c.values[key], strconv.FormatBool(fallback)))
	if err != nil {
		c.line.fail("%s is true or false", key)
	}
	return value
}

func (c clause) ranks(key string) []int32 {
	var ranks []int32
	for part := range strings.FieldsFuncSeq(c.values[key], func(r rune) bool { return r == ',' }) {
		first, last, _ := strings.Cut(part, "-")
		for rank := c.line.parseNumber(first); rank <= c.line.parseNumber(cmp.Or(last, first)); rank++ {
			ranks = append(ranks, int32(rank))
		}
	}
	return ranks
}
