package e2e

import (
	"slices"
	"strings"
)

// A model counts what a program does by the counting rules alone. It has no clocks and no protocols.
type model struct {
	prefix   string                 // of the interpreter's function names
	places   map[[2]int]place       // by communicator and world rank
	requests map[[2]int]*modelEntry // by world rank and slot
	sent     map[place][]envelope   // by destination, oldest first
	posted   []*posting
	counts   table
	polling  map[string]bool // functions whose number of calls varies
}

// A place is a rank within one group of a communicator.
type place struct{ comm, colour, rank int }

type envelope struct{ from, tag, bytes int }

// A posting is a receive and the step that completed it.
type posting struct{ receive, completion step }

// A modelEntry is a request.
type modelEntry struct {
	made    step
	active  bool
	posting *posting // nil unless it will receive a message
}

// predict returns the function list of a program.
func predict(steps []step, prefix string) table {
	m := &model{
		prefix: prefix, places: placesIn(steps), requests: map[[2]int]*modelEntry{},
		sent: map[place][]envelope{}, counts: table{}, polling: map[string]bool{total: true},
	}
	for _, s := range steps {
		m.run(s)
	}
	for _, p := range m.posted {
		if p.completion.call != "" {
			m.match(p)
		}
	}
	for name := range m.polling {
		for _, column := range []string{"e.mpicalls", "i.mpicalls", "e.mpiother", "i.mpiother"} {
			delete(m.counts[name], column)
		}
	}
	return m.counts
}

// placesIn ranks the members of each split by their keys. Other communicators are like the world.
func placesIn(steps []step) map[[2]int]place {
	places := map[[2]int]place{}
	for _, s := range steps {
		places[[2]int{0, s.rank}] = place{rank: s.rank}
		switch s.call {
		case "Comm_dup":
			places[[2]int{s.slot, s.rank}] = place{comm: s.slot, rank: s.rank}
		case "Comm_split":
			at := place{comm: s.slot, colour: s.to}
			for _, other := range steps {
				if other.call == s.call && other.slot == s.slot && other.to == s.to && other.sendTag < s.sendTag {
					at.rank++
				}
			}
			places[[2]int{s.slot, s.rank}] = at
		}
	}
	return places
}

func (m *model) run(s step) {
	slot := [2]int{s.rank, s.slot}
	calls, busy := 1, 0 // busy counts the calls that move a message
	switch s.call {
	case "Send", "Ssend", "Bsend":
		busy = m.send(s, s)
	case "Isend", "Issend", "Ibsend":
		busy = m.send(s, s)
		m.requests[slot] = &modelEntry{active: true}
	case "Recv", "Mrecv":
		busy = m.post(s).complete(s)
	case "Sendrecv", "Sendrecv_replace":
		busy = max(m.send(s, s), m.post(s).complete(s))
	case "Irecv", "Imrecv":
		m.requests[slot] = &modelEntry{active: true, posting: m.post(s)}
	case "Ibarrier", "Ibcast", "Iallreduce":
		m.requests[slot] = &modelEntry{active: true}
	case "Send_init", "Ssend_init", "Bsend_init", "Recv_init":
		m.requests[slot] = &modelEntry{made: s}
	case "Start", "Startall":
		busy = m.start(s)
	case "Cancel":
		m.requests[slot].posting = nil
	case "Request_free":
		m.requests[slot].active = false
	case "Waitany": // one call for each request, and a last that finds none
		calls, busy = m.retire(s)
		calls++
	case "Wait", "Waitall", "Waitsome", "Test", "Testall", "Testany", "Testsome":
		_, busy = m.retire(s)
		busy = min(busy, 1)
	}
	m.charge(s, "mpicalls", calls)
	m.charge(s, "mpiother", calls-busy)
}

// send charges a message to a step, and returns how many that was.
func (m *model) send(message, by step) int {
	if message.to == nobody {
		return 0
	}
	from := m.places[[2]int{message.comm, message.rank}]
	to := place{from.comm, from.colour, message.to}
	m.sent[to] = append(m.sent[to], envelope{from.rank, message.sendTag, message.bytes})
	m.charge(by, "mpisend", 1)
	m.charge(by, "mpibytessent", message.bytes)
	return 1
}

func (m *model) post(receive step) *posting {
	if receive.from == nobody {
		return nil
	}
	p := &posting{receive: receive}
	m.posted = append(m.posted, p)
	return p
}

// complete returns how many messages were received.
func (p *posting) complete(by step) int {
	if p == nil {
		return 0
	}
	p.completion = by
	return 1
}

// start returns 1 if any of the requests sends a message.
func (m *model) start(s step) (busy int) {
	for i := range s.slots {
		request := m.requests[[2]int{s.rank, s.slot + i}]
		request.active = true
		if request.made.call == "Recv_init" {
			request.posting = m.post(request.made)
		} else {
			busy = max(busy, m.send(request.made, s))
		}
	}
	return busy
}

func (m *model) retire(s step) (requests, received int) {
	for i := range s.slots {
		if request := m.requests[[2]int{s.rank, s.slot + i}]; request.active {
			request.active = false
			requests++
			received += request.posting.complete(s)
		}
	}
	return requests, received
}

// match gives a receive the oldest message that fits it.
func (m *model) match(p *posting) {
	r := p.receive
	at := m.places[[2]int{r.comm, r.rank}]
	oldest := slices.IndexFunc(m.sent[at], func(e envelope) bool {
		return (r.from == wildcard || r.from == e.from) && (r.tag == wildcard || r.tag == e.tag)
	})
	m.charge(p.completion, "mpireceive", 1)
	m.charge(p.completion, "mpibytesrecv", m.sent[at][oldest].bytes)
	m.sent[at] = slices.Delete(m.sent[at], oldest, oldest+1)
}

// charge adds to the MPI function's exclusive value, and once to each inclusive value on the stack.
func (m *model) charge(s step, metric string, amount int) {
	exclusive := map[string]int{total: amount, "MPI_" + s.call: amount}
	for initial, name := range frameNames {
		if strings.ContainsRune(s.stack, initial) {
			exclusive[m.prefix+name] = 0
		}
	}
	for name, own := range exclusive {
		if m.counts[name] == nil {
			m.counts[name] = values{}
			for _, counted := range []string{"mpisend", "mpireceive", "mpibytessent", "mpibytesrecv"} {
				m.counts[name]["e."+counted], m.counts[name]["i."+counted] = 0, 0
			}
		}
		m.counts[name]["e."+metric] += float64(own)
		m.counts[name]["i."+metric] += float64(amount)
		if s.polls() {
			m.polling[name] = true
		}
	}
}
