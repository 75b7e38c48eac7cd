package mpi_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/mpi"
)

func TestSplitOrdersRanksByKey(t *testing.T) {
	const side, ranks = 100, 1000
	err := mpi.Run(mpi.Config{Ranks: ranks, Declared: true}, func(world *mpi.Comm) error {
		color := world.Rank()/side - 1 // the first row is Undefined
		row, err := world.Split(color, -world.Rank())
		if (row == nil) != (color == mpi.Undefined) || row != nil && (row.Size() != side || row.Rank() != side-1-world.Rank()%side) {
			return fmt.Errorf("color %d gave %v", color, row)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestDupKeepsMessagesApart(t *testing.T) {
	got := []int{0, 0}
	err := mpi.Run(mpi.Config{Ranks: 1}, func(world *mpi.Comm) error {
		twin, err := world.Dup()
		if err != nil {
			return err
		}
		_, err = mpi.Waitall(mpi.Isend(twin, []int{2}, 0, 0), mpi.Isend(world, []int{1}, 0, 0),
			mpi.Irecv(world, got[:1], mpi.AnySource, mpi.AnyTag), mpi.Irecv(twin, got[1:], 0, 0))
		return err
	})
	if err != nil || !slices.Equal(got, []int{1, 2}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestGridShiftsWrapOnlyWherePeriodic(t *testing.T) {
	got := make([]string, 7)
	err := mpi.Run(mpi.Config{Ranks: 7}, func(world *mpi.Comm) error {
		grid, err := world.Cart([]int{2, 3}, []bool{false, true})
		if grid != nil {
			up, down := grid.Shift(0, 1)
			left, right := grid.Shift(1, 4)
			got[world.Rank()] = strings.ReplaceAll(fmt.Sprint(up, down, left, right), fmt.Sprint(mpi.ProcNull), "-")
		}
		return err
	})
	want := []string{"- 3 2 1", "- 4 0 2", "- 5 1 0", "0 - 5 4", "1 - 3 5", "2 - 4 3", ""}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestCommunicatorMistakesEndTheJob(t *testing.T) {
	for want, body := range map[string]func(*mpi.Comm){
		"cannot be freed":              func(c *mpi.Comm) { _ = c.Free() },
		"has been freed":               func(c *mpi.Comm) { d, _ := c.Dup(); _ = d.Free(); _ = mpi.Barrier(d) },
		"color -7":                     func(c *mpi.Comm) { _, _ = c.Split(-7, 0) },
		"[3 2] cannot be made of 4":    func(c *mpi.Comm) { _, _ = c.Cart([]int{3, 2}, []bool{true, true}) },
		"mismatched grids":             func(c *mpi.Comm) { _, _ = c.Cart([]int{4}, []bool{c.Rank() == 0}) },
		"rank 3: MPI_Bcast: root 9 is": func(c *mpi.Comm) { d, _ := c.Split(0, -c.Rank()); _ = mpi.Bcast(d, []int{0}, 9*(c.Rank()/3)) },
		"from rank 3": func(c *mpi.Comm) {
			if d, _ := c.Split(0, -c.Rank()); c.Rank() == 1 {
				_, _ = mpi.Recv(d, []int{0}, 0, 0)
			}
		},
	} {
		err := mpi.Run(mpi.Config{Declared: true}, func(world *mpi.Comm) error { body(world); return nil })
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRecordedWorldRanksAndDeclaredComputing(t *testing.T) {
	e := record(t, "declared")
	var got []string
	for _, stream := range e.Processes[0].Streams {
		for cursor := stream.Events(); cursor.Next(); {
			switch event, leaf := cursor.Event(), e.Frames(cursor.Event().Stack)[0].Function; {
			case event.Kind == experiment.Sample:
				got = append(got, fmt.Sprint(stream.Rank, " ", leaf, " for ", event.Busy, " at ", event.Start))
			case leaf == "MPI_Send" || leaf == "MPI_Recv":
				got = append(got, fmt.Sprint(stream.Rank, " ", leaf, " peer ", event.Ops[0].Peer))
			}
		}
	}
	want := []string{"0 MPI_Recv peer 1", "0 main.think for 1s at 500ms", "1 MPI_Send peer 0", "1 main.think for 2s at 1s"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
