package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// In a program's text, these stand for MPI's constants.
const (
	wildcard = -1
	nobody   = -2
)

// frameNames are the interpreters' functions that a step can run inside. Their initials spell its stack.
var frameNames = map[rune]string{'a': "assemble", 'b': "balance", 'c': "converge", 'd': "distribute"}

// A step is one rank's call, or its loop of calls until some requests or a probe are done.
// Peers are ranks of the step's communicator, and communicator 0 is the world.
type step struct {
	rank               int
	stack              string // outermost first
	call               string // without "MPI_"
	comm               int
	slot, slots        int // the first request, and how many; slot is also the communicator that is made
	to, sendTag, bytes int // to is also a root or a colour, and sendTag a key
	from, tag, room    int
}

// polls reports whether timing decides how many calls the step makes.
func (s step) polls() bool {
	return strings.HasPrefix(s.call, "Test") || slices.Contains([]string{"Waitsome", "Iprobe", "Improbe"}, s.call)
}

// programText is what the interpreters read: a line for each step.
func programText(steps []step) string {
	var text strings.Builder
	for _, s := range steps {
		fmt.Fprintln(&text, s.rank, s.stack, s.call, s.comm, s.slot, s.slots, s.to, s.sendTag, s.bytes, s.from, s.tag, s.room)
	}
	return text.String()
}

// A generator writes a program in rounds. Each round ends without relying on buffering once all ranks
// reach it, and receives all that it sends, so the program cannot deadlock.
type generator struct {
	*rand.Rand
	steps   []step
	comms   [][][]int // for each communicator, the world ranks of each of its groups
	lastTag int
	comm    int   // of this round
	group   []int // of this round
	slots   []int // how many requests each member has made in this round

	// MPICH keeps a persistent request with no peer inactive when it is started, and Open MPI does
	// not. So in a round that has one, a loop of MPI_Waitany has no one number of calls.
	nullPersistent bool
}

func randomProgram(seed uint64, ranks, rounds int) []step {
	world := make([]int, ranks)
	for rank := range world {
		world[rank] = rank
	}
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), comms: [][][]int{{world}}}
	kinds := []func(){g.exchange, g.exchange, g.persistent, g.probed, g.shift, g.fanIn, g.collective}
	for range rounds {
		if g.IntN(12) == 0 {
			g.newComm(world)
		}
		g.comm = g.IntN(2) * g.IntN(len(g.comms))
		for _, g.group = range g.comms[g.comm] {
			g.slots, g.nullPersistent = make([]int, len(g.group)), false
			kinds[g.IntN(len(kinds))]()
		}
	}
	g.group = world
	for g.comm = 1; g.comm < len(g.comms); g.comm++ {
		g.everyone(step{call: "Comm_free"})
	}
	g.comm = 0
	g.everyone(step{call: "Barrier"}) // so that sends whose requests were freed are over
	return g.steps
}

func (g *generator) oneOf(calls ...string) string { return calls[g.IntN(len(calls))] }

// sometimes returns rare one time in four.
func (g *generator) sometimes(rare, usual int) int {
	if g.IntN(4) == 0 {
		return rare
	}
	return usual
}

func (g *generator) member() int { return g.IntN(len(g.group)) }

func (g *generator) newTag() int {
	g.lastTag++
	return g.lastTag
}

// size is empty, eager, or about the simulated runtime's threshold for rendezvous.
func (g *generator) size() int {
	return []int{0, 1 + g.IntN(64), 1 + g.IntN(5000), 64<<10 + g.IntN(2), 70000 + g.IntN(30000)}[g.IntN(5)]
}

// stack may recurse. It ends with a frame that can hold any step.
func (g *generator) stack() string {
	stack := g.oneOf("a", "b", "c")
	for range g.IntN(4) {
		stack = g.oneOf("a", "b", "c", "d") + stack
	}
	return stack
}

func (g *generator) add(member int, s step) {
	s.rank, s.comm = g.group[member], g.comm
	if s.stack == "" {
		s.stack = g.stack()
	}
	if s.polls() { // one function is kept free of polling, so that its calls can be counted
		s.stack = strings.ReplaceAll(s.stack, "d", "")
	}
	g.steps = append(g.steps, s)
}

func (g *generator) everyone(s step) {
	for member := range g.group {
		g.add(member, s)
	}
}

// request adds a step that makes a request, and returns its slot.
func (g *generator) request(member int, s step) int {
	s.slot = g.slots[member]
	g.slots[member]++
	g.add(member, s)
	return s.slot
}

// completeAll has each member complete its requests, a few at a time.
func (g *generator) completeAll() {
	for member, made := range g.slots {
		for slot := 0; slot < made; {
			s := step{slot: slot, slots: 1}
			s.call = g.oneOf("Wait", "Test", "Waitall", "Waitany", "Waitsome", "Testall", "Testany", "Testsome")
			if s.call == "Waitany" && g.nullPersistent {
				s.call = "Waitsome"
			}
			if s.call != "Wait" && s.call != "Test" {
				s.slots += g.IntN(made - slot)
			}
			g.add(member, s)
			slot += g.sometimes(g.IntN(s.slots+1), s.slots) // a later call may meet requests that are done
		}
	}
}

// newComm duplicates or splits the world.
func (g *generator) newComm(world []int) {
	g.comm, g.group = 0, world
	if g.IntN(3) == 0 {
		g.everyone(step{call: "Comm_dup", slot: len(g.comms)})
		g.comms = append(g.comms, [][]int{world})
		return
	}
	groups := make([][]int, 2)
	for key, rank := range g.Perm(len(world)) {
		colour := g.IntN(len(groups))
		groups[colour] = append(groups[colour], rank)
		g.add(rank, step{call: "Comm_split", slot: len(g.comms), to: colour, sendTag: key})
	}
	g.comms = append(g.comms, slices.DeleteFunc(groups, func(group []int) bool { return group == nil }))
}
