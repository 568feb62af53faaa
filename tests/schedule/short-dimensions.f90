! Short loops leave the lanes to long ones, and a short dimension makes no loop sequential.
! RUN: accord-fortran -acc=sim -Minfo=accel -c %s -o %t.o 2>&1 | FileCheck %s
! RUN: %{check} accord-fortran -O1 %s

! CHECK-LABEL: corners:
subroutine corners(n, height, total)
  integer :: n, height(n + 1, n + 1), total, i, j, across, down, near
  total = 0
  !$acc kernels
  !$acc loop independent gang(4) reduction(+:total)
  do j = 1, n ! CHECK: [[@LINE]], !$acc loop gang vector collapse(2)
    do i = 1, n ! CHECK-NEXT: The sizes are hints
      near = 0
      do down = j, j + 1
        do across = max(1, i - 1), min(n, i + 1)
          near = near + height(across, down)
        end do
      end do
      total = total + near*height(i, j)
    end do
  end do
  !$acc end kernels
end subroutine

! CHECK-LABEL: components:
subroutine components(n, used, u, length)
  integer :: n, used, u(5, n), length(n), i, c, total
  !$acc parallel loop
  do i = 1, n ! CHECK: [[@LINE]], !$acc loop gang vector{{$}}
    total = 0
    do c = 1, used
      total = total + u(c, i)
    end do
    length(i) = total
  end do
end subroutine

! CHECK-LABEL: planes:
subroutine planes(n, rows, u)
  integer :: n, rows, u(n, 6, 2), i, j
  !$acc kernels
  do j = 1, rows ! CHECK: [[@LINE]], Loop is parallelizable if its bounds fit its strides
    do i = 1, n
      u(i, j, 1) = u(i, j, 2) + 1
    end do
  end do
  do j = 2, rows ! CHECK: [[@LINE]], Loop is sequential: loop carried dependence
    do i = 1, n
      u(i, j, 2) = u(i, j - 1, 2) + 1
    end do
  end do
  !$acc end kernels
end subroutine

! The matrix is walked as one column, so the test at launch fails.
! CHECK-LABEL: as_flat:
subroutine as_flat(n, u)
  integer :: n, u(4, n), i
  !$acc kernels
  do i = 1, 4*(n - 1) ! CHECK: [[@LINE]], Loop is parallelizable if its bounds fit its strides
    u(i, 2) = u(i, 1) + 1 ! CHECK-NEXT: !$acc loop gang vector
  end do
  !$acc end kernels
end subroutine

! CHECK-LABEL: any_length:
subroutine any_length(n, u)
  integer :: n, u(1), i
  !$acc kernels copy(u(1:n))
  do i = 2, n ! CHECK: [[@LINE]], Loop is sequential: loop carried dependence
    u(i) = u(i - 1) + 1
  end do
  !$acc end kernels
end subroutine

program main
  integer, parameter :: n = 40
  integer :: u(n*n), length(n), total
  u = 1
  call corners(30, u, total)
  if (total /= 30*2*88) stop 1
  call components(n, 3, u, length)
  if (any(length /= 3)) stop 2
  call planes(n, 6, u)
  if (any(u(:6*n) /= 2) .or. u(12*n) /= 6) stop 3
  u = 1
  call as_flat(n, u)
  if (u(4*n) /= n) stop 4
  u = 1
  call any_length(n, u)
  if (u(n) /= n) stop 5
  print '(a)', 'ok'
end program
