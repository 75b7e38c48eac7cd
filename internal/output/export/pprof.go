package export

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/waitall/waitall/experiment"
	calls "github.com/waitall/waitall/internal/analysis/profile"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

var (
	pprofUnits = map[metrics.Unit]string{
		metrics.Seconds: "nanoseconds", metrics.Bytes: "bytes", metrics.Messages: "count", metrics.Calls: "count",
	}
	// A numeric label needs a unit, or pprof's parser drops its zeros, and rank 0 with them.
	labelUnits = map[string][]string{"rank": {"count"}, "thread": {"count"}}
)

// Profile returns a pprof profile with a sample type for each of Subject.EveryMetric(chosen). It opens on first.
func Profile(ctx context.Context, subject report.Subject, first metrics.Metric, chosen metrics.Set) (*profile.Profile, error) {
	available := subject.EveryMetric(chosen)
	members := available.Members()
	if len(members) == 0 {
		return nil, errors.New("there is no metric to export")
	}
	if !available.Has(first) {
		first = members[0]
	}
	b := profileBuilder{
		Profile:   &profile.Profile{DefaultSampleType: first.String(), TimeNanos: subject[0].Manifest.Started.UnixNano()},
		mappings:  map[mappingKey]*profile.Mapping{},
		functions: map[functionKey]*profile.Function{},
		locations: map[string]*profile.Location{},
	}
	for _, m := range members {
		b.SampleType = append(b.SampleType, &profile.ValueType{Type: m.String(), Unit: pprofUnits[m.Unit()]})
	}
	for _, run := range subject {
		var labels map[string][]string
		if len(subject) > 1 {
			labels = map[string][]string{"experiment": {table.Printable(run.Path)}}
		}
		if err := b.addRun(ctx, run, available, labels); err != nil {
			return nil, err
		}
	}
	// pprof takes the first mapping for the program.
	for _, process := range subject[0].Processes[:min(1, len(subject[0].Processes))] {
		isProgram := func(m *profile.Mapping) bool { return filepath.Base(m.File) == filepath.Base(process.Program) }
		if i := slices.IndexFunc(b.Mapping, isProgram); i > 0 {
			b.Mapping[0], b.Mapping[i] = b.Mapping[i], b.Mapping[0]
		}
	}
	return b.Profile, nil
}

type profileBuilder struct {
	*profile.Profile
	mappings  map[mappingKey]*profile.Mapping
	functions map[functionKey]*profile.Function
	locations map[string]*profile.Location
}

type (
	mappingKey  struct{ object, buildID string }
	functionKey struct{ name, linkage, file string }
)

func (b *profileBuilder) addRun(ctx context.Context, run *run.Run, wanted metrics.Set, labels map[string][]string) error {
	tree, err := calls.Of(ctx, report.Subject{run}, wanted, nil)
	if err != nil {
		return err
	}
	b.Comments = append(b.Comments, table.Printable(run.Path+": "+strings.Join(run.Manifest.Command, " ")))
	members, locations := wanted.Members(), map[*experiment.Frame]*profile.Location{}
	var thread map[string][]int64
	var stack []*profile.Location
	for key, values := range tree.Values() {
		if thread == nil || thread["rank"][0] != int64(key.Rank) || thread["thread"][0] != int64(key.Thread) {
			thread = map[string][]int64{"rank": {int64(key.Rank)}, "thread": {int64(key.Thread)}}
		}
		// A function and those that were inlined into it make one location, which its innermost frame stands for.
		stack = stack[:0]
		for n := key.Node; n != calls.Root; n = tree.Parent(n) {
			innermost := tree.Frame(n)
			location := locations[innermost]
			var lines []profile.Line
			for ; ; n = tree.Parent(n) {
				frame := tree.Frame(n)
				if location == nil {
					lines = append(lines, profile.Line{Function: b.function(frame), Line: int64(frame.Line)})
				}
				if !frame.Inlined {
					break
				}
			}
			if location == nil {
				location = b.location(b.mapping(run, innermost.Object), lines)
				locations[innermost] = location
			}
			stack = append(stack, location)
		}
		sample := &profile.Sample{Location: slices.Clone(stack), Value: make([]int64, len(members)), Label: labels, NumUnit: labelUnits, NumLabel: thread}
		for i, m := range members {
			sample.Value[i] = values.Get(m)
		}
		b.Sample = append(b.Sample, sample)
	}
	return ctx.Err()
}

// location has no address: ours are relative to their objects, and pprof's listings would confuse equal ones.
func (b *profileBuilder) location(mapping *profile.Mapping, lines []profile.Line) *profile.Location {
	key := binary.AppendUvarint(nil, mapping.ID)
	for _, line := range lines {
		key = binary.AppendVarint(binary.AppendUvarint(key, line.Function.ID), line.Line)
	}
	location := b.locations[string(key)]
	if location == nil {
		location = &profile.Location{ID: uint64(len(b.Location) + 1), Mapping: mapping, Line: lines}
		b.Location, b.locations[string(key)] = append(b.Location, location), location
	}
	return location
}

func (b *profileBuilder) function(frame *experiment.Frame) *profile.Function {
	key := functionKey{frame.Function, frame.Linkage, frame.File}
	if b.functions[key] == nil {
		f := &profile.Function{
			ID: uint64(len(b.Function) + 1), Name: table.Printable(frame.Function),
			SystemName: table.Printable(frame.Linkage), Filename: table.Printable(frame.File),
		}
		// pprof rewrites a name that equals its system name, and strips what is in <> and ().
		if f.SystemName == f.Name {
			f.SystemName = ""
		}
		b.Function, b.functions[key] = append(b.Function, f), f
	}
	return b.functions[key]
}

// mapping says that its symbols are known, so that pprof needs no binary.
func (b *profileBuilder) mapping(run *run.Run, object string) *profile.Mapping {
	key := mappingKey{object: object}
	if builds := run.Binaries(object); len(builds) == 1 {
		key.buildID = builds[0].BuildID
	}
	if b.mappings[key] == nil {
		m := &profile.Mapping{
			ID: uint64(len(b.Mapping) + 1), File: table.Printable(object), BuildID: hex.EncodeToString([]byte(key.buildID)),
			HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true,
		}
		b.Mapping, b.mappings[key] = append(b.Mapping, m), m
	}
	return b.mappings[key]
}
