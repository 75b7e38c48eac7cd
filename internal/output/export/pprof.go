package export

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/pprof/profile"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/waitall/waitall/experiment"
	calls "github.com/waitall/waitall/internal/analysis/profile"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

var pprofUnits = map[metrics.Unit]string{
	metrics.Seconds: "nanoseconds", metrics.Bytes: "bytes", metrics.Messages: "count", metrics.Calls: "count",
}

// Profile returns what WriteProfile writes, in memory.
func Profile(ctx context.Context, subject report.Subject, first metrics.Metric, chosen metrics.Set) (*profile.Profile, error) {
	var file bytes.Buffer
	if err := WriteProfile(ctx, &file, subject, first, chosen); err != nil {
		return nil, err
	}
	return profile.Parse(&file)
}

// WriteProfile writes a pprof profile with a sample type for each of Subject.EveryMetric(chosen). It opens on first.
// pprof's library would hold every sample in memory, so it writes all the rest, and the samples are appended.
func WriteProfile(ctx context.Context, w io.Writer, subject report.Subject, first metrics.Metric, chosen metrics.Set) error {
	available := subject.EveryMetric(chosen)
	members := available.Members()
	if len(members) == 0 {
		return errors.New("there is no metric to export")
	}
	if !available.Has(first) {
		first = members[0]
	}
	b := profileBuilder{
		Profile:   &profile.Profile{DefaultSampleType: first.String(), TimeNanos: subject[0].Manifest.Started.UnixNano()},
		mappings:  map[mappingKey]*profile.Mapping{},
		functions: map[functionKey]*profile.Function{},
		locations: map[string]*profile.Location{},
		located:   map[*experiment.Frame]uint64{},
	}
	for _, m := range members {
		b.SampleType = append(b.SampleType, &profile.ValueType{Type: m.String(), Unit: pprofUnits[m.Unit()]})
	}
	var trees []*calls.Tree
	for _, run := range subject {
		tree, err := calls.Of(ctx, report.Subject{run}, available, nil)
		if err != nil {
			return err
		}
		b.Comments = append(b.Comments, table.Printable(run.Path+": "+strings.Join(run.Manifest.Command, " ")))
		for key := range tree.Values() {
			b.addLocations(run, tree, key.Node)
		}
		trees = append(trees, tree)
	}
	// pprof takes the first mapping for the program.
	for _, process := range subject[0].Processes[:min(1, len(subject[0].Processes))] {
		isProgram := func(m *profile.Mapping) bool { return filepath.Base(m.File) == filepath.Base(process.Program) }
		if i := slices.IndexFunc(b.Mapping, isProgram); i > 0 {
			b.Mapping[0], b.Mapping[i] = b.Mapping[i], b.Mapping[0]
		}
	}
	out := gzip.NewWriter(w)
	if err := b.write(ctx, out, subject, trees, members); err != nil {
		return err
	}
	return out.Close()
}

type profileBuilder struct {
	*profile.Profile
	mappings  map[mappingKey]*profile.Mapping
	functions map[functionKey]*profile.Function
	locations map[string]*profile.Location
	located   map[*experiment.Frame]uint64 // by a location's innermost frame
}

type (
	mappingKey  struct{ object, buildID string }
	functionKey struct{ name, linkage, file string }
)

// The numbers of fields in pprof's profile.proto.
const (
	profileSample, profileString                = 2, 6
	sampleLocations, sampleValues, sampleLabel  = 1, 2, 3
	labelKey, labelText, labelNumber, labelUnit = 1, 2, 3, 4
)

func appendField(message []byte, field protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, field, protowire.BytesType), content)
}

// appendLabel takes each field of the label followed by its value.
func appendLabel(sample []byte, fields ...uint64) []byte {
	label := make([]byte, 0, 32)
	for field := range slices.Chunk(fields, 2) {
		label = protowire.AppendVarint(protowire.AppendTag(label, protowire.Number(field[0]), protowire.VarintType), field[1])
	}
	return appendField(sample, sampleLabel, label)
}

func (b *profileBuilder) write(ctx context.Context, w io.Writer, subject report.Subject, trees []*calls.Tree, members []metrics.Metric) error {
	var head bytes.Buffer
	if err := b.WriteUncompressed(&head); err != nil {
		return err
	}
	var texts uint64
	for rest := head.Bytes(); len(rest) > 0; {
		field, _, size := protowire.ConsumeField(rest)
		if rest = rest[size:]; field == profileString {
			texts++
		}
	}
	text := func(s string) uint64 {
		head.Write(appendField(nil, profileString, []byte(s)))
		texts++
		return texts - 1
	}
	rank, thread, count, experimentKey, firstPath := text("rank"), text("thread"), text("count"), text("experiment"), texts
	for _, run := range subject {
		text(table.Printable(run.Path))
	}
	_, err := head.WriteTo(w)
	var numbers, sample []byte
	for i, tree := range trees {
		for key, values := range tree.Values() {
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			numbers = numbers[:0]
			for n := key.Node; n != calls.Root; n = tree.Parent(host(tree, n)) {
				numbers = protowire.AppendVarint(numbers, b.located[tree.Frame(n)])
			}
			sample, numbers = appendField(sample[:0], sampleLocations, numbers), numbers[:0]
			for _, m := range members {
				numbers = protowire.AppendVarint(numbers, uint64(values.Get(m)))
			}
			sample = appendField(sample, sampleValues, numbers)
			// A numeric label needs a unit, or pprof's parser drops its zeros, and rank 0 with them.
			sample = appendLabel(sample, labelKey, rank, labelNumber, uint64(key.Rank), labelUnit, count)
			sample = appendLabel(sample, labelKey, thread, labelNumber, uint64(key.Thread), labelUnit, count)
			if len(trees) > 1 {
				sample = appendLabel(sample, labelKey, experimentKey, labelText, firstPath+uint64(i))
			}
			numbers = appendField(numbers[:0], profileSample, sample)
			_, err = w.Write(numbers)
		}
	}
	return err
}

// host returns the node of the function that a node's was inlined into, or else the node.
func host(tree *calls.Tree, n calls.Node) calls.Node {
	for tree.Frame(n).Inlined {
		n = tree.Parent(n)
	}
	return n
}

// addLocations makes one location of each function on a path, with those that were inlined into it.
func (b *profileBuilder) addLocations(run *run.Run, tree *calls.Tree, n calls.Node) {
	for n != calls.Root {
		innermost, caller := tree.Frame(n), tree.Parent(host(tree, n))
		if b.located[innermost] == 0 {
			var lines []profile.Line
			for ; n != caller; n = tree.Parent(n) {
				lines = append(lines, profile.Line{Function: b.function(tree.Frame(n)), Line: int64(tree.Frame(n).Line)})
			}
			b.located[innermost] = b.location(b.mapping(run, innermost.Object), lines).ID
		}
		n = caller
	}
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
