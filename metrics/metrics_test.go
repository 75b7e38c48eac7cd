package metrics

import (
	"strings"
	"testing"
)

func TestEveryMetricIsDefinedAndFoundByItsKeyword(t *testing.T) {
	for _, m := range Every().Members() {
		found, err := Lookup(strings.ToUpper(m.String()))
		if err != nil || found != m || m.Title() == "" || m.Meaning() == "" || m.Unit() == "" {
			t.Errorf("metric %d (%v): found %v, %v, or its definition has a gap", m, m, found, err)
		}
	}
}

func TestParseSpec(t *testing.T) {
	for text, want := range map[string]string{
		"mpisend":                       "e.mpisend:i.mpisend:name",
		"IE.%MpiSend":                   "i.%mpisend:e.%mpisend:name",
		"e%mpitime:i+mpisend:e.mpitime": "e.%mpitime:i.mpisend:name",
		"name:e!mpicalls, i.totalcpu":   "e!mpicalls:i.totalcpu:name",
		"e.mpibytesrcvd":                "e.mpibytesrecv:name",
		"%mpisend":                      "e%mpisend:i%mpisend:name",
		"e.all":                         "e.mpitime:e.mpisend:name",
		"default:e.mpicalls":            "i.mpitime:i.mpisend:e.mpicalls:name",
		"name":                          "name",
	} {
		if spec, err := ParseSpec(text, SetOf(MPITime, MPISend)); err != nil || spec.String() != want {
			t.Errorf("ParseSpec(%q) = %v, %v; want %s", text, spec, err, want)
		}
	}
}

func TestParseSpecRefuses(t *testing.T) {
	for text, want := range map[string]string{
		":":           "no metric",
		"e.mpisen":    `unknown metric "mpisen"`,
		"e.":          `unknown metric ""`,
		"exi.mpisend": "flavours",
		"e.!mpisend":  "hides",
	} {
		if _, err := ParseSpec(text, Every()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseSpec(%q): %v; want an error with %q", text, err, want)
		}
	}
}

func TestTablesAddExactly(t *testing.T) {
	bytes := func(n int64) (v Vector) {
		v.Add(MPIBytesSent, n)
		return v
	}
	const large = 1<<60 + 1 // a float64 would lose the 1
	var a, b Table[string]
	a.Add("idle", Vector{})
	a.Add("both", bytes(large))
	b.Add("both", bytes(2))
	b.Add("only b", bytes(5))

	a.AddTable(&b)
	if got := a.Sum(); got != bytes(large+7) || a.Len() != 3 {
		t.Errorf("sum = %v over %d keys", got, a.Len())
	}
	for key, want := range map[string]int64{"idle": 0, "both": large + 2, "only b": 5} {
		if got, known := a.Get(key); !known || got != bytes(want) {
			t.Errorf("%s = %v, %v; want %d", key, got, known, want)
		}
	}
}
