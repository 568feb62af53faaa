! A subscript is held to its own dimension, although the address stays within the array.
! RUN: %{expect} %s
program subscripts
  implicit none
  integer, parameter :: n = 9
  real, allocatable :: u(:, :, :), v(:, :, :)
  integer :: i, j, k
  allocate(u(n, n, n), v(n, n, n), source=1.0)
  !$acc parallel loop collapse(3)
  do k = 2, n
    do j = 1, n
      do i = 1, n
        v(i, j, k) = u(i, j - 1, k) ! EXPECT error out-of-bounds: `u(1,0,2)`
      end do
    end do
  end do
  ! Flang evaluates both sides of these guards.
  !$acc parallel loop collapse(2)
  do j = 1, n
    do i = 1, n
      v(i, j, 2) = merge(u(i + 1, j, 2), 0.0, i < n)
      if (i > 1 .and. u(i - 1, j, 2) > 0) v(i, j, 3) = 2
    end do
  end do
  call flat(u, n)
contains
  subroutine flat(a, m)
    integer :: m, l
    real :: a(m, m)
    !$acc parallel loop
    do l = 1, m*m
      a(l, 1) = l
    end do
  end subroutine flat
end program subscripts
