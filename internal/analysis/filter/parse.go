package filter

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxDepth  = 100
	maxLength = 16384
)

// SyntaxError is a fault in an expression, at a column that counts characters from 1.
type SyntaxError struct {
	Column int
	Reason string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("bad filter at column %d: %s", e.Column, e.Reason)
}

var lexeme = regexp.MustCompile(`^\s*(\w+|"(?:[^"\\]|\\.)*"|<<|>>|[<>=!]=|&&|\|\||\S|)`)

// parser keeps its first error, after which it sees the end of the text, and so unwinds.
type parser struct {
	filter     *Filter
	word       string // in upper case; empty at the end
	start, end int
	depth      int
	err        error
}

// Parse reads an expression. Its error is a *SyntaxError.
func Parse(text string) (*Filter, error) {
	if len(text) > maxLength {
		return nil, &SyntaxError{1, fmt.Sprintf("it is longer than %d bytes", maxLength)}
	}
	p := parser{filter: &Filter{Text: text}}
	p.next()
	root := p.choice()
	if p.word != "" {
		p.unexpected("an operator")
	}
	p.filter.root = p.number(root, 0)
	if p.err != nil {
		return nil, p.err
	}
	return p.filter, nil
}

func (p *parser) next() {
	if p.err == nil {
		span := lexeme.FindStringSubmatchIndex(p.filter.Text[p.end:])
		p.start, p.end = p.end+span[2], p.end+span[3]
		p.word = strings.ToUpper(p.source())
	}
}

func (p *parser) source() string { return p.filter.Text[p.start:p.end] }

func (p *parser) fail(at int, reason string) {
	if p.err == nil {
		p.word, p.err = "", &SyntaxError{utf8.RuneCountInString(p.filter.Text[:at]) + 1, reason}
	}
}

func (p *parser) unexpected(wanted string) {
	found := "the end"
	if p.word != "" {
		found = strconv.Quote(p.source())
	}
	p.fail(p.start, "expected "+wanted+", found "+found)
}

func (p *parser) accept(word string) bool {
	if p.word != word {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(word string) {
	if !p.accept(word) {
		p.unexpected(strconv.Quote(word))
	}
}

func (p *parser) number(n node, at int) scalar {
	if n.list != nil {
		p.fail(at, "a list is no number; test it with IN, as in RANK IN (0,2)")
	}
	return n.scalar
}

// nested reads what the word at an offset has opened.
func (p *parser) nested(at int, read func() node) node {
	if p.depth++; p.depth > maxDepth {
		p.fail(at, fmt.Sprintf("it is nested more than %d deep", maxDepth))
	}
	n := read()
	p.depth--
	return n
}

// term reads an operand of &&. Tests of lists rank here, below C's other binary operators, so that
// TAG == 1 && RANK IN (0,2) means what it seems to.
func (p *parser) term() node {
	a := p.list()
	relation, test := p.word, relations[p.word]
	if test == nil {
		return a
	}
	if p.word != "IN" {
		p.next()
	}
	p.expect("IN")
	b := p.list()
	if relation == "SOME" && a.isStack {
		a, b = b, a
	}
	if a.isNamed && b.isStack {
		index := len(p.filter.stackTests)
		p.filter.stackTests = append(p.filter.stackTests, stackTest{relation, a})
		return node{scalar: func(f facts) (int64, bool) { return truth(f.judge.answers[index][f.event.Stack]) }}
	}
	return node{scalar: func(f facts) (int64, bool) {
		members := a.members(f)
		return truth(len(members) > 0 && test(members, b.members(f)))
	}}
}

func (p *parser) list() node {
	items := []node{p.binary(aboveAnd)}
	for p.accept(",") {
		items = append(items, p.binary(aboveAnd))
	}
	if len(items) == 1 {
		return items[0]
	}
	isNamed := !slices.ContainsFunc(items, func(item node) bool { return !item.isNamed })
	return node{isNamed: isNamed, list: func(f facts) (all []int64) {
		for _, item := range items {
			members := item.members(f)
			if len(members) == 0 {
				members = []int64{absentMember}
			}
			all = append(all, members...)
		}
		return all
	}}
}

// absentMember holds the place of an item without a value, so that a list does not pass without it.
const absentMember = -1 << 63

func (p *parser) choice() node {
	first := p.binary(1)
	at := p.start
	if !p.accept("?") {
		return first
	}
	condition, yes := p.number(first, at), p.number(p.nested(at, p.choice), at)
	p.expect(":")
	no := p.number(p.nested(at, p.choice), at)
	return node{scalar: func(f facts) (int64, bool) {
		if condition.holds(f) {
			return yes(f)
		}
		return no(f)
	}}
}

// aboveAnd is the least precedence of the operators that bind tighter than &&.
const aboveAnd = 3

func (p *parser) binary(least int) node {
	first := p.operand
	if least < aboveAnd {
		first = p.term
	}
	left := first()
	for operators[p.word].precedence >= least {
		op, at := operators[p.word], p.start
		p.next()
		right := func() node { return p.binary(op.precedence + 1) }
		if op.precedence+1 == aboveAnd {
			right = p.term
		}
		left = node{scalar: op.join(p.number(left, at), p.number(right(), at))}
	}
	return left
}

func (p *parser) operand() node {
	at := p.start
	switch prefix := prefixes[p.word]; {
	case prefix != nil:
		p.next()
		return node{scalar: prefix(p.number(p.nested(at, p.operand), at))}
	case p.accept("("):
		inner := p.nested(at, p.choice)
		p.expect(")")
		return inner
	case p.accept("TRUE"):
		return node{scalar: constant(1)}
	case p.accept("FALSE"):
		return node{scalar: constant(0)}
	case p.accept("FNAME"):
		return p.functions()
	case p.word != "" && p.word[0] >= '0' && p.word[0] <= '9':
		value, err := strconv.ParseInt(p.word, 0, 64)
		if err != nil {
			p.unexpected("a 64-bit integer")
		}
		p.next()
		return node{scalar: constant(value)}
	}
	for _, token := range Tokens() {
		if p.accept(token.Name) {
			p.filter.Level = max(p.filter.Level, token.level)
			p.filter.functions = p.filter.functions || token.functions
			return token.node
		}
	}
	p.unexpected("a number or a token that describe lists")
	return node{}
}

func (p *parser) functions() node {
	p.expect("(")
	if len(p.word) < 2 || p.word[0] != '"' {
		p.unexpected("a regular expression in double quotes")
		return node{}
	}
	text := p.filter.Text[p.start+1 : p.end-1]
	pattern, err := regexp.Compile("^(?:" + text + ")$")
	if err != nil {
		p.fail(p.start, err.Error())
	}
	p.next()
	p.expect(")")
	index := len(p.filter.patterns)
	p.filter.patterns, p.filter.functions = append(p.filter.patterns, pattern), true
	p.filter.patternTexts = append(p.filter.patternTexts, text)
	return node{isNamed: true, list: func(f facts) []int64 { return f.judge.matches[index] }}
}
