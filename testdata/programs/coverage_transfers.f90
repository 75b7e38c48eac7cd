! A window and a file through the Fortran bindings. The argument names a file to make.
program transfers
  use mpi
  implicit none
  integer :: rank, win, file, error, values(10), exposed(10)
  character(len=4096) :: path

  values = 1
  call get_command_argument(1, path)
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Win_create(exposed, 40_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, win, error)
  call MPI_Win_fence(0, win, error)
  call MPI_Put(values, 6, MPI_INTEGER, 1 - rank, 0_MPI_ADDRESS_KIND, 6, MPI_INTEGER, win, error)
  call MPI_Win_fence(0, win, error)
  call MPI_Win_free(win, error)
  call MPI_File_open(MPI_COMM_WORLD, trim(path), MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, file, error)
  call MPI_File_write_at_all(file, int(40 * rank, MPI_OFFSET_KIND), values, 10, MPI_INTEGER, MPI_STATUS_IGNORE, error)
  call MPI_File_close(file, error)
  call MPI_Finalize(error)
end program
