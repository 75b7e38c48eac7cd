package trace

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/waitall/waitall/experiment"
)

// Load reads every event of an experiment and pairs them, in time and memory that grow linearly with
// the calls. What is damaged is skipped, and listed by the experiment's Damage. Messages come in order
// of receiving rank and of posting, and collectives in order of communicator and of calling.
func Load(ctx context.Context, e *experiment.Experiment) (*Trace, error) {
	t := &Trace{Experiment: e}
	jobs := t.listRanks()
	if err := inParallel(ctx, jobs.all(), func(r *rank) error { return r.read(ctx, t) }); err != nil {
		return nil, err
	}
	if err := t.pairMessages(ctx, jobs); err != nil {
		return nil, err
	}
	t.pairCollectives(jobs)
	if err := t.alignProcesses(ctx); err != nil {
		return nil, err
	}
	return t, nil
}

// rank is what pairing needs to know of one rank of one job.
type rank struct {
	job     int
	number  experiment.Rank
	streams []threadStream
	// sends and receives, which include probes, are in the order in which they were started.
	sends, receives []operation
	collectives     map[experiment.CommID]*series
	// inbox has the sends to this rank, those of each source in order.
	inbox    []*operation
	messages []Message
	loose    []Loose
}

// threadStream is a stream with the index of its thread in Trace.Threads.
type threadStream struct {
	*experiment.Stream
	index int32
}

// jobRanks holds ranks by job and number. Those that nothing has named are nil.
type jobRanks [][]*rank

// at returns a rank, making an empty one if it left no log.
func (j jobRanks) at(job int, number experiment.Rank) *rank {
	if more := int(number) + 1 - len(j[job]); more > 0 {
		j[job] = append(j[job], make([]*rank, more)...)
	}
	if j[job][number] == nil {
		j[job][number] = &rank{job: job, number: number}
	}
	return j[job][number]
}

func (j jobRanks) all() (ranks []*rank) {
	for _, job := range j {
		for _, r := range job {
			if r != nil {
				ranks = append(ranks, r)
			}
		}
	}
	return ranks
}

// listRanks makes the trace's threads, still empty, and gives each rank its streams.
func (t *Trace) listRanks() jobRanks {
	jobs := make(jobRanks, len(t.Experiment.Jobs))
	for _, process := range t.Experiment.Processes {
		var thread *Thread
		for _, stream := range process.Streams {
			if stream.Rank < 0 {
				continue
			}
			if thread == nil || thread.Rank != stream.Rank || thread.Number != stream.Thread {
				thread = &Thread{Process: process, Rank: stream.Rank, Number: stream.Thread}
				t.Threads = append(t.Threads, thread)
			}
			r := jobs.at(process.Job, stream.Rank)
			r.streams = append(r.streams, threadStream{stream, int32(len(t.Threads) - 1)})
		}
	}
	return jobs
}

func inParallel(ctx context.Context, ranks []*rank, do func(*rank) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, r := range ranks {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return do(r)
		})
	}
	return group.Wait()
}
