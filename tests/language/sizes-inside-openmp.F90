! What an OpenMP region or task must learn from the procedure around it.
! RUN: %{check} accord-fortran -O2 -fopenmp %s
#include "Inputs/expect.fh"
module inside
  implicit none
  integer, parameter :: n = 100
contains
  subroutine automatic_array(m)
    integer :: m, cells(m), i
    !$omp parallel num_threads(2)
    !$omp single
    !$acc parallel loop
    do i = 1, n
      cells(mod(7 * i, n) + 1) = mod(7 * i, n) + 1
    end do
    !$omp end single
    !$omp end parallel
    EXPECT(all(cells == [(i, i = 1, n)]))
  end subroutine

  subroutine in_task(shaped)
    integer, contiguous :: shaped(5:)
    integer, allocatable :: totals(:)
    integer :: i
    allocate(totals(0:8), source=0)
    shaped = 0
    !$omp task default(shared)
    !$acc parallel loop reduction(+:totals(6), shaped)
    do i = 1, n
      totals(6) = totals(6) + 1
      shaped(5 + mod(i, 2)) = shaped(5 + mod(i, 2)) + 1
    end do
    !$omp end task
    !$omp taskwait
    EXPECT(totals(6) == n .and. all(shaped == n / 2))
  end subroutine

  subroutine any_length(word)
    character(len=*) :: word
    integer :: out(n), i
    !$omp parallel num_threads(2)
    !$omp single
    !$acc parallel loop private(word)
    do i = 1, n
      word = achar(i)
      out(i) = iachar(word(1:1))
    end do
    !$omp end single
    !$omp end parallel
    EXPECT(all(out == [(i, i = 1, n)]) .and. word == 'kept')
  end subroutine

  subroutine in_common()
    integer :: before, work(-2:0), out(n), i
    common /space/ before, work
    work = 5
    !$omp parallel num_threads(2)
    !$omp single
    !$acc parallel loop private(work)
    do i = 1, n
      work = i
      out(i) = work(mod(i, 3) - 2)
    end do
    !$omp end single
    !$omp end parallel
    EXPECT(all(out == [(i, i = 1, n)]) .and. all(work == 5))
  end subroutine
end module

program main
  use inside
  integer :: pair(2), whole(4)
  character(len=4) :: word = 'kept'
  common /space/ whole
  whole = 0
  call automatic_array(n)
  call in_task(pair)
  call any_length(word)
  call in_common()
  print '(a)', 'ok'
end program
