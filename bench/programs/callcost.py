"""Times the calls of callcost.c through mpi4py, three Python frames deep. Prints the CPU time for each call."""
import time
from array import array

from mpi4py import MPI

MESSAGES = 4
ITERATIONS = 100_000


def swap(comm: MPI.Comm, inbox: list[array], outbox: list[array]) -> None:
    requests = []
    for tag in range(MESSAGES):
        requests.append(comm.Irecv(inbox[tag], 0, tag))
    for tag in range(MESSAGES):
        requests.append(comm.Isend(outbox[tag], 0, tag))
    MPI.Request.Waitall(requests)


def main() -> None:
    inbox, outbox = ([array("d", [0]) for _ in range(MESSAGES)] for _ in range(2))
    start = time.process_time_ns()
    for _ in range(ITERATIONS):
        swap(MPI.COMM_SELF, inbox, outbox)
    print("cpu_ns_per_call", (time.process_time_ns() - start) / ITERATIONS / (2 * MESSAGES + 1))


main()
