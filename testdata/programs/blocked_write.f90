! Writes more than a pipe holds, and tells on standard error how long that took, less its CPU time.
program blocked_write
  use iso_fortran_env
  implicit none
  integer(int64) :: first, last, rate
  real :: cpu
  call system_clock(first, rate)
  call write_restart()
  call system_clock(last)
  call cpu_time(cpu)
  write (error_unit, '(a,f0.5)') 'write_restart_,', real(last - first) / real(rate) - cpu
end program

subroutine write_restart()
  implicit none
  integer :: i
  do i = 1, 400
    print '(a)', repeat('x', 1000)
  end do
end subroutine
