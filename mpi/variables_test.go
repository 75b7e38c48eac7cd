package mpi_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/record/handoff"
	"github.com/waitall/waitall/mpi"
)

func ExampleComm_ReadVariable() {
	mpi.MainDeclared(func(world *mpi.Comm) error {
		if world.Rank() > 0 {
			return mpi.Send(world, []int{1}, 0, 0)
		}
		queue, err := world.VariableIndex("unexpected_queue_length")
		if err != nil {
			return err
		}
		world.Compute(time.Millisecond) // while the others' messages arrive
		for range world.Size() - 1 {
			length, err := world.ReadVariable(queue)
			if err != nil {
				return err
			}
			fmt.Println(length, "waiting")
			if _, err := mpi.Recv(world, []int{0}, mpi.AnySource, 0); err != nil {
				return err
			}
		}
		return nil
	})
	// Output:
	// 3 waiting
	// 2 waiting
	// 1 waiting
}

func wantVariable(t *testing.T, comm *mpi.Comm, name string, want float64) {
	t.Helper()
	index, err := comm.VariableIndex(name)
	check(err)
	if got, err := comm.ReadVariable(index); got != want || err != nil {
		t.Errorf("rank %d: %s = %v, %v; want %v", comm.Rank(), name, got, err, want)
	}
}

func TestVariablesCountQueuesAndSends(t *testing.T) {
	run(t, 2, func(w *mpi.Comm) {
		other, err := w.Dup()
		check(err)
		if w.Rank() == 0 {
			mpi.Isend(w, make([]byte, 64<<10), 1, 0) // arrives after 65.5 µs on the link
			mpi.Isend(w, make([]byte, 64<<10+1), 1, 0)
			mpi.Issend(other, []byte{1}, 1, 0)
			wantVariable(t, w, "eager_sends", 1)
			wantVariable(t, w, "rendezvous_sends", 2)
			return
		}
		for range 3 {
			mpi.Irecv(other, []byte{0}, 0, 7)
		}
		mpi.Irecv(other, []byte{0}, mpi.AnySource, 7)
		wantVariable(t, other, "posted_queue_length", 4)
		wantVariable(t, w, "posted_queue_length", 0)
		w.Compute(10 * latency)
		wantVariable(t, w, "unexpected_queue_length", 1)
		w.Compute(100 * latency)
		wantVariable(t, w, "unexpected_queue_length", 2)
		wantVariable(t, other, "unexpected_queue_length", 1)
	})
}

func TestVariableIndexRules(t *testing.T) {
	check(mpi.Run(mpi.Config{Bcast: "linear", Declared: true}, func(w *mpi.Comm) error {
		before := w.VariableCount()
		if _, err := w.VariableInfo(before); err == nil || errors.Is(err, mpi.ErrInactiveVariable) {
			t.Errorf("past the count: %v", err)
		}
		check(mpi.Bcast(w, []int{1}, 0))
		var inactive []int
		for index := range w.VariableCount() {
			if _, err := w.VariableInfo(index); errors.Is(err, mpi.ErrInactiveVariable) {
				inactive = append(inactive, index)
			}
		}
		if before != 4 || w.VariableCount() != 8 || !slices.Equal(inactive, []int{4, 7}) || w.ReactivateVariable(4) == nil {
			t.Errorf("%d variables, then %d with %v inactive", before, w.VariableCount(), inactive)
		}
		index, err := w.VariableIndex("bcast_linear_calls")
		check(errors.Join(err, w.DeactivateVariable(index), mpi.Bcast(w, []int{1}, 0)))
		if _, err := w.ReadVariable(index); !errors.Is(err, mpi.ErrInactiveVariable) || w.VariableCount() != 8 {
			t.Errorf("while inactive: %v, of %d", err, w.VariableCount())
		}
		check(errors.Join(w.ReactivateVariable(index), mpi.Allreduce(w, []int{1}, []int{0}, mpi.Sum)))
		if info, err := w.VariableInfo(index); info.Name != "bcast_linear_calls" {
			t.Errorf("index %d is now %v, %v", index, info, err)
		}
		wantVariable(t, w, "bcast_linear_calls", 2)
		wantVariable(t, w, "allreduce_doubling_calls", 1)
		return nil
	}))
}

// seriesOfRank1 lists each reading and gap with its call.
func seriesOfRank1(e *experiment.Experiment) string {
	var series []string
	for _, stream := range e.Processes[0].Streams {
		for cursor := stream.Events(); stream.Rank == 1 && cursor.Next(); {
			event := cursor.Event()
			for _, op := range event.Ops {
				call := strings.TrimPrefix(e.Frames(event.Stack)[0].Function, "MPI_")
				name, _, _ := strings.Cut(e.Processes[0].Variables[op.Variable].Name, "_")
				switch op.Kind {
				case experiment.OpReading:
					series = append(series, fmt.Sprintf("%s:%s=%v", call, name, op.Value))
				case experiment.OpInactive:
					series = append(series, fmt.Sprintf("%s:%s=gap", call, name))
				}
			}
		}
	}
	return strings.ReplaceAll(strings.Join(series, " "), "unexpected=", "")
}

func TestRecordedVariables(t *testing.T) {
	for _, c := range []struct {
		settings handoff.Settings
		want     string
	}{
		{handoff.Settings{}, ""},
		{
			handoff.Settings{Pvars: true, PvarNames: []string{"unexpected_queue_length"}},
			"Init:0 Barrier:5 Barrier:gap Bcast:5 Recv:4 Recv:3 Recv:2 Recv:1 Recv:0",
		},
		{
			handoff.Settings{Pvars: true, PvarInterval: time.Millisecond},
			"Init:0 Init:posted=0 Init:eager=0 Init:rendezvous=0 Barrier:5 " +
				"Finalize:0 Finalize:bcast=1 Finalize:bcast=gap Finalize:allreduce=0 Finalize:allreduce=gap",
		},
	} {
		if got := seriesOfRank1(recordWith(t, "queued", c.settings)); got != c.want {
			t.Errorf("%+v:\n got %s\nwant %s", c.settings, got, c.want)
		}
	}
}
