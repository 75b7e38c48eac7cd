package table

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const oddName = "=\"a,b\"\x1b[2J\u009b"

func render(t *testing.T, style Style, name string) string {
	t.Helper()
	table := Table{Title: "Title", Columns: []Column{
		{Key: "time", Group: "MPI Time", Title: "Excl.", Kind: Duration},
		{Group: "MPI Time", Title: "%", Kind: Percent},
		{Key: "sent", Title: "Bytes Sent", Kind: Bytes, Signed: true},
		{Key: "name", Title: "Name"},
	}}
	table.Add(int64(1_500_000_001), 100.0, int64(1536), "main")
	table.Add(int64(-20), 2.5, nil, name)
	var b strings.Builder
	if err := table.Write(&b, style); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestTextIsAlignedAndSafe(t *testing.T) {
	want := `Title

      MPI Time      Bytes
 Excl.       %       Sent  Name
1.50 s  100.0%  +1.50 KiB  main
-20 ns    2.5%          -  ="a,b"\x1b[2J\u009b
`
	if diff := cmp.Diff(want, render(t, Style{Mode: TextMode}, oddName)); diff != "" {
		t.Error(diff)
	}
}

func TestTextFitsANarrowTerminal(t *testing.T) {
	want := `Title

      MPI Time
 Excl.       %  Name
1.50 s  100.0%  main
-20 ns    2.5%  ...er<double>::integrate

    Bytes
     Sent  Name
+1.50 KiB  main
        -  ...:Solver<double>::integrate
`
	if diff := cmp.Diff(want, render(t, Style{Mode: TextMode, Width: 40}, "space::Solver<double>::integrate(int)")); diff != "" {
		t.Error(diff)
	}
}

func TestClippingKeepsWhatTellsNamesApart(t *testing.T) {
	for line, want := range map[string]string{
		"a::b(int, int)":                      "a::b(int, int)",
		"grid::solve(double const*, int)":     "grid::solve",
		"| +-physics::Grid::solve(int) const": "| +-...::Grid::solve",
		"compute_forces_between_atoms":        "compute_for..._atoms",
	} {
		if got := clip(line, 20); got != want {
			t.Errorf("%q became %q, want %q", line, got, want)
		}
	}
}

func TestCSVIsExactAndKeepsTextAsText(t *testing.T) {
	want := `time,sent,name
1.500000001,1536,main
-0.00000002,,"'=""a,b""\x1b[2J\u009b"
`
	if diff := cmp.Diff(want, render(t, Style{Mode: CSVMode}, oddName)); diff != "" {
		t.Error(diff)
	}
}

func TestJSONRoundTrips(t *testing.T) {
	text := render(t, Style{Mode: JSONMode}, oddName)
	var got []map[string]any
	if err := json.Unmarshal([]byte(text), &got); err != nil || strings.ContainsAny(text, "\x1b\u009b") {
		t.Fatalf("%v in %q", err, text)
	}
	want := []map[string]any{
		{"time": 1.500000001, "sent": 1536.0, "name": "main"},
		{"time": -20e-9, "sent": nil, "name": oddName},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestReadableUnits(t *testing.T) {
	for _, c := range []struct {
		kind Kind
		n    int64
		want string
	}{
		{Duration, 999_600, "1.00 ms"}, {Duration, 12_345_000_000_000, "12345 s"}, {Duration, 0, "0"},
		{Bytes, 1023, "1023 B"}, {Bytes, 50 << 30, "50.0 GiB"}, {Count, 1234567, "1,234,567"}, {Number, 1234, "1234"},
	} {
		if got := (Column{Kind: c.kind}).Readable(c.n); got != c.want {
			t.Errorf("%d reads %q, want %q", c.n, got, c.want)
		}
	}
}
