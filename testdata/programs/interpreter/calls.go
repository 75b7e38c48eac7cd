package main

import (
	"fmt"
	"slices"

	"github.com/waitall/waitall/mpi"
)

const wildcard, nobody = -1, -2

var (
	sends = map[string]func(*mpi.Comm, []byte, int, int) error{
		"Send": mpi.Send[byte], "Ssend": mpi.Ssend[byte], "Bsend": mpi.Bsend[byte],
	}
	sendRequests = map[string]func(*mpi.Comm, []byte, int, int) *mpi.Request{
		"Isend": mpi.Isend[byte], "Issend": mpi.Issend[byte], "Ibsend": mpi.Ibsend[byte],
		"Send_init": mpi.SendInit[byte], "Ssend_init": mpi.SsendInit[byte], "Bsend_init": mpi.BsendInit[byte],
	}
)

func peer(number int) int {
	switch number {
	case wildcard:
		return mpi.AnySource
	case nobody:
		return mpi.ProcNull
	}
	return number
}

// pointToPoint makes the step's call, or passes it on to the next family of calls.
func (p *process) pointToPoint(comm *mpi.Comm) (err error) {
	out, in := make([]byte, p.bytes), make([]byte, p.room)
	to, from, tag := peer(p.to), peer(p.from), p.tag
	if tag == wildcard {
		tag = mpi.AnyTag
	}
	switch p.call {
	case "Send", "Ssend", "Bsend":
		err = sends[p.call](comm, out, to, p.sendTag)
	case "Isend", "Issend", "Ibsend", "Send_init", "Ssend_init", "Bsend_init":
		p.requests[p.slot] = sendRequests[p.call](comm, out, to, p.sendTag)
	case "Sendrecv":
		_, err = mpi.Sendrecv(comm, out, to, p.sendTag, in, from, tag)
	case "Sendrecv_replace":
		_, err = mpi.SendrecvReplace(comm, out, to, p.sendTag, from, tag)
	case "Recv":
		_, err = mpi.Recv(comm, in, from, tag)
	case "Irecv":
		p.requests[p.slot] = mpi.Irecv(comm, in, from, tag)
	case "Recv_init":
		p.requests[p.slot] = mpi.RecvInit(comm, in, from, tag)
	case "Probe":
		_, err = mpi.Probe(comm, from, tag)
	case "Mprobe":
		p.message, _, err = mpi.Mprobe(comm, from, tag)
	case "Iprobe":
		for found := false; !found && err == nil; {
			found, _, err = mpi.Iprobe(comm, from, tag)
		}
	case "Improbe":
		for found := false; !found && err == nil; {
			found, p.message, _, err = mpi.Improbe(comm, from, tag)
		}
	case "Mrecv":
		_, err = mpi.Mrecv(p.message, in)
	case "Imrecv":
		p.requests[p.slot] = mpi.Imrecv(p.message, in)
	case "Start":
		err = mpi.Start(p.requests[p.slot])
	case "Startall":
		err = mpi.Startall(p.requests[p.slot : p.slot+p.slots]...)
	case "Cancel":
		err = mpi.Cancel(p.requests[p.slot])
	case "Request_free":
		err = mpi.Free(p.requests[p.slot])
	case "Wait", "Waitall", "Waitany", "Waitsome", "Test", "Testall", "Testany":
		for done := false; !done && err == nil; {
			done, err = complete(p.call, p.requests[p.slot:p.slot+p.slots])
		}
	case "Testsome":
		err = p.testSome()
	default:
		err = p.collective(comm, out)
	}
	return err
}

// complete makes one call, and reports whether it showed that no request is left.
func complete(call string, requests []*mpi.Request) (bool, error) {
	switch call {
	case "Wait":
		_, err := mpi.Wait(requests[0])
		return true, err
	case "Waitall":
		_, err := mpi.Waitall(requests...)
		return true, err
	case "Waitany":
		index, _, err := mpi.Waitany(requests...)
		return index == mpi.Undefined, err
	case "Waitsome":
		indices, _, err := mpi.Waitsome(requests...)
		return len(indices) == 0, err
	case "Test":
		done, _, err := mpi.Test(requests[0])
		return done, err
	case "Testall":
		done, _, err := mpi.Testall(requests...)
		return done, err
	}
	done, index, _, err := mpi.Testany(requests...)
	return done && index == mpi.Undefined, err
}

// testSome polls until none of the step's requests is active.
func (p *process) testSome() error {
	active := p.active[p.slot : p.slot+p.slots]
	for {
		_, indices, _, err := mpi.Testsome(p.requests[p.slot : p.slot+p.slots]...)
		for _, i := range indices {
			active[i] = false
		}
		if err != nil || !slices.Contains(active, true) {
			return err
		}
	}
}

// trackActive notes which requests the step has started or ended.
func (p *process) trackActive() {
	switch p.call {
	case "Isend", "Issend", "Ibsend", "Irecv", "Imrecv", "Ibarrier", "Ibcast", "Iallreduce", "Start", "Startall":
		for i := range max(p.slots, 1) {
			p.active[p.slot+i] = true
		}
	case "Request_free", "Wait", "Waitall", "Waitany", "Waitsome", "Test", "Testall", "Testany":
		clear(p.active[p.slot : p.slot+max(p.slots, 1)])
	}
}

func (p *process) collective(comm *mpi.Comm, data []byte) (err error) {
	result, blocks := make([]byte, len(data)), make([]byte, len(data)*comm.Size())
	switch p.call {
	case "Barrier":
		err = mpi.Barrier(comm)
	case "Ibarrier":
		p.requests[p.slot] = mpi.Ibarrier(comm)
	case "Bcast":
		err = mpi.Bcast(comm, data, p.to)
	case "Ibcast":
		p.requests[p.slot] = mpi.Ibcast(comm, data, p.to)
	case "Reduce":
		err = mpi.Reduce(comm, data, result, mpi.Max, p.to)
	case "Allreduce":
		err = mpi.Allreduce(comm, data, result, mpi.Max)
	case "Iallreduce":
		p.requests[p.slot] = mpi.Iallreduce(comm, data, result, mpi.Max)
	case "Scan":
		err = mpi.Scan(comm, data, result, mpi.Max)
	case "Allgather":
		err = mpi.Allgather(comm, data, blocks)
	case "Alltoall":
		err = mpi.Alltoall(comm, make([]byte, len(blocks)), blocks)
	case "Comm_dup":
		p.comms[p.slot], err = comm.Dup()
	case "Comm_split":
		p.comms[p.slot], err = comm.Split(p.to, p.sendTag)
	case "Comm_free":
		err = comm.Free()
	default:
		err = fmt.Errorf("no call is named %s", p.call)
	}
	return err
}
