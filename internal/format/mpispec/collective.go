package mpispec

import (
	"fmt"
	"strings"
)

// Shares are C expressions for the bytes that a rank contributes to a collective, or gets from a
// root. They touch only the arguments that MPI gives a meaning on that rank.
const (
	whole        = "bytes_of(count, type)"
	sent         = "bytes_of(sendcount, sendtype)"
	received     = "bytes_of(recvcount, recvtype)"
	sendInPlace  = "sendbuf == MPI_IN_PLACE ? "
	recvInPlace  = "recvbuf == MPI_IN_PLACE ? "
	ownBlock     = sendInPlace + received + " : " + sent
	ownVaryBlock = sendInPlace + "bytes_of(recvcounts[thread->comm->rank], recvtype) : " + sent
	peers        = "peer_count(thread->comm)"
)

const (
	blocks       = "sendbuf sendcount sendtype recvbuf recvcount recvtype"
	gatherBlocks = "sendbuf sendcount sendtype recvbuf recvcounts rdispls recvtype"
	varyBlocks   = "sendbuf sendcounts sdispls sendtype recvbuf recvcounts rdispls recvtype"
	reduction    = "sendbuf recvbuf count type op"
)

// collectiveTable has the blocking form of each collective, less its communicator.
var collectiveTable = []struct{ name, parameters, pattern, share string }{
	{"Barrier", "", "ALL_TO_ALL", "0"},
	{"Bcast", "buf count type root", "ROOT_TO_ALL", whole},
	{"Gather", blocks + " root", "ALL_TO_ROOT", ownBlock},
	{"Gatherv", gatherBlocks + " root", "ALL_TO_ROOT", ownVaryBlock},
	{"Scatter", blocks + " root", "ROOT_TO_ALL", recvInPlace + sent + " : " + received},
	{"Scatterv", "sendbuf sendcounts sdispls sendtype recvbuf recvcount recvtype root", "ROOT_TO_ALL",
		recvInPlace + "bytes_of(sendcounts[thread->comm->rank], sendtype) : " + received},
	{"Allgather", blocks, "ALL_TO_ALL", ownBlock},
	{"Allgatherv", gatherBlocks, "ALL_TO_ALL", ownVaryBlock},
	{"Alltoall", blocks, "ALL_TO_ALL", "(uint64_t)" + peers + " * (" + ownBlock + ")"},
	{"Alltoallv", varyBlocks, "ALL_TO_ALL",
		sendInPlace + "SUM_BYTES(" + peers + ", recvcounts, recvtype) : SUM_BYTES(" + peers + ", sendcounts, sendtype)"},
	{"Alltoallw", "sendbuf sendcounts sdispls sendtypes recvbuf recvcounts rdispls recvtypes", "ALL_TO_ALL",
		sendInPlace + "SUM_TYPED_BYTES(" + peers + ", recvcounts, recvtypes) : SUM_TYPED_BYTES(" + peers + ", sendcounts, sendtypes)"},
	{"Reduce", reduction + " root", "ALL_TO_ROOT", whole},
	{"Allreduce", reduction, "ALL_TO_ALL", whole},
	{"Reduce_scatter", "sendbuf recvbuf recvcounts type op", "ALL_TO_ALL", "SUM_BYTES(thread->comm->size, recvcounts, type)"},
	{"Reduce_scatter_block", reduction, "ALL_TO_ALL", "(uint64_t)thread->comm->size * " + whole},
	{"Scan", reduction, "PREFIX", whole},
	{"Exscan", reduction, "PREFIX", whole},
	{"Neighbor_allgather", blocks, "NEIGHBOURS", "destination_count(thread->comm) ? " + sent + " : 0"},
	{"Neighbor_allgatherv", gatherBlocks, "NEIGHBOURS", "destination_count(thread->comm) ? " + sent + " : 0"},
	{"Neighbor_alltoall", blocks, "NEIGHBOURS", "bytes_of((MPI_Count)destination_count(thread->comm) * sendcount, sendtype)"},
	{"Neighbor_alltoallv", varyBlocks, "NEIGHBOURS", "SUM_NEIGHBOUR_BYTES(thread->comm, sendcounts, sendtype)"},
	{"Neighbor_alltoallw", "sendbuf sendcounts soffsets sendtypes recvbuf recvcounts roffsets recvtypes", "NEIGHBOURS",
		"SUM_TYPED_NEIGHBOUR_BYTES(thread->comm, sendcounts, sendtypes)"},
}

// payloads has all that a root gives, for the collectives in which it alone sends. In the others a rank gives its share.
var payloads = map[string]string{
	"Bcast":    whole,
	"Scatter":  "(uint64_t)" + peers + " * " + sent,
	"Scatterv": "SUM_BYTES(" + peers + ", sendcounts, sendtype)",
}

// collectives gives each collective its blocking, non-blocking and persistent form.
func collectives() []Function {
	var functions []Function
	for _, c := range collectiveTable {
		root := "NO_ROOT"
		if strings.HasSuffix(c.parameters, " root") {
			root = "root"
		}
		form := func(name, more, manner, request string) Function {
			f := Function{Name: name, Parameters: c.parameters + " comm" + more, Accepted: fmt.Sprintf(
				"uint64_t bytes = call_comm(thread, comm) && has_share(thread->comm, %s) ? (%s) : 0;\n"+
					"note_collective(thread, %s, WIRE_PATTERN_%s, %[1]s, bytes, %[5]s);",
				root, c.share, manner, c.pattern, request)}
			if payload := payloads[c.name]; payload != "" {
				f.Accepted += fmt.Sprintf("\nif (is_root(thread->comm, root)) note_payload(thread, %s, %s, %s);", manner, payload, request)
			}
			return f
		}
		blocking, started := form(c.name, "", "BLOCKING", "NULL"), form(immediate(c.name), " request", "IMMEDIATE", "request")
		started.Before += "inner_announce(INNER_IMMEDIATE);"
		if c.name == "Barrier" {
			blocking.Before += "inner_announce(INNER_BARRIER);"
		}
		functions = append(functions, blocking, started,
			form(c.name+"_init", " info request", "PERSISTENT", "request"))
	}
	functions = in(Collective, withLarge(functions...)...)
	// Open MPI 4 has the persistent forms as an extension.
	for _, f := range functions {
		if strings.HasSuffix(f.Name, "_init") {
			f.Name = "MPIX_" + strings.TrimPrefix(f.Name, "MPI_")
			functions = append(functions, f)
		}
	}
	return functions
}
