! Three OpenMP threads take turns to burn 0.1 s and send themselves 8 bytes. Link with parts_for_fortran.c.
subroutine share()
  use mpi_f08
  implicit none
  double precision, volatile :: value
  real :: began, now
  integer :: i
  value = 0
  call cpu_time(began)
  now = began
  do while (now < began + 0.1)
    do i = 1, 200000
      value = value + 1
    end do
    call cpu_time(now)
  end do
  call end_share()
  call MPI_Sendrecv_replace(value, 1, MPI_DOUBLE_PRECISION, 0, 0, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE)
end subroutine

program openmp
  use mpi_f08
  implicit none
  integer :: provided
  call MPI_Init_thread(MPI_THREAD_SERIALIZED, provided)
  !$omp parallel num_threads(3)
  !$omp critical
  call begin_share()
  call share()
  !$omp end critical
  !$omp end parallel
  call MPI_Finalize()
end program
