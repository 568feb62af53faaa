! Private and reduced variables that OpenMP shares, and that flang has described before the region.
! RUN: %{check} accord-fortran -fopenmp %s
#include "Inputs/expect.fh"
module inside
  implicit none
  integer, parameter :: n = 100
  type record
    integer :: first, pair(2)
  end type
contains
  subroutine touch(v)
    integer :: v(:)
    v = 0
  end subroutine

  subroutine in_region(shaped, m, sized)
    integer :: shaped(:), m, sized(m), automatic(m), fixed(3), out(n), i
    type(record) :: whole
    call touch(shaped)
    call touch(sized)
    call touch(automatic)
    call touch(fixed)
    call touch(whole%pair)
    m = 1
    !$omp parallel num_threads(2)
    !$omp single
    !$acc parallel loop private(shaped, sized, automatic, fixed, whole%pair)
    do i = 1, n
      shaped = i
      sized = i
      automatic = i
      fixed = i
      whole%pair(2) = i
      out(i) = sum(shaped) + sum(sized) + sum(automatic) + sum(fixed) + whole%pair(2)
    end do
    EXPECT(all(out == [(13 * i, i = 1, n)]))
    !$acc parallel loop reduction(+:shaped, sized, automatic, fixed, whole%pair)
    do i = 1, n
      shaped = shaped + 1
      sized = sized + 1
      automatic = automatic + 1
      fixed = fixed + 1
      whole%pair = whole%pair + 1
    end do
    !$omp task shared(fixed, whole)
    !$acc parallel loop reduction(+:fixed, whole%pair)
    do i = 1, n
      fixed = fixed + 1
      whole%pair = whole%pair + 1
    end do
    !$omp end task
    !$omp end single
    !$omp end parallel
    EXPECT(all([shaped, sized, automatic] == 100) .and. all([fixed, whole%pair] == 200))
  end subroutine

  subroutine with_optionals(shaped, sized)
    integer, optional :: shaped(:), sized(-2:0)
    integer :: out(n), i
    !$omp parallel num_threads(2)
    !$omp single
    !$acc parallel loop private(shaped, sized)
    do i = 1, n
      out(i) = 0
      if (present(shaped)) then
        shaped = i
        sized = i
        out(i) = sum(shaped) + sum(sized) + sized(-1)
      end if
    end do
    !$omp end single
    !$omp end parallel
    EXPECT(out(2) == merge(14, 0, present(shaped)))
  end subroutine
end module

program private_inside_openmp
  use inside
  implicit none
  integer :: table(50, 3), sized(3), m = 3
  call in_region(table(2, :), m, sized)
  call with_optionals(table(2, :), sized)
  call with_optionals()
  EXPECT(all(table(2, :) == 100) .and. all(sized == 100))
  print '(a)', 'ok'
end program
