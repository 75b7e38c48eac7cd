! Two ranks pass an epoch on a named window, and write a file together.
program windows
  use mpi
  implicit none
  integer :: rank, error, window, world, other, file, copy
  integer :: cells(2) = 0, own(1)
  character(len=400) :: path
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  own = rank
  call MPI_Comm_dup(MPI_COMM_WORLD, copy, error)
  call MPI_Comm_set_name(copy, 'copy  ', error)
  call MPI_Comm_group(copy, world, error)
  call MPI_Group_excl(world, 1, own, other, error)
  call MPI_Win_create(cells, 8_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, copy, window, error)
  call MPI_Win_set_name(window, 'halo', error)
  call MPI_Win_post(other, 0, window, error)
  call MPI_Win_start(other, 0, window, error)
  call MPI_Put(own, 1, MPI_INTEGER, 1 - rank, 0_MPI_ADDRESS_KIND, 1, MPI_INTEGER, window, error)
  call MPI_Win_complete(window, error)
  call MPI_Win_wait(window, error)
  call MPI_Win_free(window, error)
  call get_command_argument(1, path)
  call MPI_File_open(copy, path, MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, file, error)
  call MPI_File_write_ordered(file, cells, 2, MPI_INTEGER, MPI_STATUS_IGNORE, error)
  call MPI_File_close(file, error)
  call MPI_Finalize(error)
end program
