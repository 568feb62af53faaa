! Calls in a gang routine see each other's writes, also where only the host calls the routine.
! RUN: accord-fortran -acc -O2 %s -o %t && %t | grep -x ok
#include "Inputs/expect.fh"
program repeated_calls_in_routine
  implicit none
  integer, parameter :: n = 200000
  real(8), allocatable :: x(:), y(:)
  integer :: back
  allocate(x(n), y(n))
  x = 0; y = 0
  back = command_argument_count() + 1
  call relay(x, y, back)
  call relay(x, y, back)
  EXPECT(y(n) == 2 * (n - 1))
  print '(a)', 'ok'
contains
  subroutine relay(a, b, back)
    !$acc routine gang
    real(8) :: a(:), b(:)
    integer :: i, back
    !$acc loop gang auto
    do i = 2, n
      call hop(a, b, i, i - back)
      call hop(b, a, i, i - back + 1)
    end do
  end

  subroutine hop(to, from, j, k)
    real(8) :: to(:), from(:)
    integer, value :: j, k
    to(j) = from(k) + 1
  end
end
