package whatif

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/waitall/waitall/internal/base/notation"
)

// Scenario is some changes to a recorded run. The zero Scenario has none.
type Scenario struct {
	// Latency is added to the network's, or replaces it if SetsLatency is set.
	Latency     time.Duration
	SetsLatency bool
	// Bandwidth, if set, replaces the network's. An Ideal network takes no time but what those two add.
	Bandwidth float64
	Ideal     bool
	Code      []Change

	// probe is more latency, on any network. doubt is by how many standard errors the functions' time is raised.
	probe time.Duration
	doubt float64
}

// Change is done to the time outside MPI under a function.
type Change struct {
	Function string
	// Factor divides the time. If it is zero, the time is shared evenly among the ranks.
	Factor float64
}

// Changes reports whether the scenario has any.
func (s *Scenario) Changes() bool {
	return s.Latency != 0 || s.SetsLatency || s.Bandwidth != 0 || s.Ideal || len(s.Code) > 0 || s.probe != 0
}

// String words the scenario as With reads it.
func (s *Scenario) String() string {
	var changes []string
	switch {
	case s.SetsLatency, s.Latency < 0:
		changes = append(changes, "latency="+s.Latency.String())
	case s.Latency > 0:
		changes = append(changes, "latency=+"+s.Latency.String())
	}
	if s.Bandwidth > 0 {
		changes = append(changes, "bandwidth="+strings.ReplaceAll(notation.Bandwidth(s.Bandwidth), " ", ""))
	}
	if s.Ideal {
		changes = append(changes, "network=ideal")
	}
	for _, c := range s.Code {
		if c.Factor == 0 {
			changes = append(changes, "balance:"+c.Function)
		} else {
			changes = append(changes, "speedup:"+c.Function+"="+strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(c.Factor, 'g', 4, 64), "+")))
		}
	}
	if changes == nil {
		return "none"
	}
	return strings.Join(changes, ",")
}

const mostChanges = 32

// With returns the scenario with more changes, which commas separate. One replaces an earlier one of the same thing.
func (s Scenario) With(text string) (Scenario, error) {
	for _, item := range splitOutsideBrackets(text) {
		if err := s.add(strings.TrimSpace(item)); err != nil {
			return s, fmt.Errorf("cannot assume %q: %w", strings.TrimSpace(item), err)
		}
	}
	return s, nil
}

// Renamed returns the scenario with other names for its functions. Two may turn out to be the same.
func (s Scenario) Renamed(rename func(string) (string, error)) (_ Scenario, err error) {
	changes := s.Code
	s.Code = nil
	for _, change := range changes {
		if change.Function, err = rename(change.Function); err == nil {
			err = s.addChange(change)
		}
		if err != nil {
			return s, err
		}
	}
	return s, nil
}

func (s *Scenario) addChange(change Change) error {
	if change.Function == "" {
		return errors.New("it names no function")
	}
	s.Code = append(slices.DeleteFunc(slices.Clone(s.Code), func(old Change) bool {
		return old.Function == change.Function && (old.Factor == 0) == (change.Factor == 0)
	}), change)
	return nil
}

// splitOutsideBrackets leaves the commas of C++ names alone.
func splitOutsideBrackets(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		keyword, mark, rest := cutKeyword(item)
		isChange := slices.Contains(keywords, keyword) && mark != "" && !strings.HasPrefix(rest, ":") // and no namespace
		if last := len(items) - 1; last >= 0 && !isChange && endsInName(items[last]) {
			items[last] += "," + item
		} else {
			items = append(items, item)
		}
	}
	return items
}

// notBrackets are the operators that look like them.
var notBrackets = regexp.MustCompile(`operator[<=>]+|->`)

// endsInName reports whether a comma after some text would be part of a function's name.
func endsInName(text string) bool {
	plain := notBrackets.ReplaceAllString(text, "")
	open := func(pair string) bool { return strings.Count(plain, pair[:1]) > strings.Count(plain, pair[1:]) }
	return strings.HasSuffix(text, ":operator") || open("()") || open("<>") || open("[]") || open("{}")
}

var keywords = []string{"latency", "bandwidth", "network", "speedup", "balance", "none"}

func cutKeyword(item string) (keyword, mark, rest string) {
	at := strings.IndexAny(item, "=:")
	if at < 0 {
		return strings.ToLower(strings.TrimSpace(item)), "", ""
	}
	return strings.ToLower(strings.TrimSpace(item[:at])), item[at : at+1], strings.TrimSpace(item[at+1:])
}

func (s *Scenario) add(item string) (err error) {
	switch keyword, mark, rest := cutKeyword(item); keyword + mark {
	case "none":
		*s = Scenario{}
	case "latency=":
		return s.addLatency(rest)
	case "bandwidth=":
		s.Bandwidth, err = notation.ParseBandwidth(rest)
	case "network=":
		if s.Ideal = strings.EqualFold(rest, "ideal"); !s.Ideal {
			return errors.New("the only named network is ideal; give others by latency and bandwidth")
		}
	case "speedup:":
		at := strings.LastIndex(rest, "=")
		factor, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimRight(rest[at+1:], "xX")), 64)
		if at <= 0 || err != nil || !(factor >= 1e-3) {
			return errors.New("write speedup:FUNCTION=FACTOR, with a factor from 0.001 up, or inf")
		}
		return s.addChange(Change{strings.TrimSpace(rest[:at]), factor})
	case "balance:":
		return s.addChange(Change{Function: rest})
	default:
		forms := map[string]string{"latency": "=TIME", "bandwidth": "=RATE", "network": "=ideal", "speedup": ":FUNCTION=FACTOR", "balance": ":FUNCTION"}
		if near := notation.Nearest(keyword, keywords); near != "" {
			return fmt.Errorf("did you mean %s%s?", near, forms[near])
		}
		return errors.New("the changes are latency=TIME, bandwidth=RATE, network=ideal, speedup:FUNCTION=FACTOR and balance:FUNCTION")
	}
	return err
}

func (s *Scenario) addLatency(text string) error {
	latency, err := notation.ParseDuration(text)
	switch {
	case err != nil:
		return err
	case math.Abs(latency.Hours()) > 1:
		return errors.New("a latency is at most 1h")
	}
	s.Latency, s.SetsLatency = latency, !strings.ContainsAny(text[:1], "+-")
	return nil
}
