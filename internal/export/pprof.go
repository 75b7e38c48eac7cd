// Package export writes experiments in the formats of other tools.
package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/pprof/profile"
	"github.com/google/renameio/v2"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/report"
	"github.com/waitall/waitall/metrics"
)

var pprofUnits = map[metrics.Unit]string{
	metrics.Seconds: "nanoseconds", metrics.Bytes: "bytes", metrics.Messages: "count", metrics.Calls: "count",
}

// Profile returns a pprof profile with a sample type for each available metric.
func Profile(ctx context.Context, subject report.Subject) (*profile.Profile, error) {
	available := subject.Available()
	if subject.Check(available&metrics.Inner()) != nil {
		available &^= metrics.Inner()
	}
	stacks, err := subject.Stacks(ctx, available)
	if err != nil {
		return nil, err
	}
	members := available.Members()
	if len(members) == 0 {
		return nil, errors.New("there is no metric to export")
	}
	// The mapping tells pprof that names are known, so it looks for no binary.
	mapping := &profile.Mapping{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true}
	p := &profile.Profile{Mapping: []*profile.Mapping{mapping}, DefaultSampleType: members[0].String()}
	for _, m := range members {
		p.SampleType = append(p.SampleType, &profile.ValueType{Type: m.String(), Unit: pprofUnits[m.Unit()]})
	}
	locations := map[experiment.Frame]*profile.Location{}
	for _, stack := range stacks {
		sample := new(profile.Sample)
		for _, m := range members {
			sample.Value = append(sample.Value, stack.Values.Get(m))
		}
		for _, frame := range stack.Frames {
			if locations[frame] == nil {
				locations[frame] = addLocation(p, frame)
			}
			sample.Location = append(sample.Location, locations[frame])
		}
		p.Sample = append(p.Sample, sample)
	}
	return p.Compact(), nil // which merges the functions that addLocation repeats
}

func addLocation(p *profile.Profile, frame experiment.Frame) *profile.Location {
	id := uint64(len(p.Location) + 1)
	function := &profile.Function{ID: id, Name: frame.Function, Filename: frame.File}
	location := &profile.Location{ID: id, Mapping: p.Mapping[0], Line: []profile.Line{{Function: function, Line: int64(frame.Line)}}}
	p.Function, p.Location = append(p.Function, function), append(p.Location, location)
	return location
}

// WriteFile replaces path with what write produces. If that fails, the old file stays.
func WriteFile(path string, write func(io.Writer) error) (err error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("cannot write %s: it exists and is not a plain file", path)
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666))
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	defer func() { err = errors.Join(err, file.Cleanup()) }()
	if err := write(file); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}
