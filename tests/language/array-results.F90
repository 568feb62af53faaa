! Array statements in which flang's code looks like something else.
! RUN: %{check} accord-fortran %s
module results
  implicit none
contains
  pure function twice(v) result(w)
    !$acc routine seq
    real(8), intent(in) :: v(:)
    real(8) :: w(size(v))
    w = 2*v
  end function

  ! The descriptor of the section is declared here as `v`.
  subroutine reverse(a, n)
    integer :: n
    real(8) :: a(n)
    !$acc kernels default(none) copy(a) copyin(n)
    a = twice(a(n:1:-1))
    !$acc end kernels
  end subroutine

  ! So is the one that the clause shares with the call.
  subroutine columns(x, m, n, room)
    integer :: m, n, j
    real(8) :: x(m, n), work(m), room(:)
    !$acc parallel loop private(work, room)
    do j = 1, n
      work = x(:, j) + 1
      room = twice(work)
      x(:, j) = twice(room)
    end do
  end subroutine
end module

use results
implicit none
integer, parameter :: n = 5
real(8) :: a(2*n), b(2*n), room(2)
integer :: i, j, k
a = [(i, i=1, 2*n)]
b = 2*a(2*n:1:-1)
call reverse(a, 2*n)
if (any(a /= b)) error stop 1
call columns(a, 2, n, room)
b = 4*(b + 1)
if (any(a /= b)) error stop 2

! This is no `matmul`.
!$acc kernels
do k = 1, 3; do j = 1, n; do i = 1, n; a(i + j) = 2*a(i + j) + i*k; end do; end do; end do
!$acc end kernels
do k = 1, 3; do j = 1, n; do i = 1, n; b(i + j) = 2*b(i + j) + i*k; end do; end do; end do
if (any(a /= b)) error stop 3
print '(a)', 'ok'
end
