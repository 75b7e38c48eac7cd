package experimenttest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// Random describes a made-up run of a sound program.
type Random struct {
	Seed         uint64
	Ranks, Steps int
	// Polls lets some receives end in a loop of polls.
	Polls bool
}

// Exchange is a message of a Random run. No two have the same size.
type Exchange struct {
	From, To       int
	Bytes          int64
	Sent, Received time.Duration
}

// Text returns the run in the form that Build reads, and its messages. It takes one step of some ranks
// after another, so whatever a call needs has been given its time before the call is.
func (r Random) Text() (string, []*Exchange) {
	g := &generator{Random: r, random: rand.New(rand.NewPCG(r.Seed, 0)), ranks: make([]randomRank, r.Ranks)}
	fmt.Fprintf(&g.text, "job ranks=%d\ncomm pair members=1,0\n", r.Ranks)
	for rank := range r.Ranks {
		g.call(rank, "MPI_Init", 0, "")
	}
	for range r.Steps {
		switch rank := g.random.IntN(r.Ranks); g.random.IntN(12) {
		case 0:
			g.collective()
		case 1:
			g.cancel(rank)
		case 2, 3, 4:
			g.complete(rank, false)
		default:
			g.message(rank, g.random.IntN(r.Ranks))
		}
	}
	for rank := range r.Ranks {
		g.complete(rank, true)
	}
	return g.text.String(), g.exchanges
}

type generator struct {
	Random
	random    *rand.Rand
	text      strings.Builder
	ranks     []randomRank
	requests  int
	exchanges []*Exchange
}

type randomRank struct {
	now time.Duration
	// active are its requests, and site is that of its next call.
	active []activeRequest
	site   string
}

// An activeRequest cannot end before ready.
type activeRequest struct {
	ending   string
	ready    time.Duration
	receives *Exchange
}

// compute lets a rank's time pass up to its next call, which it returns. Each call site has code of its own before it.
func (g *generator) compute(rank int, function string) time.Duration {
	r, caller := &g.ranks[rank], g.random.IntN(3)
	length := time.Duration(1 + g.random.Int64N(int64(30*time.Millisecond)))
	if r.now, r.site = r.now+length, fmt.Sprintf("main>step%d>%s", caller, function); length > 10*time.Millisecond {
		fmt.Fprintf(&g.text, "%d sample %v main>work%d cpu=%v\n", rank, r.now, caller, length)
	}
	return r.now
}

// finish writes the call that compute began, which ends after a moment.
func (g *generator) finish(rank int, after time.Duration, operations string) (end time.Duration) {
	r := &g.ranks[rank]
	end = max(r.now, after) + time.Duration(1+g.random.Int64N(int64(time.Millisecond)))
	fmt.Fprintf(&g.text, "%d call %v %v %s %s\n", rank, r.now, end, r.site, operations)
	r.now = end
	return end
}

func (g *generator) call(rank int, function string, after time.Duration, operations string) (start, end time.Duration) {
	start = g.compute(rank, function)
	return start, g.finish(rank, after, operations)
}

func (g *generator) request() string {
	g.requests++
	return fmt.Sprintf(" request=r%d", g.requests)
}

func (g *generator) activate(rank int, request activeRequest) {
	g.ranks[rank].active = append(g.ranks[rank].active, request)
}

func (g *generator) message(from, to int) {
	m := &Exchange{From: from, To: to, Bytes: int64(len(g.exchanges) + 1)}
	g.exchanges = append(g.exchanges, m)
	tag, sendRequest := g.random.IntN(2), ""
	send := fmt.Sprintf("send peer=%d tag=%d bytes=%d", to, tag, m.Bytes)
	if g.random.IntN(2) == 0 {
		sendRequest = g.request()
		m.Sent, _ = g.call(from, "MPI_Isend", 0, send+sendRequest)
	} else if m.Sent = g.compute(from, "MPI_Send"); from == to || g.random.IntN(2) == 0 {
		g.finish(from, 0, send)
	} else {
		defer func() { g.finish(from, g.ranks[to].now, send) }() // It is held until the receiver comes.
	}
	envelope := fmt.Sprintf(" peer=%d tag=%d", from, tag)
	receive, request := fmt.Sprintf("receive%s bytes=%d", envelope, m.Bytes), g.request()
	switch g.random.IntN(6) {
	case 0:
		g.call(to, "MPI_Probe", m.Sent, "probe"+envelope)
		fallthrough
	case 1:
		_, m.Received = g.call(to, "MPI_Recv", m.Sent, receive)
	case 2:
		g.call(to, "MPI_Mprobe", m.Sent, "match"+envelope+request)
		g.activate(to, activeRequest{receive + request, m.Sent, m})
	case 3:
		envelope = " peer=any tag=any"
		fallthrough
	default:
		g.call(to, "MPI_Irecv", 0, "post"+envelope+request)
		g.activate(to, activeRequest{receive + request, m.Sent, m})
	}
	if sendRequest != "" {
		g.activate(from, activeRequest{ending: "done" + sendRequest, ready: g.ranks[to].now * time.Duration(g.random.IntN(2))})
	}
}

func (g *generator) cancel(rank int) {
	function, operation, request := "MPI_Isend", "send bytes=1000000", g.request()
	if g.random.IntN(2) == 0 {
		function, operation = "MPI_Irecv", "post"
	}
	g.call(rank, function, 0, fmt.Sprintf("%s peer=%d%s", operation, g.random.IntN(g.Ranks), request))
	g.activate(rank, activeRequest{ending: "cancelled" + request})
}

// complete ends some of a rank's requests, or all. The oldest tends to stay, so that some live long.
func (g *generator) complete(rank int, all bool) {
	r := &g.ranks[rank]
	var ended, rest []activeRequest
	var endings []string
	var ready time.Duration
	for i, request := range r.active {
		if !all && (g.random.IntN(3) == 0 || i == 0 && g.random.IntN(20) != 0) {
			rest = append(rest, request)
		} else {
			ended, endings, ready = append(ended, request), append(endings, request.ending), max(ready, request.ready)
		}
	}
	r.active = rest
	if start := g.compute(rank, "MPI_Waitall"); g.Polls && ready > start+4 && g.random.IntN(2) == 0 {
		r.now = start + (ready-start)*time.Duration(2+g.random.IntN(4))/4
		fmt.Fprintf(&g.text, "%d polls %v %v main>MPI_Testall count=9 busy=%v\n", rank, start, r.now, (r.now-start)/time.Duration(1+g.random.IntN(16)))
	}
	end := g.finish(rank, ready, strings.Join(endings, " "))
	for _, request := range ended {
		if request.receives != nil {
			request.receives.Received = end
		}
	}
}

func (g *generator) collective() {
	comm, members := "world", g.random.Perm(g.Ranks)
	if g.random.IntN(3) == 0 {
		comm, members = "pair", []int{0, 1}
	}
	pattern := [...]string{"all-to-all", "all-to-all", "root-to-all", "all-to-root", "prefix"}[g.random.IntN(5)]
	operation := fmt.Sprintf("collective comm=%s pattern=%s", comm, pattern)
	if strings.Contains(pattern, "root") {
		operation += fmt.Sprintf(" root=%d", members[0])
	}
	var last time.Duration
	for _, rank := range members {
		last = max(last, g.compute(rank, "MPI_Allreduce"))
	}
	blocking := g.random.IntN(3) != 0
	for _, rank := range members {
		if request := g.request(); blocking {
			g.finish(rank, last, operation)
		} else {
			g.finish(rank, 0, operation+request)
			g.activate(rank, activeRequest{ending: "done" + request, ready: last})
		}
	}
}
