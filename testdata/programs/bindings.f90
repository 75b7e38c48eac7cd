! Two ranks. The same exchange through `use mpi_f08` and `use mpi`, with Fortran's special values.
module modern
  use mpi_f08
  implicit none
contains
  subroutine swap(peer)
    integer, intent(in) :: peer
    integer, asynchronous :: incoming(8), outgoing(3)
    type(MPI_Request) :: requests(2)
    outgoing = peer
    call MPI_Irecv(incoming, 8, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, requests(1))
    call MPI_Isend(outgoing, 3, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, requests(2))
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
    if (incoming(3) /= 1 - peer) error stop "wrong message"
  end subroutine
end module

subroutine classic(peer)
  use mpi
  implicit none
  integer, intent(in) :: peer
  integer :: incoming(8), outgoing(5), requests(2), total(1), error
  outgoing = peer
  call MPI_Irecv(incoming, 8, MPI_INTEGER, peer, 1, MPI_COMM_WORLD, requests(1), error)
  call MPI_Isend(outgoing, 5, MPI_INTEGER, peer, 1, MPI_COMM_WORLD, requests(2), error)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  total = peer + 1
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  if (total(1) /= 3) error stop "wrong sum"
end subroutine

program bindings
  use modern
  implicit none
  integer :: rank
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call swap(1 - rank)
  call classic(1 - rank)
  call MPI_Finalize()
end program
