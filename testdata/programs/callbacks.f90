! One rank. An attribute's destructor sends a message to itself, and ends with a barrier.
subroutine on_delete(comm, key, value, state, error)
  use mpi
  implicit none
  integer :: comm, key, error, token(1)
  integer(kind=MPI_ADDRESS_KIND) :: value, state
  token = 0
  call MPI_Sendrecv_replace(token, 1, MPI_INTEGER, 0, 0, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  call MPI_Barrier(MPI_COMM_WORLD, error)
end subroutine

program callbacks
  use mpi
  implicit none
  external on_delete
  integer :: comm, key, error
  call MPI_Init(error)
  call MPI_Comm_dup(MPI_COMM_WORLD, comm, error)
  call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, key, 0_MPI_ADDRESS_KIND, error)
  call MPI_Comm_set_attr(comm, key, 0_MPI_ADDRESS_KIND, error)
  call MPI_Comm_free(comm, error)
  call MPI_Finalize(error)
end program
