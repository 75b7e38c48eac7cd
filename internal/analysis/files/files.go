// Package files adds up the MPI calls on each file.
package files

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
)

// File is the calls on the files of one name, however often that was opened.
type File struct {
	Name                 string
	Calls, Written, Read int64
	// Time is spent inside those calls, and includes Wait. Both are sums over ranks.
	Time, Wait time.Duration
	// Longest is the Time of the rank that has the most. That of several jobs adds up.
	Longest time.Duration
}

// Bandwidth returns the bytes moved in each second of Longest, if there is any.
func (f *File) Bandwidth() (bytesPerSecond int64, known bool) {
	if f.Longest <= 0 {
		return 0, false
	}
	return int64(float64(f.Written+f.Read) / f.Longest.Seconds()), true
}

type share struct {
	name string
	rank *replay.Rank
}

type shares map[share]*File

// Shares has each selected rank's use of each file.
var Shares = &run.Analysis[shares]{Selective: true, Listen: func(r *run.Run) (replay.Listener, run.Finish[shares]) {
	all := shares{}
	var charged []*File
	return replay.Listener{Paired: func(e *replay.Event) {
		rank := r.Threads[e.Thread].Rank
		if !e.Kept || !r.Selected.Has(rank.Number) {
			return
		}
		charged = charged[:0]
		for i := range e.Ops {
			op := &e.Ops[i]
			if op.Kind != experiment.OpUse && op.Kind != experiment.OpWrite && op.Kind != experiment.OpRead {
				continue
			}
			f := all.of(share{r.Comm(op.Comm).Name, rank})
			if !slices.Contains(charged, f) {
				charged = append(charged, f)
			}
			if op.Kept && op.Kind == experiment.OpWrite {
				f.Written += op.Bytes
			} else if op.Kept {
				f.Read += op.Bytes
			}
		}
		for _, f := range charged {
			f.addCall(e, time.Duration(len(charged)))
		}
	}}, run.Result(all)
}}

func (s shares) of(key share) *File {
	if s[key] == nil {
		s[key] = &File{Name: key.name}
	}
	return s[key]
}

// addCall adds an equal part of a call on so many files. What it waited for messages is no file's.
func (f *File) addCall(e *replay.Event, files time.Duration) {
	busy := e.Busy
	if e.Wait != nil {
		busy -= e.Wait.LateSender + e.Wait.LateReceiver
		f.Wait += e.Wait.Collective / files
	}
	f.Calls, f.Time = f.Calls+e.Count, f.Time+busy/files
}

// Of returns the files of all the runs, those that took the most time first.
func Of(ctx context.Context, runs []*run.Run) ([]*File, error) {
	type inJob struct {
		name string
		job  int
	}
	byName := map[string]*File{}
	for _, r := range runs {
		all, err := Shares.Of(ctx, r)
		if err != nil {
			return nil, err
		}
		longest := map[inJob]time.Duration{}
		for key, own := range all {
			if byName[key.name] == nil {
				byName[key.name] = &File{Name: key.name}
			}
			f, job := byName[key.name], inJob{key.name, key.rank.Process.Job}
			f.Calls, f.Written, f.Read = f.Calls+own.Calls, f.Written+own.Written, f.Read+own.Read
			f.Time, f.Wait, longest[job] = f.Time+own.Time, f.Wait+own.Wait, max(longest[job], own.Time)
		}
		for job, length := range longest {
			byName[job.name].Longest += length
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *File) int {
		return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.Name, b.Name))
	}), nil
}
