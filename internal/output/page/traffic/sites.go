package traffic

import (
	"context"
	"path/filepath"
	"strconv"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/sites"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/metrics"
)

// Cost is what some calls took. Its Bytes are -1 if they are not known.
type Cost struct {
	Calls int64 `json:"calls"`
	Time  int64 `json:"time"`
	Wait  int64 `json:"wait"`
	Bytes int64 `json:"bytes"`
}

// Site is an MPI function, its caller, and the file and line of that if they are known.
type Site struct {
	Call   string `json:"call"`
	Caller string `json:"caller"`
	Line   string `json:"line"`
}

// CallSite is a row of -callsites, with the least and the most time of a rank.
type CallSite struct {
	Site Site `json:"site"`
	Cost
	Least int64 `json:"least"`
	Most  int64 `json:"most"`
}

// Communicator is a row of -communicators.
type Communicator struct {
	Name    string `json:"name"`
	Creator *Site  `json:"creator"`
	Size    int    `json:"size"`
	Count   int64  `json:"count"`
	Cost
}

func newCost(c sites.Cost) Cost {
	if c.BytesUnknown {
		c.Bytes = -1
	}
	return Cost{c.Calls, int64(c.Time), int64(c.Wait), c.Bytes}
}

func newSite(s sites.Site) Site {
	site := Site{Call: cut(s.Call), Caller: cut(s.Caller)}
	if s.Line > 0 {
		site.Line = cut(filepath.Base(s.File)) + ":" + strconv.Itoa(s.Line)
	}
	return site
}

// addSites gives the call sites and the communicators the budget each.
func (s *Section) addSites(ctx context.Context, subject report.Subject, ranks []experiment.Rank, budget int) error {
	if missing := obstacle(subject, metrics.MPIWait); missing != "" {
		s.CallSites, s.Communicators = missingList[CallSite](missing), missingList[Communicator](missing)
		return nil
	}
	calls, err := sites.Calls(ctx, subject)
	if err != nil {
		return err
	}
	s.CallSites = newList(calls, budget, func(c *sites.CallSite) CallSite {
		least, _, most := c.Spread(ranks)
		return CallSite{newSite(c.Site), newCost(c.Cost), int64(least), int64(most)}
	})
	used, rest, err := sites.Communicators(ctx, subject)
	s.NoCommunicator = int64(rest)
	s.Communicators = newList(used, budget, func(c *sites.Communicator) Communicator {
		row := Communicator{Name: cut(report.CommunicatorName(c.Identity)), Size: c.Size, Count: c.Count, Cost: newCost(c.Cost)}
		if c.Creator != (sites.Site{}) {
			row.Creator = new(newSite(c.Creator))
		}
		return row
	})
	return err
}
