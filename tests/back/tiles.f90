! Tiles follow descriptors, lower bounds and strides.
! RUN: %{check} accord-fortran -O1 -Minfo %s 2> %t.info
! RUN: FileCheck %s < %t.info
module nests
  implicit none
  type grid
    real(8), allocatable :: from(:, :), to(:, :)
  end type
contains
  ! CHECK-LABEL: product:
  ! CHECK: a gang takes 64 by 64 iterations
  ! CHECK: Accumulating into the element of `c` in a register
  subroutine product(a, b, c)
    real(8) :: a(0:, :), b(:, :), c(0:, -1:)
    integer :: i, j, k
    !$acc parallel loop collapse(2)
    do j = 1, size(b, 2)
      do i = 0, size(a, 1) - 1
        c(i, j - 2) = 0
        do k = 1, size(a, 2)
          c(i, j - 2) = c(i, j - 2) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end

  ! CHECK-LABEL: by_columns:
  ! CHECK: a gang takes 64 by 64 iterations
  ! CHECK-NEXT: In the tiles, the vector loop goes around the sequential loop
  subroutine by_columns(a, b, c, n, m, l)
    integer :: n, m, l, i, j, k
    real(8) :: a(n, l), b(l, m), c(n, m), factor
    !$acc kernels
    do j = 1, m
      c(:, j) = 0
      do k = 1, l
        factor = b(k, j)
        do i = 1, n
          c(i, j) = c(i, j) + factor * a(i, k)
        end do
      end do
    end do
    !$acc end kernels
  end

  ! CHECK-LABEL: intrinsic_product:
  ! CHECK: a gang takes 64 by 64 iterations
  subroutine intrinsic_product(a, b, c)
    real(8) :: a(:, :), b(:, :), c(:, :)
    !$acc kernels
    c = 2 * matmul(a, b)
    !$acc end kernels
  end

  ! The last value of `d` is kept.
  ! CHECK-LABEL: distances:
  ! CHECK: a gang takes 64 by 64 iterations
  subroutine distances(a, b, c, n, m, l, d)
    integer :: n, m, l, i, j, k
    real(8) :: a(n, l), b(l, m), c(n, m), d
    !$acc kernels
    do j = 1, m
      do i = 1, n
        d = huge(d)
        do k = 1, l
          d = min(d, a(i, k) + b(k, j))
        end do
        c(i, j) = d
      end do
    end do
    !$acc end kernels
  end

  ! CHECK-LABEL: turn:
  ! CHECK: a gang takes 32 by 32 iterations, and a lane 4 by 1
  ! CHECK-NEXT: Staging `a` through shared memory
  subroutine turn(a, b)
    real(8), allocatable :: a(:, :), b(:, :)
    !$acc kernels
    b(:, :) = 2 * transpose(a)
    !$acc end kernels
  end

  ! CHECK-LABEL: turn_member:
  ! CHECK: a gang takes 32 by 32 iterations, and a lane 4 by 1
  subroutine turn_member(g, n, m)
    type(grid) :: g
    integer :: n, m, i, j
    !$acc parallel loop tile(*, *) copyin(g, g%from) copyout(g%to)
    do j = 1, n
      do i = 1, m
        g%to(i, j) = g%from(j, i)
      end do
    end do
  end
end

program main
  use nests
  implicit none
  integer, parameter :: n = 389, m = 371, l = 21
  real(8), allocatable :: a(:, :), b(:, :), c(:, :), t(:, :)
  real(8) :: d
  type(grid) :: g
  integer :: i, j
  a = reshape([(mod(i * 7, 23), i = 1, n * l)], [n, l])
  b = reshape([(mod(i * 5, 19), i = 1, l * m)], [l, m])
  allocate (c(n, m), t(m, n))
  call product(a, b, c)
  if (any(c /= matmul(a, b))) stop 1
  call product(a(n:1:-1, :), b(:, m:1:-1), c)
  if (any(c(n:1:-1, m:1:-1) /= matmul(a, b))) stop 2
  call by_columns(a, b, c, n, m, l)
  if (any(c /= matmul(a, b))) stop 6
  call intrinsic_product(a, b, c)
  if (any(c /= 2 * matmul(a, b))) stop 7
  call distances(a, b, c, n, m, l, d)
  if (any([((c(i, j) /= minval(a(i, :) + b(:, j)), i = 1, n), j = 1, m)]) .or. d /= c(n, m)) stop 3
  call turn(c, t)
  if (any(t /= 2 * transpose(c))) stop 4
  g = grid(c, t)
  call turn_member(g, n, m)
  if (any(g%to /= transpose(c))) stop 5
  print '(a)', 'ok'
end
