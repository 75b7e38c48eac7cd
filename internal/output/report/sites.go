package report

import (
	"cmp"
	"context"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/sites"
	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

var costColumns = []table.Column{
	{Key: "calls", Title: "Calls", Kind: table.Count}, {Key: "time", Title: "Time", Kind: table.Duration},
	{Key: "wait", Title: "Wait", Kind: table.Duration}, {Key: "bytes", Title: "Bytes", Kind: table.Bytes},
}

func costCells(c sites.Cost) []any {
	if c.BytesUnknown {
		return []any{c.Calls, int64(c.Time), int64(c.Wait), nil}
	}
	return []any{c.Calls, int64(c.Time), int64(c.Wait), c.Bytes}
}

// siteText words a site as "MPI_Send in exchange (halo.c:12)".
func siteText(s sites.Site) string { return s.Call + " in " + words.Place(s.Caller, s.File, s.Line) }

// CallSites lists each line that calls MPI, with the spread of its time over the selected ranks.
func CallSites(ctx context.Context, subject Subject, limit int) (*table.Table, error) {
	all, err := sites.Calls(ctx, subject)
	if err != nil {
		return nil, err
	}
	ranks := subject.seenRanks(func(rank experiment.Rank) bool {
		return slices.ContainsFunc(all, func(s *sites.CallSite) bool { _, called := s.ByRank[rank]; return called })
	})
	perRank := func(key, title string) table.Column {
		return table.Column{Key: key, Group: "Time of a Rank", Title: title, Kind: table.Duration}
	}
	t := &table.Table{
		Title: "MPI call sites, sorted by time" + subject.selectionCaveat() + subject.timesCaveat(),
		Columns: slices.Concat([]table.Column{{Key: "call"}, {Key: "caller"}, {Key: "line", Kind: table.Number}}, costColumns, []table.Column{
			perRank("min_rank_time", "Min"), perRank("mean_rank_time", "Mean"), perRank("max_rank_time", "Max"), {Key: "file"}, {Title: "Site"},
		}),
	}
	if limit > 0 {
		all = all[:min(limit, len(all))]
	}
	for _, s := range all {
		var line any
		if s.Line > 0 {
			line = int64(s.Line)
		}
		least, mean, most := s.Spread(ranks)
		t.Add(slices.Concat([]any{s.Call, s.Caller, line}, costCells(s.Cost), []any{int64(least), int64(mean), int64(most), s.File, siteText(s.Site)})...)
	}
	return t, nil
}

var unnamedComms = [...]string{
	experiment.Communicator: "<unnamed>", experiment.Window: "<window>", experiment.File: "<file>", experiment.PersistentCollective: "<persistent>",
}

// CommunicatorName is its name, or else its kind.
func CommunicatorName(c sites.Identity) string { return cmp.Or(c.Name, unnamedComms[c.Kind]) }

// Communicators lists the selected ranks' calls by the communicator, window or file that they used.
func Communicators(ctx context.Context, subject Subject, limit int) (*table.Table, error) {
	if err := subject.Check(metrics.SetOf(metrics.MPIWait)); err != nil {
		return nil, err
	}
	all, rest, err := sites.Communicators(ctx, subject)
	if err != nil {
		return nil, err
	}
	t := &table.Table{
		Title: "Communicators, sorted by time" + subject.selectionCaveat() + subject.timesCaveat(),
		Columns: slices.Concat([]table.Column{{Key: "name"}, {Key: "size", Title: "Size", Kind: table.Count}, {Key: "created_by"}},
			costColumns, []table.Column{{Key: "count", Title: "Count", Kind: table.Count}, {Title: "Communicator"}}),
	}
	if rest > 0 {
		t.Notes = []string{"Calls on no communicator, such as MPI_Init, took " + words.Duration(rest) + " more."}
	}
	if limit > 0 {
		all = all[:min(limit, len(all))]
	}
	for _, c := range all {
		name := CommunicatorName(c.Identity)
		creator, text := "", name
		if c.Creator != (sites.Site{}) {
			creator = siteText(c.Creator)
			text += ", by " + creator
		}
		t.Add(slices.Concat([]any{name, int64(c.Size), creator}, costCells(c.Cost), []any{c.Count, text})...)
	}
	return t, nil
}
