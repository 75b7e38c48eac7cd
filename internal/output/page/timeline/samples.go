package timeline

import (
	"context"
	"math"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
)

// Samples is the clock samples of computing. It goes with a Detail and a Heat alike.
type Samples struct {
	// Table has the columns thread, time, cpu, function and main. Times are in microseconds, which is enough to place
	// a sample among calls. The innermost function indexes Texts, and main indexes Main or is -1.
	Table Table    `json:"table"`
	Texts []string `json:"texts"`
	// Main names the program's main functions, the largest first.
	Main []string `json:"main"`
}

func newSamplePacker() *packer { return newPacker("+thread", "+time", "cpu", "function", "main") }

func noSamples() Samples { return Samples{newSamplePacker().table(), []string{}, []string{}} }

// sampleNotes is a run's samples of computing, and their time by stack.
type sampleNotes struct {
	tape
	count int
	cpu   map[experiment.StackID]time.Duration
}

func (n *sampleNotes) note(e *replay.Event) {
	n.add(int64(e.Thread), e.Start.Microseconds(), e.Busy.Microseconds(), int64(e.Stack))
	n.count++
	n.cpu[e.Stack] += e.Busy
}

// addSamples thins them until they fit.
func (t *Timeline) addSamples(ctx context.Context, sources []*source, lanes []*lane, budget int) (err error) {
	const bytesPerSample = 12
	count, tree := 0, newFunctionTree()
	for _, s := range sources {
		count += s.samples.count
		tree.add(s)
	}
	main := tree.mainFunctions()
	for stride := count/max(budget/bytesPerSample, 1) + 1; ; stride *= 2 {
		t.Samples = Samples{Texts: []string{}, Main: main}
		if err = t.Samples.pack(ctx, sources, lanes, tree, stride); err != nil || stride > count || jsonSize(t.Samples) <= budget {
			if stride > 1 {
				t.note("One clock sample in %d is kept to name the computing.", stride)
			}
			return err
		}
	}
}

func (packed *Samples) pack(ctx context.Context, sources []*source, lanes []*lane, tree *functionTree, stride int) error {
	kept := map[*lane]*rows{}
	for _, l := range lanes {
		kept[l] = new(rows)
	}
	var draw uint64
	for _, s := range sources {
		err := s.samples.read(ctx, func(sample []int64) {
			// Every n-th sample could fall on one part of each step, or on one rank. Random numbers of Knuth's do not.
			draw = draw*6364136223846793005 + 1442695040888963407
			if own := kept[&s.lanes[sample[0]]]; own != nil && draw <= math.MaxUint64/uint64(stride) {
				own.add(sample[1:]...)
			}
		})
		if err != nil {
			return err
		}
	}
	p, texts := newSamplePacker(), map[string]int32{}
	for thread, l := range lanes {
		for sample := range kept[l].all() {
			at := tree.nodes[sourceStack{l.source, experiment.StackID(sample[2])}]
			function := intern(texts, &packed.Texts, at.name, func() string { return at.name })
			p.add(int64(thread), sample[0], sample[1], int64(function), int64(at.mainFunction(packed.Main)))
		}
	}
	packed.Table = p.table()
	return nil
}
