package shell

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/internal/base/procinfo"
	"github.com/waitall/waitall/internal/output/table"
)

const indexName = "index"

func indexCommands() []command {
	return []command{{name: indexName, kind: output, compare: keptApart, prepare: always(indexOpen),
		help: "Seal the logs and store their totals and names, for quicker reports; copies under mpirun or srun share the work"}}
}

// indexFirst does the indexing that a command line asks for, before the experiments are opened:
// a copy under a launcher must not read the others' logs. It returns the steps that remain, and
// whether none of them needs doing.
func (s *session) indexFirst(ctx context.Context, steps []step, paths []string) (rest []step, done bool, err error) {
	rest = slices.DeleteFunc(slices.Clone(steps), func(t step) bool { return t.name == indexName })
	if len(rest) == len(steps) {
		return steps, false, nil
	}
	if len(paths) == 0 {
		latest, err := latestExperiment()
		if err != nil {
			return nil, true, err
		}
		paths = []string{latest}
	}
	if paths, err = expandGroups(paths); err != nil {
		return nil, true, err
	}
	// Every search path counts, wherever it stands. A copy takes them, as they will be set again.
	indexer := *s
	indexer.applyDefaults(ctx)
	others := slices.DeleteFunc(slices.Clone(rest), setsPath)
	if err := indexer.perform(ctx, slices.DeleteFunc(slices.Clone(rest), func(t step) bool { return !setsPath(t) })...); err != nil {
		return nil, true, err
	}
	for _, path := range paths {
		if err := indexer.index(ctx, path); err != nil {
			return nil, true, err
		}
	}
	return rest, len(others) == 0, nil
}

// indexOpen indexes the open experiments, and opens again those whose logs sealing has moved.
func indexOpen(ctx context.Context, s *session) error {
	for _, run := range s.subject {
		failure := s.index(ctx, run.Path)
		if !run.Sealed {
			e, err := experiment.Open(run.Path)
			if err != nil {
				return err
			}
			run.Reopen(e)
		}
		if failure != nil {
			return failure
		}
	}
	return nil
}

func (s *session) index(ctx context.Context, path string) error {
	share, part := experiment.Share{Of: 1}, ""
	if rank := procinfo.OwnRank(); rank != nil {
		share = experiment.Share{Number: rank.Number, Of: rank.Size}
		part = fmt.Sprintf(", the share of copy %d of %d", rank.Number, rank.Size)
	}
	// Sealing has better words for a path that is no experiment.
	if err := unix.Access(path+"/.", unix.W_OK); err != nil && !slices.Contains([]error{unix.ENOENT, unix.ENOTDIR}, err) {
		return fmt.Errorf("cannot index %s: it is not writable (%w); reports need no index", path, err)
	}
	warnings, err := experiment.SealShare(path, share)
	for _, warning := range warnings {
		s.warnOf(path, warning)
	}
	if err != nil {
		return err
	}
	err = experiment.StoreNames(path, share, s.nameSearch(ctx, path))
	if s.warnOfServers(); err != nil {
		return err
	}
	e, err := experiment.OpenShare(path, share)
	if err != nil {
		return err
	}
	for _, warning := range e.Warnings {
		s.warnOf(path, warning)
	}
	damaged, err := totals.Index(ctx, e, share.Of == 1)
	if err != nil {
		return fmt.Errorf("cannot index %s: %w", path, err)
	}
	for _, process := range damaged {
		s.warn(process.Log + " is damaged, so it is not indexed; reports will read it and say what is lost")
	}
	count, noun := max(len(e.Processes)-len(damaged), 0), "processes"
	if count == 1 {
		noun = "process"
	}
	s.sink.stopProgress()
	_, err = fmt.Fprintf(s.Err, "erprint: indexed %d %s of %s%s\n", count, noun, table.Printable(path), part)
	return err
}
