! Large, light nests run in strips of their slowest loop. None of these extents is a multiple of one.
! RUN: accord-fortran -O2 %s -o %t
! RUN: env ACC_DEVICE_TYPE=sim %t | grep -x ' ok'
program strips
  implicit none
  integer, parameter :: n = 1031, m = 1027, l = 103
  integer, allocatable :: a(:, :), b(:, :), c(:, :, :), d(:, :, :)
  integer :: i, j, k, most
  integer(8) :: total
  allocate (a(0:n + 1, 0:m + 1), b(n, m), c(l, l + 2, l - 1), d(l, l + 2, l - 1))
  a = reshape([(mod(7*i, 1013), i = 1, size(a))], shape(a))
  c = reshape([(mod(i, 911), i = 1, size(c))], shape(c))

  total = 5
  most = -1
  !$acc kernels
  do j = 1, m
    do i = 1, n
      b(i, j) = a(i, j - 1) + a(i, j + 1) - a(i - 1, j)
      total = total + b(i, j)
      most = max(most, b(i, j))
    end do
  end do
  d(:, :, :) = 2*c
  !$acc end kernels
  if (any(b /= a(1:n, 0:m - 1) + a(1:n, 2:m + 1) - a(0:n - 1, 1:m))) error stop 1
  if (total /= 5 + sum(int(b, 8)) .or. most /= maxval(b) .or. any(d /= 2*c)) error stop 2

  ! The outermost loop is the contiguous one, so the innermost is cut into strips.
  !$acc parallel loop collapse(3)
  do i = 1, l
    do j = 1, l + 2
      do k = l - 1, 1, -1
        d(i, j, k) = c(i, j, k) + i - j*k
      end do
    end do
  end do
  do concurrent (i = 1:l, j = 1:l + 2, k = 1:l - 1)
    if (d(i, j, k) /= c(i, j, k) + i - j*k) error stop 3
  end do
  print *, 'ok'
end program strips
