! An internal procedure with a construct passes on its host's dummies of assumed rank.
! RUN: %{check} accord-fortran -O2 %s
! RUN: %{check} accord-fortran -O0 %s
#include "Inputs/expect.fh"
module hosts
  implicit none
contains
  subroutine host(plain, given, absent, anything, text)
    real :: plain(..)
    real, optional :: given(..), absent(..)
    class(*) :: anything(..)
    character(*) :: text
    integer :: out(10), i
    call first
    EXPECT(out(10) == 10)
  contains
    subroutine first
      !$acc parallel loop
      do i = 1, 10
        out(i) = i
      end do
      call second
    end subroutine

    subroutine second
      EXPECT(all(shape(plain) == [3, 4]) .and. all(shape(given) == [2, 3, 2]))
      EXPECT(.not. present(absent) .and. size(anything) == 5 .and. text == 'word')
    end subroutine
  end subroutine
end module

program main
  use hosts
  real :: plain(3, 4), given(2, 3, 2)
  integer :: numbers(5)
  call host(plain, given, anything=numbers, text='word')
  print '(a)', 'ok'
end program
