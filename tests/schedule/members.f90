! Members of derived types, assumed shapes and array syntax run in parallel under kernels.
! RUN: accord-fortran -acc=sim -Minfo=accel -c %s -o %t.o 2>&1 | FileCheck %s

subroutine relax(a, b, change)
  type mesh
    sequence
    integer :: n
    real, allocatable :: u(:, :), v(:, :)
  end type
  type(mesh) :: x
  real :: a(:, :), b(:, :), change
  real, allocatable :: c(:, :)
  call prepare(x, c)
  !$acc kernels
  do j = 2, x%n ! CHECK: [[@LINE]], Loop is parallelizable
    ! CHECK-NEXT: !$acc loop gang vector collapse(2)
    do i = 2, x%n
      if (x%v(i, j) > 0) x%u(i, j) = x%v(i - 1, j)
    end do
  end do
  change = maxval(abs(a - b)) ! CHECK: [[@LINE]], Loop is parallelizable
  ! CHECK-NEXT: !$acc loop gang vector collapse(2)
  c = c + a ! CHECK: [[@LINE]], Loop is parallelizable
  ! CHECK-NEXT: !$acc loop gang vector collapse(2)
  do j = 2, size(a, 2) ! CHECK: [[@LINE]], Loop is sequential: loop carried dependence of `a`
    ! CHECK-NEXT: !$acc loop seq
    do i = 1, size(a, 1) ! CHECK-NEXT: [[@LINE]], Loop is parallelizable
      ! CHECK-NEXT: !$acc loop gang vector
      a(i, j) = a(i, j - 1)
    end do
  end do
  !$acc end kernels
end subroutine
