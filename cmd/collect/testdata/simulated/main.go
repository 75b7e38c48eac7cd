// Simulated prints the settings that the simulated runtime would get. Given an argument, it then waits for a signal.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/waitall/waitall/internal/record/handoff"
)

func main() {
	s, err := handoff.FromEnvironment()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(filepath.Base(s.Experiment), s.Ranks, s.Interval, s.MPI, s.Latency, s.Bandwidth)
	if len(os.Args) > 1 {
		time.Sleep(time.Minute)
	}
}
