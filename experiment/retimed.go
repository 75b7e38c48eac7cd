package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/waitall/waitall/internal/base/parallel"
	"github.com/waitall/waitall/internal/format/wire"
)

// Retiming gives a run other times. Its functions are called concurrently.
type Retiming struct {
	// Stream returns a function that changes the times of a stream's events, one after another.
	Stream func(*Stream) func(*Event) error
	// Moment moves a time of a process's life.
	Moment func(*Process, time.Duration) (time.Duration, error)
}

// SaveRetimed writes a sealed copy of a whole experiment, with other times and the given manifest. If path is
// taken, the error is fs.ErrExist.
func (e *Experiment) SaveRetimed(ctx context.Context, path string, manifest Manifest, retiming Retiming) (err error) {
	if reasons := e.Incomplete(); reasons != nil || len(e.Damage()) > 0 {
		return fmt.Errorf("%s is not whole: %s", e.Path, cmp.Or(strings.Join(reasons, "; "), "it is damaged"))
	}
	manifest.Logs = nil
	if err := Create(path, manifest); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}()
	processes := slices.Concat(e.Processes, e.Others)
	for _, p := range e.Processes {
		processes = append(processes, p.Children...)
	}
	if err := parallel.Each(ctx, processes, func(p *Process) error { return p.saveRetimed(path, retiming) }); err != nil {
		return err
	}
	if err := os.CopyFS(filepath.Join(path, namesFolder), os.DirFS(filepath.Join(e.Path, namesFolder))); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	_, err = Seal(path)
	return err
}

// tick is a time in a retimed log, whose ticks are nanoseconds from well before the run.
func tick(at time.Duration) uint64 { return uint64(at + 1<<50) }

func (p *Process) saveRetimed(path string, retiming Retiming) (err error) {
	name := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(p.Log), sealedSuffix), rawSuffix)
	log, err := wire.Create(filepath.Join(path, logsFolder, name+rawSuffix), wire.Options{})
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, log.Close()) }()
	moved := func(at time.Duration) uint64 {
		at, failure := retiming.Moment(p, at)
		err = cmp.Or(err, failure)
		return tick(at)
	}
	start := moved(p.Start)
	log.Clock(start, start, start)
	l := readLog(p.Log)
	own := newTimeline(l.readings, p.Start)
	copyDefinition := func(kind wire.Kind, r *fieldReader) {
		switch kind {
		case wire.KindClock, wire.KindOffset, wire.KindExit:
		case wire.KindMark:
			log.Mark(wire.Mark(r.number()), moved(own.at(r.number())))
		default:
			log.Copy(kind, r.data)
		}
	}
	for _, place := range l.streams[definitionsKey] {
		var c chunk
		loadErr := c.loadFrom(l.path, l.sealed, place)
		_, parseErr := parseDefinitions(c.records, copyDefinition)
		err = cmp.Or(err, loadErr, parseErr)
	}
	for _, stream := range p.Streams {
		err = cmp.Or(err, stream.copyTo(log.Stream(stream.key.lane, stream.key.rank, stream.key.thread), retiming.Stream(stream)))
	}
	if p.Exited {
		log.Exit(moved(p.End))
	}
	return cmp.Or(err, l.unreadable)
}

// A rawRecord is one as the log has it.
type rawRecord struct {
	kind   wire.Kind
	fields recordFields
}

// copyTo writes the stream's records again. Only their times differ.
func (s *Stream) copyTo(out *wire.Stream, retime func(*Event) error) error {
	c := s.Events()
	for c.keepsRecords = true; c.Next(); c.records = c.records[:0] {
		e := c.Event()
		if err := retime(e); err != nil {
			return err
		}
		inner := slices.DeleteFunc(slices.Clone(e.Ops), func(op Op) bool { return op.Kind != OpInnerSend && op.Kind != OpInnerReceive })
		for _, r := range c.records {
			switch f := &r.fields; {
			case r.kind >= wire.KindCall:
				out.Call(uint32(r.kind-wire.KindCall), tick(e.Start), tick(e.End))
			case r.kind == wire.KindPart:
				out.Part(uint32(f[0]), tick(e.Start), tick(e.End))
			case r.kind == wire.KindPolls:
				out.Polls(wire.PollRun{Site: f[0], Count: uint64(e.Count), First: tick(e.Start), Last: tick(e.End), Busy: uint64(e.Busy)})
			case r.kind == wire.KindSample:
				out.Sample(tick(e.Start), uint64(e.Busy), uint32(f[2]), uint32(f[3]))
			case r.kind == wire.KindOffCPU:
				out.OffCPU(e.count(OpSleep), e.count(OpWaitCPU), uint32(f[2]))
			case (r.kind == wire.KindInnerSend || r.kind == wire.KindInnerReceive) && len(inner) > 0:
				f[1], inner = out.Since(tick(inner[0].Time)), inner[1:]
				fallthrough
			default:
				out.Copy(r.kind, f[:len(wire.Records[r.kind].Fields)])
			}
		}
	}
	return c.Err()
}

func (e *Event) count(kind OpKind) (count uint64) {
	for _, op := range e.Ops {
		if op.Kind == kind {
			count += uint64(op.Count)
		}
	}
	return count
}
