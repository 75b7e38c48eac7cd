package shell

import (
	"context"
	"fmt"

	"github.com/waitall/waitall/internal/analysis/counts"
	"github.com/waitall/waitall/internal/analysis/files"
	"github.com/waitall/waitall/internal/analysis/sites"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/internal/analysis/verify"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/output/table"
)

func messageCommands() []command {
	return []command{
		{name: "callsites", release: 1, kind: output, needs: needing(totals.Needs(sites.CallMetrics)...), prepare: limited(report.CallSites),
			help: "List each line that calls MPI: calls, time, wait, bytes, and the spread over ranks"},
		{name: "communicators", release: 1, kind: output, needs: needing(sites.ByCommunicator), prepare: limited(report.Communicators),
			help: "List each communicator's calls, time, wait and bytes"},
		{name: "matrix", kind: output, needs: needing(counts.ByReceiver), help: "List the program's messages by pair of ranks",
			prepare: limited(report.Matrix)},
		{name: "putmatrix", release: 1, kind: output, needs: needing(counts.PutsByTarget), help: "List one-sided puts by origin and target",
			prepare: limited(report.PutMatrix)},
		{name: "getmatrix", release: 1, kind: output, needs: needing(counts.GetsByTarget), help: "List one-sided gets by origin and target",
			prepare: limited(report.GetMatrix)},
		{name: "files", release: 1, kind: output, needs: needing(files.Shares), help: "List each file's MPI calls, bytes, time, wait and bandwidth",
			prepare: limited(report.Files)},
		{name: "sizes", kind: output, needs: needing(counts.BySize), help: "Count the program's messages by size, in powers of two",
			prepare: tabulated(func(ctx context.Context, s *session) (*table.Table, error) {
				return report.Sizes(ctx, s.subject)
			})},
		{name: "messages", kind: output, needs: needing(), help: "List each message with its send and its receive",
			prepare: limited(report.Messages)},
		{name: "verify", kind: output, needs: needing(verify.Pairs), reach: wholeRun, compare: keptApart, prepare: always(printVerdict),
			help: "Exit with 1, and list the calls, if anything does not pair or is missing"},
	}
}

// printVerdict leaves its failure for the end of the session, so that later reports still print.
func printVerdict(ctx context.Context, s *session) error {
	verdict, err := report.Verify(ctx, s.subject, s.layout.Limit)
	if err != nil {
		return err
	}
	tabulate := len(verdict.Table.Rows) > 0 || s.mode != table.TextMode
	if verdict.Failed && tabulate {
		s.failure = fmt.Errorf("%w: %s", ErrCheckFailed, verdict.Summary)
	} else if verdict.Failed { // The summary is the report, and is not said twice.
		s.failure = fmt.Errorf("%w: part of the run is missing", ErrCheckFailed)
	}
	if tabulate {
		return s.print(verdict.Table)
	}
	return s.printText(table.Printable(verdict.Summary))
}
