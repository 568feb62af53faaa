! Reductions of every kind of logical and of real that a GPU has.
! RUN: %{check} accord-fortran %s -rtlib=compiler-rt
#include "Inputs/expect.fh"
program kinds
  implicit none
  real(2) :: half = 1, halves(2) = 1
  real(3) :: brain = 1, most = -9
  complex(3) :: turn = (1, 1)
  logical(2) :: every = .true.
  logical(8) :: differ(2) = .false.
  integer(16) :: wide = 1
  integer(1) :: parities(3) = 0
  integer :: i
  !$acc parallel loop reduction(+:half, halves, brain, turn, wide) reduction(max:most) &
  !$acc reduction(.and.:every) reduction(.neqv.:differ) reduction(ieor:parities)
  do i = 1, 99
    half = half + 2.0_2
    halves(2) = halves(2) + 1.0_2
    brain = brain + 2.0_3
    turn = turn + (1.0_3, -1.0_3)
    most = max(most, real(-i, 3))
    wide = wide + 2_16**70
    every = every .and. i > 0
    differ(2) = differ(2) .neqv. i > 0
    parities(1 + mod(i, 3)) = ieor(parities(1 + mod(i, 3)), 5_1)
  end do
  EXPECT(half == 199 .and. all(halves == [1, 100]) .and. brain == 199 .and. most == -1)
  EXPECT(turn == (100, -98) .and. wide == 1 + 99 * 2_16**70 .and. all(parities == 5))
  EXPECT(every .and. differ(2) .and. .not. differ(1))
  call through_dummy(brain)
  EXPECT(brain == 209)
  print '(a)', 'ok'
contains
  subroutine through_dummy(total)
    real(3) :: total
    integer :: i
    !$acc parallel loop reduction(+:total)
    do i = 1, 10
      total = total + 1.0_3
    end do
  end subroutine
end program
