! Neighbouring nests share launches where their addresses allow it, and keep their order where not.
! RUN: %{check} accord-fortran -O2 %s
! RUN: accord-fortran -O2 -acc=sim -Minfo %s -o %t.sim 2>&1 | FileCheck %s
! RUN: env ACCORD_NOTIFY=1 %t.sim 2>&1 | FileCheck %s --check-prefix RAN --implicit-check-not kernel
module stages
  implicit none
contains
  subroutine chain(n, m, height, speed)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: height(0:n + 1, 0:m + 1), speed(n, m)
    !$acc kernels
    ! RAN: kernel{{.*}}line=[[#@LINE+1]]
    speed = 2*speed
    ! CHECK: [[#@LINE+2]], Loop is par
    ! CHECK: Loop is fused with the loop at line [[#@LINE-2]] if they meet only within an iteration
    height(1:n, 1:m) = height(1:n, 1:m) + speed
    !$acc end kernels
  end subroutine

  subroutine edges(n, m, a)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: a(0:n + 1, 0:m + 1)
    integer :: i, j
    !$acc kernels
    ! RAN: kernel{{.*}}line=[[#@LINE+1]]
    do j = 1, m
      a(0, j) = a(n, j)
    end do
    ! CHECK: Loop shares a launch with the loop at line [[#@LINE-3]] if they are short and independent
    do j = 1, m
      a(n + 1, j) = a(1, j)
    end do
    a(1:n, 0) = a(1:n, m)
    a(1:n, m + 1) = a(1:n, 1)
    !$acc end kernels
  end subroutine

  ! The rows take in the corners, so they must follow the columns.
  subroutine corners(n, m, a)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: a(0:, 0:)
    integer :: i, j
    !$acc kernels
    ! RAN-COUNT-2: kernel{{.*}}line=[[#@LINE+1]]
    do j = 1, m
      a(0, j) = a(1, j) + 1
    end do
    do j = 1, m
      a(n + 1, j) = a(n, j) + 2
    end do
    do i = 0, n + 1
      a(i, 0) = a(i, 1) + 3
    end do
    do i = 0, n + 1
      a(n + 1 - i, m + 1) = a(n + 1 - i, m) + 4
    end do
    !$acc end kernels
  end subroutine

  subroutine faces(n, u, v, w)
    integer, intent(in) :: n
    integer, intent(inout) :: u(-1:n, n, 3), w(n)
    complex, intent(inout) :: v(2, n, n)
    integer :: i
    !$acc kernels
    ! RAN: kernel{{.*}}line=[[#@LINE+1]]
    u(-1:0, :, :) = 7
    u(1:n, 2, 1:3:2) = 8
    v = (1, 2)
    do i = 1, n
      if (mod(i, 3) == 0) w(i) = i
    end do
    !$acc end kernels
  end subroutine

  ! Each needs its neighbours' results, which no test could change.
  subroutine smooth(n, a, b)
    integer, intent(in) :: n
    real(8), intent(inout) :: a(n), b(n)
    ! CHECK-LABEL: smooth:
    ! CHECK-NOT: {{fused|shares}}
    !$acc kernels
    ! RAN: kernel{{.*}}line=[[#@LINE+1]]
    b(2:n - 1) = a(1:n - 2) + a(3:n)
    ! RAN: kernel{{.*}}line=[[#@LINE+1]]
    a(2:n - 1) = b(2:n - 1)
    !$acc end kernels
  end subroutine
end module

program fusion
  use stages
  implicit none
  integer, parameter :: n = 37, m = 5
  real(8) :: a(0:n + 1, 0:m + 1), b(n, m), c(0:n + 1, 0:m + 1), x(n), y(n)
  integer :: u(-1:n, n, 3), w(n), i
  complex :: v(2, n, n)

  a = reshape([(i, i=1, size(a))], shape(a))
  b = a(1:n, 1:m)
  c = a
  call chain(n, m, a, b)
  if (any(b /= 2*c(1:n, 1:m)) .or. any(a(1:n, 1:m) /= 3*c(1:n, 1:m))) stop 1

  call edges(n, m, a)
  if (any(a(0, 1:m) /= a(n, 1:m)) .or. any(a(n + 1, 1:m) /= a(1, 1:m))) stop 2
  if (any(a(1:n, 0) /= a(1:n, m)) .or. any(a(1:n, m + 1) /= a(1:n, 1))) stop 3

  call corners(n, m, a)
  if (any(a(0, 1:m) /= a(1, 1:m) + 1) .or. any(a(n + 1, 1:m) /= a(n, 1:m) + 2)) stop 4
  if (any(a(:, 0) /= a(:, 1) + 3) .or. any(a(:, m + 1) /= a(:, m) + 4)) stop 5

  u = 0
  w = 0
  call faces(n, u, v, w)
  if (sum(u) /= 7*6*n + 8*2*n .or. any(u(1:, 2, 3) /= 8) .or. any(v /= (1, 2))) stop 6
  if (any(w /= [(merge(i, 0, mod(i, 3) == 0), i=1, n)])) stop 7

  x = [(i, i=1, n)]
  call smooth(n, x, y)
  if (any(x(2:n - 1) /= [(2*i, i=2, n - 1)])) stop 8
  print '(a)', 'ok'
end program
