! The thread that runs a `seq` loop reads its index afterwards.
! RUN: %{check} accord-fortran -O2 %s
#include "Inputs/expect.fh"
program search
  implicit none
  integer :: found(100), i, k
  !$acc parallel loop gang vector
  do i = 1, 100
    !$acc loop seq
    do k = 1, 9
      if (k * k >= i) exit
    end do
    found(i) = k
  end do
  EXPECT(found(1) == 1 .and. found(50) == 8 .and. found(100) == 10)
  print '(a)', 'ok'
end program
