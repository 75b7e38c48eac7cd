package perfetto_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// viewer reads packets as Perfetto does, in a stable order of time, and spells out what it would show.
type viewer struct {
	// interned holds text by kind and ID.
	interned map[[2]string]string
	names    map[string]string // of tracks, by UUID
	// tracks are "parent/name" in order, and lines hold each track's events.
	tracks []string
	lines  map[string][]string
	// arrows are "from -> to", each a track and a time.
	arrows []string
}

func view(t *testing.T, packets []packet) *viewer {
	t.Helper()
	v := &viewer{interned: map[[2]string]string{}, names: map[string]string{}, lines: map[string][]string{}}
	// paths has the orders of a track and of those above it, from the top.
	paths, declared := map[string][]int{}, [][2]string{}
	for i, p := range packets {
		if cleared := p.SequenceFlags&1 != 0; cleared != (i == 0) {
			t.Errorf("packet %d has flags %d", i, p.SequenceFlags)
		}
		v.intern(p)
		if d := p.TrackDescriptor; d != nil {
			if v.names[d.UUID] = d.Name; d.ParentUUID == "" {
				v.names[d.UUID], paths[d.UUID] = "run", []int{i}
				continue
			}
			if d.Counter == nil && d.ChildOrdering != 3 {
				t.Errorf("track %s does not order its children", d.Name)
			}
			paths[d.UUID] = append(slices.Clone(paths[d.ParentUUID]), d.SiblingOrderRank)
			declared = append(declared, [2]string{d.UUID, v.names[d.ParentUUID] + "/" + d.Name})
		}
	}
	slices.SortFunc(declared, func(a, b [2]string) int { return slices.Compare(paths[a[0]], paths[b[0]]) })
	for i, track := range declared {
		if v.tracks = append(v.tracks, track[1]); i > 0 && slices.Equal(paths[track[0]], paths[declared[i-1][0]]) {
			t.Errorf("track %s has no place of its own", track[1])
		}
	}
	slices.SortStableFunc(packets, func(a, b packet) int { return cmp.Compare(a.Timestamp, b.Timestamp) })
	open := map[string]string{}
	for _, p := range packets {
		e := p.TrackEvent
		if e == nil {
			continue
		}
		track, at := v.names[e.TrackUUID], time.Duration(p.Timestamp).String()
		words := []string{
			at, map[int]string{1: "begin", 2: "end", 3: "instant", 4: "="}[e.Type], e.CounterValue,
			v.interned[[2]string{"event", e.NameIID}], v.interned[[2]string{"stack", e.CallstackIID}], v.spell(e.DebugAnnotations),
		}
		if e.DoubleCounterValue != nil {
			words = append(words, fmt.Sprint(*e.DoubleCounterValue))
		}
		v.lines[track] = append(v.lines[track], strings.Join(strings.Fields(strings.Join(words, " ")), " "))
		for i, id := range slices.Concat(e.FlowIDs, e.TerminatingFlowIDs) {
			if from, begun := open[id]; begun {
				v.arrows = append(v.arrows, from+" -> "+track+" "+at)
				delete(open, id)
			} else if open[id] = track + " " + at; i >= len(e.FlowIDs) {
				t.Errorf("flow %s ends before it begins", id)
			}
		}
	}
	if len(open) > 0 {
		t.Errorf("flows with one end: %v", open)
	}
	return v
}

func (v *viewer) intern(p packet) {
	data := p.InternedData
	for _, entry := range data.EventNames {
		v.interned[[2]string{"event", entry.IID}] = entry.Name
	}
	for _, entry := range data.DebugAnnotationNames {
		v.interned[[2]string{"argument", entry.IID}] = entry.Name
	}
	for _, entry := range data.FunctionNames {
		v.interned[[2]string{"function", entry.IID}] = string(entry.Str)
	}
	for _, entry := range data.SourcePaths {
		v.interned[[2]string{"path", entry.IID}] = string(entry.Str)
	}
	for _, frame := range data.Frames {
		text := v.interned[[2]string{"function", frame.FunctionNameID}]
		if frame.SourcePathIID != "" {
			text += fmt.Sprintf("@%s:%d", v.interned[[2]string{"path", frame.SourcePathIID}], frame.LineNumber)
		}
		v.interned[[2]string{"frame", frame.IID}] = text
	}
	for _, stack := range data.Callstacks {
		var frames []string
		for _, id := range stack.FrameIDs {
			frames = append(frames, v.interned[[2]string{"frame", id}])
		}
		v.interned[[2]string{"stack", stack.IID}] = strings.Join(frames, ">")
	}
}

func (v *viewer) spell(annotations []annotation) string {
	var words []string
	for _, a := range annotations {
		name := v.interned[[2]string{"argument", a.NameIID}]
		if a.IntValue != "" {
			words = append(words, name+"="+a.IntValue)
		} else {
			words = append(words, name+"("+v.spell(slices.Concat(a.ArrayValues, a.DictEntries))+")")
		}
	}
	return strings.Join(words, " ")
}
