module grid
  use mpi
contains
  subroutine meet(comm, error)
    integer :: comm, error
    call MPI_Barrier(comm, error)
  end subroutine
end module

subroutine step(comm, error)
  use grid
  integer :: comm, error
  call meet(comm, error)
end subroutine

program procedures
  use mpi
  integer :: comm, error
  call MPI_Init(error)
  comm = MPI_COMM_WORLD
  call step(comm, error)
  call MPI_Finalize(error)
end program
