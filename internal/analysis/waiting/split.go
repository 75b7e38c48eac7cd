package waiting

import (
	"math/bits"
	"sort"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/trace"
)

// Split divides a stretch of a thread's time outside MPI among the samples of the gap between calls
// that holds it, in proportion to their CPU time and exactly. What neither samples nor a stand-in explain
// goes to the code that made the call that ends the gap. A stretch may also lie among runs of polls.
func Split(t *trace.Trace, thread int32, from, to time.Duration, charge func(experiment.StackID, time.Duration)) {
	splitAmount(t, thread, from, to, to-from, charge)
}

// splitAmount is Split for a stretch of which only amount was spent outside MPI.
func splitAmount(t *trace.Trace, thread int32, from, to, amount time.Duration, charge func(experiment.StackID, time.Duration)) {
	if amount <= 0 {
		return
	}
	calls, samples := t.Threads[thread].Calls, t.Threads[thread].Samples
	next := sort.Search(len(calls), func(i int) bool { return calls[i].Start >= to })
	if next < len(calls) {
		samples = samples[:samplesUpTo(samples, calls[next].Start)]
	}
	if previous := sort.Search(next, func(i int) bool { return calls[i].Start > from }) - 1; previous >= 0 {
		opened := calls[previous].End
		if opened > from {
			opened = calls[previous].Start
		}
		samples = samples[samplesUpTo(samples, opened):]
	}

	var cpu time.Duration
	for i := range samples {
		cpu += samples[i].CPU
	}
	if cpu <= 0 {
		if stack, ok := t.StandIn(thread, next); ok {
			charge(stack, amount)
			return
		}
	} else {
		computing := awake(t, t.Threads[thread], to, amount, cpu)
		spread(samples, cpu, computing, charge)
		amount -= computing
	}
	if amount > 0 {
		if next > 0 && calls[next-1].End >= to {
			next--
		}
		charge(callerNear(t, calls, next), amount)
	}
}

// spread divides an amount among samples whose CPU time adds up to cpu.
func spread(samples []trace.Sample, cpu, amount time.Duration, charge func(experiment.StackID, time.Duration)) {
	var seen, charged time.Duration
	for i, sample := range samples {
		seen += sample.CPU
		if i+1 < len(samples) && samples[i+1].Stack == sample.Stack {
			continue
		}
		if due := prorate(amount, seen, cpu); due > charged {
			charge(sample.Stack, due-charged)
			charged = due
		}
	}
}

// samplesUpTo counts the samples taken by a moment. A sample stands for the time before it.
func samplesUpTo(samples []trace.Sample, moment time.Duration) int {
	return sort.Search(len(samples), func(i int) bool { return samples[i].Time > moment })
}

// callerNear returns the stack, less its MPI function, of a call or of the nearest that has one.
func callerNear(t *trace.Trace, calls []trace.Call, at int) experiment.StackID {
	const reach = 16 // keeps a long series of unrecorded calls from costing quadratic time
	for distance := range reach {
		for _, i := range [...]int{at + distance, at - distance - 1} {
			if i >= 0 && i < len(calls) && calls[i].Stack != 0 {
				return t.Experiment.Parent(calls[i].Stack)
			}
		}
	}
	return 0
}

// prorate returns amount × part ÷ whole without overflow, with part held between zero and whole.
func prorate(amount, part, whole time.Duration) time.Duration {
	switch {
	case part <= 0 || amount <= 0:
		return 0
	case part >= whole:
		return amount
	}
	high, low := bits.Mul64(uint64(amount), uint64(part))
	quotient, _ := bits.Div64(high, low, uint64(whole))
	return time.Duration(quotient)
}
