! Arrays of a type with default values get them in device code.
! RUN: %{check} accord-fortran -O2 %s
#include "Inputs/expect.fh"
module points
  implicit none
  type point
    integer :: x = 1, y = 2
  end type
contains
  integer function total(m)
    !$acc routine seq
    integer, value :: m
    type(point) :: automatic(m, 2)
    total = sum(automatic%x) + sum(automatic%y)
  end function

  subroutine reset(part)
    !$acc routine seq
    type(point), intent(out) :: part(:)
  end subroutine
end module

program main
  use points
  integer :: out(10), i
  type(point) :: table(10, 3)
  table = point(7, 7)
  !$acc parallel loop
  do i = 1, 10
    out(i) = total(i)
    call reset(table(i, 1:3:2))
  end do
  EXPECT(all(out == [(6 * i, i = 1, 10)]))
  EXPECT(all(table(:, 1:3:2)%y == 2) .and. all(table(:, 2)%y == 7))
  print '(a)', 'ok'
end program
