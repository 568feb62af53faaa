! Fortran's conversions to wide integers saturate. Device code may also hold a `call abort`.
! RUN: %{check} accord-fortran -O2 %s
program conversions
  implicit none
  real(8) :: reals(6) = [2.75d0, -2.75d0, 1d30, -1d30, 1d60, -1d60]
  integer(16) :: found(6)
  integer :: i

  !$acc parallel loop copyin(reals) copyout(found)
  do i = 1, 6
    if (reals(i) == 0) call abort
    found(i) = int(reals(i), 16)
  end do
  if (any(found(:4) /= [2_16, -2_16, int(1d30, 16), -int(1d30, 16)])) error stop 1
  if (found(5) /= huge(found) .or. found(6) + 1 /= -huge(found)) error stop 2
  print '(a)', 'ok'
end program
