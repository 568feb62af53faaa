! A nest on one line looks like that of `matmul`, but may name an element twice. It keeps its order
! unless it only adds to the element.
! RUN: accord-fortran -O2 -acc=sim %s -o %t && env ACC_DEVICE_TYPE=sim %t
integer :: c(6), a(3) = [1, 5, 11]
c = 0
call doubles(c, a, 3)
if (any(c /= [0, 25, 141, 805, 141, 25])) error stop 1
c = 0
call mixes(c, a, 3, 6)
if (any(c /= [0, 25, 58, 81, 58, 25])) error stop 2
end

subroutine doubles(c, a, n)
  integer :: n, c(2*n), a(n), i, j, k
  !$acc kernels
  do k = 1, n; do j = 1, n; do i = 1, n; c(i+j) = c(i+j) + c(i+j) + a(k); end do; end do; end do
  !$acc end kernels
end

subroutine mixes(c, a, n, m)
  integer :: n, m, c(2*n), a(n), i, j, k
  !$acc kernels
  do k = 1, n; do j = 1, n; do i = 1, n; c(i+j) = ior(c(i+j), m) + a(k); end do; end do; end do
  !$acc end kernels
end
