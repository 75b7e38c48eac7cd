// Interpreter runs a random program on the simulated runtime. The format is that of step in
// e2e/random_program_test.go.
package main

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/waitall/waitall/mpi"
)

type step struct {
	stack, call                                                  string
	rank, comm, slot, slots, to, sendTag, bytes, from, tag, room int
}

// A process is one rank's state, and the step that it is at.
type process struct {
	step
	comms    map[int]*mpi.Comm
	requests [64]*mpi.Request
	active   [64]bool
	message  *mpi.Message
}

func main() {
	steps, err := read(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	mpi.MainDeclared(func(world *mpi.Comm) error {
		p := &process{comms: map[int]*mpi.Comm{0: world}}
		for line, s := range steps {
			if s.rank != world.Rank() {
				continue
			}
			p.step = s
			if err := descend(p, s.stack); err != nil {
				return fmt.Errorf("line %d: %w", line+1, err)
			}
			p.trackActive()
		}
		return nil
	})
}

func read(path string) ([]step, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var steps []step
	for line := range strings.Lines(string(text)) {
		var s step
		_, err := fmt.Sscan(line, &s.rank, &s.stack, &s.call, &s.comm, &s.slot, &s.slots,
			&s.to, &s.sendTag, &s.bytes, &s.from, &s.tag, &s.room)
		if err != nil {
			return nil, err
		}
		steps = append(steps, s)
	}
	return steps, nil
}

func assemble(p *process, stack string) error   { return descend(p, stack) }
func balance(p *process, stack string) error    { return descend(p, stack) }
func converge(p *process, stack string) error   { return descend(p, stack) }
func distribute(p *process, stack string) error { return descend(p, stack) }

func descend(p *process, stack string) error {
	if stack == "" {
		return p.pointToPoint(p.comms[p.comm])
	}
	frames := []func(*process, string) error{assemble, balance, converge, distribute}
	return frames[stack[0]-'a'](p, stack[1:])
}
