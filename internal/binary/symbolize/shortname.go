package symbolize

import (
	"regexp"
	"strings"
)

var (
	// verbatim matches the parts of a name whose brackets and spaces belong to it.
	verbatim = regexp.MustCompile(`^(\(anonymous namespace\)|operator(\(\)|\[\]|<=>|<<=?|>>=?|->\*?|[<>]=?| [^(<]+)| \[OpenMP[^\]]*\]|\{unnamed type)`)
	// dropped matches the qualifiers of a method, and ABI tags.
	dropped = regexp.MustCompile(`^( const\b| volatile\b| &&?|\[abi:\w+\])`)
)

// ShortName returns a C++ function's name without return type, template
// arguments, parameters and qualifiers. Other names come back unchanged.
func ShortName(function string) string {
	isGoMethod := strings.Contains(function, ".(")
	if !strings.ContainsAny(function, "(<") || strings.HasPrefix(function, "<") || isGoMethod && !strings.Contains(function, "...(") {
		return function
	}
	var short []byte
	for rest := function; rest != ""; {
		if token := verbatim.FindString(rest); token != "" && (token[0] != 'o' || !endsInWord(short)) {
			short = append(short, token...)
			rest = rest[len(token):]
			continue
		}
		step := 1
		switch token := dropped.FindString(rest); {
		case token != "":
			step = len(token)
		case rest[0] == '(' || rest[0] == '<':
			step = groupLength(rest)
		case strings.HasPrefix(rest, " <"):
		case rest[0] == ' ':
			short = short[:0] // what came before was the return type
		default:
			short = append(short, rest[0])
		}
		rest = rest[step:]
	}
	if len(short) == 0 {
		return function
	}
	return string(short)
}

func endsInWord(text []byte) bool {
	return len(text) > 0 && text[len(text)-1] != ':'
}

// groupLength measures the bracketed group that text starts with. Within
// parentheses, angle brackets may be comparisons and are not counted.
func groupLength(text string) int {
	round, angle := 0, 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '(':
			round++
		case c == ')':
			round--
		case c == '<' && round == 0:
			angle++
		case c == '>' && round == 0:
			angle--
		}
		if round == 0 && angle == 0 {
			return i + 1
		}
	}
	return len(text)
}
