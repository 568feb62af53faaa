! What one call of a routine writes through one name, the next call reads through another.
! RUN: %{check} accord-fortran -O2 %s
#include "Inputs/expect.fh"
module stages
  implicit none
  type :: pair
    real :: parts(2) = 1
  end type
contains
  elemental type(pair) function add(a, b)
    type(pair), intent(in) :: a, b
    add = pair(a%parts + b%parts)
  end

  subroutine step(to, from, j, k)
    real :: to(:), from(:)
    integer, value :: j, k
    to(j) = from(k) + 1
  end

  subroutine there_and_back(a, b, j, k)
    real :: a(:), b(:)
    integer, value :: j, k
    call step(a, b, j, k)
    call step(b, a, j, k)
    call step(a, b, j, k)
  end
end

program repeated_calls
  use stages
  implicit none
  integer, parameter :: n = 50
  type(pair) :: pairs(n), one
  real :: a(2, n), b(2, n)
  integer :: first(n), second(n), i

  !$acc parallel loop
  do i = 1, n
    pairs(i) = add(add(pairs(i), one), pair(i))
  end do
  EXPECT(all(pairs%parts(2) == [(i + 2, i = 1, n)]))

  a = 0; b = 0; first = 1; second = 1
  !$acc parallel loop
  do i = 1, n
    call there_and_back(a(:, i), b(:, i), first(i), second(i))
  end do
  EXPECT(all(a(1, :) == 3) .and. all(b(1, :) == 2))
  print '(a)', 'ok'
end
