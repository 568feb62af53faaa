! Components and common members that are mapped one by one, and blocks with several layouts.
! RUN: %{check} accord-fortran %s
#include "Inputs/expect.fh"
subroutine enter_as_one
  integer :: all(9)
  common /store/ all
  all = 1
  !$acc enter data copyin(/store/)
end subroutine

subroutine double_as_one
  integer :: all(9), i
  common /store/ all
  !$acc parallel loop
  do i = 1, 9
    all(i) = 2 * all(i)
  end do
end subroutine

subroutine layouts
  integer :: t, low(4), high(4), i
  common /store/ t, low, high
  call enter_as_one
  !$acc parallel loop private(t) present(low, high)
  do i = 1, 4
    t = i
    high(i) = low(i) + t
  end do
  !$acc exit data copyout(/store/)
  EXPECT(all(high == [2, 3, 4, 5]))
  !$acc data copy(t, low, high)
  call double_as_one
  !$acc update self(/store/)
  EXPECT(all(low == 2))
  !$acc end data
  EXPECT(all(high == [4, 6, 8, 10]))
end subroutine

subroutine deposit(i)
  !$acc routine seq
  integer :: i, vault(5)
  common /bank/ vault
  !$acc declare device_resident(/bank/)
  vault(i) = 7 * i
end subroutine

subroutine fill_vault
  integer :: i, vault(5)
  common /bank/ vault
  !$acc declare device_resident(/bank/)
  !$acc routine(deposit) seq
  !$acc parallel loop
  do i = 1, 4
    call deposit(i)
  end do
  !$acc serial
  vault(5) = 1
  !$acc end serial
end subroutine

subroutine count_vault
  integer :: total, first, rest(4)
  common /bank/ first, rest
  !$acc declare device_resident(/bank/)
  !$acc serial copyout(total)
  total = first + sum(rest)
  !$acc end serial
  EXPECT(total == 71)
end subroutine

program members_apart
  type pipe
    real :: inlet(50), unused(50), outlet(50)
    integer :: factor
  end type
  type(pipe) :: p
  type(pipe), allocatable :: q
  integer :: i
  allocate(q)
  p%inlet = 2; p%factor = 3; q%inlet = 1
  !$acc data copyin(p%inlet, q%inlet) copyout(p%outlet, q%outlet)
  !$acc parallel loop
  do i = 1, 50
    p%outlet(i) = p%factor * p%inlet(i)
    q%outlet(i) = q%inlet(i) + i
  end do
  !$acc end data
  EXPECT(all(p%outlet == 6) .and. q%outlet(50) == 51)
  call layouts
  call fill_vault
  call count_vault
  print '(a)', 'ok'
end program
