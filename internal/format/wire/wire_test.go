package wire

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unsafe"
)

func TestTableMatchesTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/internals/format.md")
	if err != nil {
		t.Fatal(err)
	}
	for kind, record := range Records {
		row := fmt.Sprintf("\\| %d( \\+ site)? \\| `%s`( †)? \\| %s", kind, record.Name, strings.Join(record.Fields, `( \*\w+\*)?, `))
		if record.Name != "" && !regexp.MustCompile(row).Match(manual) {
			t.Errorf("the manual has no row %s", row)
		}
	}
}

func TestHeaderLayout(t *testing.T) {
	var h ChunkHeader
	got := [...]uintptr{
		unsafe.Offsetof(h.Used), unsafe.Offsetof(h.CallAt), unsafe.Offsetof(h.CallStart),
		unsafe.Offsetof(h.CallPeer), unsafe.Offsetof(h.PollsAt), unsafe.Offsetof(h.Polls),
	}
	if want := [...]uintptr{8, 28, 48, 64, 72, 80}; got != want {
		t.Errorf("offsets are %v, want %v", got, want)
	}
	for _, want := range []string{"WIRE_START_SEND = 4,", "WIRE_CALL = 64,", "struct wire_poll_run polls[4];\n    char padding[16];"} {
		if !strings.Contains(CHeader(), want) {
			t.Errorf("the C header lacks %q", want)
		}
	}
}

func TestRecordsAllocateNothing(t *testing.T) {
	log, err := Create(filepath.Join(t.TempDir(), "a.log"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	s := log.Stream(LaneCalls, 0, 1)
	allocations := testing.AllocsPerRun(10000, func() {
		s.Enter(1, 0, 1, 2, 3)
		s.Poll(1, 0, 0)
		s.Done(s.StartSend(1, 2, 3, 4))
		s.Call(1, 0, 0)
	})
	if err := log.Close(); err != nil || allocations > 0 {
		t.Errorf("%v allocations a call, error %v", allocations, err)
	}
}
