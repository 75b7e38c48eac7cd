package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

func saveProgram(t *testing.T, steps []step) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "program.txt")
	if err := os.WriteFile(path, []byte(programText(steps)), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// A randomCase names a program. The long ones run on the real libraries too.
type randomCase struct {
	seed          uint64
	ranks, rounds int
}

var longRandomCases = []randomCase{{1, 2, 400}, {2, 3, 150}, {3, 2, 400}}

// check compares the model with a recording of an interpreter, whose functions' names have a prefix.
func (c randomCase) check(t *testing.T, prefix string, interpret func(t *testing.T, program string) *recording) {
	t.Run(fmt.Sprintf("seed %d on %d ranks", c.seed, c.ranks), func(t *testing.T) {
		steps := randomProgram(c.seed, c.ranks, c.rounds)
		interpret(t, saveProgram(t, steps)).expect(t, predict(steps, prefix))
	})
}

func TestRandomProgramsSimulated(t *testing.T) {
	t.Parallel()
	interpreter := compileGo(t, "interpreter")
	cases := append([]randomCase{}, longRandomCases...)
	for i := range 45 {
		cases = append(cases, randomCase{seed: uint64(100 + i), ranks: 1 + i%9, rounds: 5 + i})
	}
	for _, c := range cases {
		c.check(t, "main.", func(t *testing.T, program string) *recording {
			return record(t, "-np", strconv.Itoa(c.ranks), "--", interpreter, program)
		})
	}
}

func TestRandomProgramsOnRealMPI(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		interpreter := mpi.compile(t, "interpreter.c")
		for _, c := range longRandomCases {
			c.check(t, "", func(t *testing.T, program string) *recording {
				return mpi.record(t, c.ranks, interpreter, program)
			})
		}
	})
}
