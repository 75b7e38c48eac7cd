module grid
contains
  subroutine solve(x)
    call inner
    !$omp parallel
    x = x + 1
    !$omp end parallel
  contains
    subroutine inner
      x = x * 2
    end subroutine
  end subroutine
end module
subroutine relax(x)
  x = 3
end subroutine
program heat
  use grid
  call relax(y)
  call solve(y)
end program
