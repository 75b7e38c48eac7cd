package metrics

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Flavour says which part of a call stack a value is charged to.
type Flavour byte

// The flavours, by their letters in a specification.
const (
	// Exclusive is the value in a function itself.
	Exclusive Flavour = 'e'
	// Inclusive is the value in a function and all that it calls.
	Inclusive Flavour = 'i'
	// Attributed is the part of an inclusive value that passes along one call.
	Attributed Flavour = 'a'
)

// Column is a metric in one flavour. One that shows neither value nor percent is hidden.
type Column struct {
	Metric         Metric
	Flavour        Flavour
	Value, Percent bool
}

// Key returns the column's name whatever it shows, such as "e.mpisend".
func (c Column) Key() string { return string(c.Flavour) + "." + c.Metric.String() }

// String returns the column as a specification spells it, such as "e.%mpisend".
func (c Column) String() string {
	visibility := "!"
	switch {
	case c.Value && c.Percent:
		visibility = ".%"
	case c.Value:
		visibility = "."
	case c.Percent:
		visibility = "%"
	}
	return string(c.Flavour) + visibility + c.Metric.String()
}

// Spec is a list of columns, in which no metric has the same flavour twice.
type Spec []Column

// Default returns the columns that are shown when none were chosen, of the metrics available.
func Default(available Set) Spec {
	spec := Spec{
		{TotalCPU, Exclusive, true, true},
		{TotalCPU, Inclusive, true, false},
		{MPITime, Inclusive, true, false},
		{MPISend, Inclusive, true, false},
		{MPIReceive, Inclusive, true, false},
	}
	return slices.DeleteFunc(spec, func(c Column) bool { return !available.Has(c.Metric) })
}

// ParseSpec reads keywords such as "ie.%mpisend", joined by colons or commas, in any letter case.
// The names "all", "any" and "default" draw on the available metrics; a metric that is named
// outright is returned whether it is available or not. The name column is implied, and "name"
// is accepted anywhere.
func ParseSpec(text string, available Set) (Spec, error) {
	keywords := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(":, \t", r) })
	if len(keywords) == 0 {
		return nil, errors.New("no metric is named")
	}
	spec := Spec{}
	for _, keyword := range keywords {
		columns, err := parseKeyword(keyword, available)
		if err != nil {
			return nil, err
		}
		spec = spec.With(columns...)
	}
	return spec, nil
}

const visibilities = ".+%!"

func parseKeyword(keyword string, available Set) (Spec, error) {
	flavours, visibility, name := "", ".", keyword
	if at := strings.IndexAny(keyword, visibilities); at >= 0 {
		name = strings.TrimLeft(keyword[at:], visibilities)
		flavours, visibility = keyword[:at], keyword[at:len(keyword)-len(name)]
	}
	if strings.Trim(flavours, "eia") != "" {
		return nil, fmt.Errorf("metric %q: the flavours are e (exclusive), i (inclusive) and a (attributed), as in e.mpisend", keyword)
	}
	if flavours == "" {
		flavours = "ei"
	}
	value, percent := strings.ContainsAny(visibility, ".+"), strings.Contains(visibility, "%")
	if strings.Contains(visibility, "!") && (value || percent) {
		return nil, fmt.Errorf("metric %q: ! hides a metric, so it cannot go with . + or %%", keyword)
	}

	chosen := available
	switch name {
	case "name":
		return nil, nil
	case "default":
		return Default(available), nil
	case "all", "any":
	default:
		m, err := Lookup(name)
		if err != nil {
			return nil, err
		}
		chosen = SetOf(m)
	}
	var columns Spec
	for _, m := range chosen.Members() {
		for _, flavour := range []byte(flavours) {
			columns = append(columns, Column{m, Flavour(flavour), value, percent})
		}
	}
	return columns, nil
}

// With returns a copy of s with more columns. One that s has already keeps its place, and shows
// what either mention shows.
func (s Spec) With(columns ...Column) Spec {
	s = slices.Clone(s)
	for _, c := range columns {
		if at := s.Index(c); at >= 0 {
			s[at].Value = s[at].Value || c.Value
			s[at].Percent = s[at].Percent || c.Percent
		} else {
			s = append(s, c)
		}
	}
	return s
}

// Index returns the place of the column with c's metric and flavour, or -1.
func (s Spec) Index(c Column) int {
	return slices.IndexFunc(s, func(d Column) bool { return d.Metric == c.Metric && d.Flavour == c.Flavour })
}

// Metrics returns the metrics that the columns need.
func (s Spec) Metrics() Set {
	var set Set
	for _, c := range s {
		set |= SetOf(c.Metric)
	}
	return set
}

// String returns the specification in a form that ParseSpec reads.
func (s Spec) String() string {
	var b strings.Builder
	for _, c := range s {
		b.WriteString(c.String() + ":")
	}
	return b.String() + "name"
}
