"""What ring.c of format 1 does."""
from array import array
from time import process_time

from mpi4py import MPI


def compute() -> None:
    end = process_time() + 0.05
    while process_time() < end:
        pass


def main(world: MPI.Comm) -> None:
    out, into = array("d", [0] * 100), array("d", [0] * 100)
    for step in range(3):
        world.Sendrecv(out, (world.rank + 1) % world.size, step, into, (world.rank - 1) % world.size, step)
    compute()
    world.Allreduce(out[:1], into[:1])


main(MPI.COMM_WORLD)
