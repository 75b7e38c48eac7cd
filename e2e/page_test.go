package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/waitall/waitall/internal/testing/browsertest"
)

// shown returns the first four cells of each row of a card.
func shown(p *browsertest.Page, card string) (rows []string) {
	for _, cells := range p.Rows(card + " tbody tr") {
		rows = append(rows, strings.Join(cells[:4], " "))
	}
	return rows
}

// openPage shows each view of a whole run's page, and ends on Communication.
func openPage(t *testing.T, run *recording) *browsertest.Page {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	run.report(t, "-html", path)
	p := browsertest.Open(t, path, "overview")
	for _, view := range []string{"flame", "timeline", "communication"} {
		p.Go(view)
	}
	if alerts := p.Texts("#alerts"); len(alerts) > 0 {
		t.Errorf("the page warns: %q", alerts)
	}
	return p
}

// checkRallyPage checks the page of rally.c on two hosts, whose clocks differ by seconds.
func checkRallyPage(t *testing.T, run *recording) {
	t.Helper()
	p := openPage(t, run)
	expectList(t, "the pairs", shown(p, ".comm-pairs"), "0 1 10 80", "1 0 10 80")
	for _, site := range p.Rows(".comm-callsites tbody tr") {
		if strings.HasSuffix(site[0], " in rally") && (site[1] != "20" || site[4] != "160") {
			t.Errorf("a call site has %q, want 20 calls and 160 bytes", site)
		}
	}
	if got := p.Texts(`.comm-callsites a[title="rally"]`); len(got) != 2 {
		t.Errorf("rally has %d call sites, want its send and its receive", len(got))
	}

	senders := map[string]int{}
	for message := range 20 {
		p.Go(fmt.Sprintf("timeline?message=%d", message))
		facts := map[string]string{}
		for _, row := range p.Rows(".timeline-facts tr") {
			facts[row[0]] = row[1]
		}
		senders[facts["From rank"]]++
		if took := time.Duration(number(t, facts["From send to receipt"])); took < -clockError(t, run) {
			t.Errorf("message %d arrives %v before it is sent", message, -took)
		}
	}
	if senders["0"] != 10 || senders["1"] != 10 {
		t.Errorf("the timeline's messages are from %v, want 10 from each rank", senders)
	}
}

// Debian's MPICH shows a broadcast's one message through UCX, but not who receives it.
func TestThePageOfAnMPICHBroadcast(t *testing.T) {
	launch := debianMPICH.launch(t, 2, debianMPICH.compile(t, "inside.c"), "Bcast")
	p := openPage(t, recordIn(t, []string{"UCX_TLS=self,sm"}, append([]string{"--inside", "--"}, launch...)))
	expectSaid := func(text, want string) {
		t.Helper()
		if !strings.Contains(text, want) {
			t.Errorf("the page says %q, want %q", text, want)
		}
	}
	expectSaid(p.Text(".comm-remarks"), "the view inside collectives is partial")
	expectSaid(strings.Join(p.Rows(".comm-communicators tbody tr")[0][:2], " "), "MPI_COMM_WORLD 2")
	p.Choose(`[name="kind"]`, "inside")
	expectList(t, "the matrix's notes", p.Texts(".comm-matrix .comm-side .note"), "Messages whose receiver is outside the job, or not known, are not drawn: 1.")
	p.Go("timeline")
	expectSaid(browsertest.Eval[string](p, `document.querySelector("label:has([name=inner])").title`), "seen at both ends")
}

func TestThePageAndTheTraceHaveWindowsAndFiles(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		folder := t.TempDir()
		path, page, trace := filepath.Join(folder, "<b>.bin"), filepath.Join(folder, "report.html"), filepath.Join(folder, "trace")
		run := mpi.record(t, 2, mpi.compile(t, "windows.c"), path)
		run.report(t, "-html", page, "-perfetto", trace)
		if data, err := os.ReadFile(trace); err != nil || !bytes.Contains(data, []byte(path)) {
			t.Errorf("the trace does not name the file: %v", err)
		}

		p := browsertest.Open(t, page, "communication")
		expectList(t, "the files", shown(p, ".comm-files"), path+" 18 48 24")
		expectList(t, "the puts", shown(p, ".comm-pairs"), "1 0 2 16", "0 1 1 4")
		p.Choose(`[name="kind"]`, "gets")
		expectList(t, "the gets", shown(p, ".comm-pairs"), "0 1 1 4")

		// This steps through all of rank 0's calls.
		p.Go("timeline?rank=0&at=0")
		details := browsertest.Eval[string](p, `Array.from({length: 200}, () => {
			document.querySelector(".timeline-rows").dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowRight"}));
			return document.querySelector(".timeline-details").textContent;
		}).join()`)
		for _, want := range []string{"File " + path, "Target rank1"} {
			if !strings.Contains(details, want) {
				t.Errorf("no call's details have %q", want)
			}
		}
	})
}
