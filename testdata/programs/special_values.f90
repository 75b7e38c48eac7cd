! Two ranks. MPI_IN_PLACE and ignored statuses, through the binding that -DHEADER, -DMODULE or -DF08 names.
subroutine special(rank)
#if defined(F08)
  use mpi_f08
#elif defined(MODULE)
  use mpi
#endif
  implicit none
#if defined(HEADER)
  include 'mpif.h'
#endif
#if defined(F08)
  type(MPI_Request) :: requests(2)
#else
  integer :: requests(2)
#endif
  integer, intent(in) :: rank
  integer, volatile :: incoming(8), outgoing(3), both(2)
  integer :: peer, error
  peer = 1 - rank
  outgoing = rank + 10
  call MPI_Irecv(incoming, 8, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, requests(1), error)
  call MPI_Isend(outgoing, 3, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, requests(2), error)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  if (incoming(3) /= peer + 10) error stop "wrong message from MPI_Waitall"

  call MPI_Isend(outgoing, 2, MPI_INTEGER, peer, 1, MPI_COMM_WORLD, requests(1), error)
  call MPI_Recv(both, 2, MPI_INTEGER, peer, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  call MPI_Wait(requests(1), MPI_STATUS_IGNORE, error)
  if (both(2) /= peer + 10) error stop "wrong message from MPI_Recv"

  both = rank + 1
  call MPI_Allreduce(MPI_IN_PLACE, both, 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  if (any(both /= 3)) error stop "wrong sum"
  both(rank + 1) = rank + 20
  call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, both, 1, MPI_INTEGER, MPI_COMM_WORLD, error)
  if (any(both /= [20, 21])) error stop "wrong gathering"
end subroutine

program special_values
#if defined(F08)
  use mpi_f08
#elif defined(MODULE)
  use mpi
#endif
  implicit none
#if defined(HEADER)
  include 'mpif.h'
#endif
  integer :: rank, error
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call special(rank)
  call MPI_Finalize(error)
end program
