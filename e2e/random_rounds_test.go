package e2e

// A transfer is the two ends of a message, with no call chosen yet. Either may have no peer.
type transfer struct {
	sender, receiver int
	send, receive    step
}

// newTransfer has a tag of its own and at most one wildcard. So its receive can take no other
// message, provided that receives are posted in the order of their sends.
func (g *generator) newTransfer() transfer {
	t := transfer{sender: g.member(), receiver: g.member()}
	t.send = step{to: t.receiver, sendTag: g.newTag(), bytes: g.size()}
	t.receive = step{from: t.sender, tag: t.send.sendTag, room: t.send.bytes + g.IntN(2)*g.IntN(100)}
	switch g.IntN(8) {
	case 0:
		t.send.to, t.receive.from = nobody, nobody
	case 1, 2:
		t.receive.from = wildcard
	case 3, 4:
		t.receive.tag = wildcard
	}
	return t
}

// exchange posts every receive first, so that sends of any mode can follow.
func (g *generator) exchange() {
	transfers := make([]transfer, 1+g.IntN(3*len(g.group)))
	for i := range transfers {
		t := g.newTransfer()
		t.receive.call = "Irecv"
		g.request(t.receiver, t.receive)
		transfers[i] = t
	}
	if g.IntN(2) == 0 {
		member := g.member()
		slot := g.request(member, step{call: "Irecv", from: g.sometimes(wildcard, g.member()), tag: g.newTag(), room: 8})
		g.add(member, step{call: "Cancel", slot: slot})
	}
	for _, t := range transfers {
		if g.IntN(2) == 0 {
			t.send.call = g.oneOf("Send", "Ssend", "Bsend")
			g.add(t.sender, t.send)
			continue
		}
		t.send.call = g.oneOf("Isend", "Issend", "Ibsend")
		if slot := g.request(t.sender, t.send); g.IntN(5) == 0 {
			g.add(t.sender, step{call: "Request_free", slot: slot})
		}
	}
	g.completeAll()
}

// persistent makes requests, starts them up to three times, and frees them.
func (g *generator) persistent() {
	for range 1 + g.IntN(2*len(g.group)) {
		t := g.newTransfer()
		t.send.call, t.receive.call = g.oneOf("Send_init", "Ssend_init", "Bsend_init"), "Recv_init"
		t.receive.tag = t.send.sendTag // MPI_Startall promises no order
		g.nullPersistent = g.nullPersistent || t.send.to == nobody
		g.request(t.sender, t.send)
		g.request(t.receiver, t.receive)
	}
	for range g.IntN(4) {
		for member, made := range g.slots {
			singly := g.IntN(made + 1)
			for slot := range singly {
				g.add(member, step{call: "Start", slot: slot, slots: 1})
			}
			if singly < made {
				g.add(member, step{call: "Startall", slot: singly, slots: made - singly})
			}
		}
		g.completeAll()
	}
	for member, made := range g.slots {
		for slot := range made {
			g.add(member, step{call: "Request_free", slot: slot})
		}
	}
}

// probed sends one message, which is probed for before it is received.
func (g *generator) probed() {
	t := g.newTransfer()
	t.send.call = g.oneOf("Isend", "Issend", "Ibsend")
	g.request(t.sender, t.send)
	t.receive.call = g.oneOf("Probe", "Iprobe", "Mprobe", "Improbe")
	g.add(t.receiver, t.receive)
	if t.receive.call == "Probe" || t.receive.call == "Iprobe" {
		t.receive.call = "Recv"
	} else {
		t.receive.call = g.oneOf("Mrecv", "Imrecv")
	}
	if t.receive.call == "Imrecv" {
		g.request(t.receiver, t.receive)
	} else {
		g.add(t.receiver, t.receive)
	}
	g.completeAll()
}

// shift moves data along a ring, or a line with open ends.
func (g *generator) shift() {
	size, by, open, tag, bytes := len(g.group), 1+g.IntN(2), g.IntN(2) == 0, g.newTag(), g.size()
	peer := func(position int) int {
		if open && (position < 0 || position >= size) {
			return nobody
		}
		return (position + 2*size) % size
	}
	for member := range g.group {
		g.add(member, step{
			call: g.oneOf("Sendrecv", "Sendrecv_replace"),
			to:   peer(member + by), sendTag: tag, bytes: bytes,
			from: peer(member - by), tag: g.sometimes(wildcard, tag), room: bytes + g.IntN(100),
		})
	}
}

// fanIn is a true race. Its receives share a stack, so no count depends on who wins.
func (g *generator) fanIn() {
	root, tag, stack := g.member(), g.newTag(), g.stack()
	for member := range g.group {
		if member != root {
			g.add(member, step{call: g.oneOf("Send", "Ssend", "Bsend"), to: root, sendTag: tag, bytes: g.size()})
			g.add(root, step{call: "Recv", stack: stack, from: wildcard, tag: tag, room: 100000})
		}
	}
}

func (g *generator) collective() {
	s := step{to: g.member(), bytes: 1 + g.IntN(2000)}
	if g.IntN(3) > 0 {
		s.call = g.oneOf("Barrier", "Bcast", "Reduce", "Allreduce", "Allgather", "Alltoall", "Scan")
		g.everyone(s)
		return
	}
	s.call = g.oneOf("Ibarrier", "Ibcast", "Iallreduce")
	for member := range g.group {
		g.request(member, s)
	}
	g.completeAll()
}
