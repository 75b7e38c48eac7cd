"""Two ranks. mpi4py loads the MPI library late, and privately."""
from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
peer = 1 - world.rank
inboxes = [array("d", [0] * 10) for _ in range(3)]
receives = [world.Irecv(inbox, peer) for inbox in inboxes]
for length in (1, 2, 3):
    world.Send(array("d", [world.rank + 1] * length), peer)
MPI.Request.Waitall(receives)
assert [sum(inbox) for inbox in inboxes] == [(peer + 1) * length for length in (1, 2, 3)]
