! Flang's inlined cshift and eoshift go wrong if a lower bound is not 1. Accord's do not.
! RUN: rm -rf %t && mkdir %t && cd %t && accord-fortran -O2 %s -o plain && ./plain
! RUN: cd %S && %{check} accord-fortran -DDEVICE %s
#define EXPECT(condition) if (.not. (condition)) error stop __LINE__
module shifts
  implicit none
contains
  subroutine shift(assumed, pointed, table, fixed, k, r, m)
    integer :: assumed(0:), table(3:, -1:), fixed(-1:2), r(4, 6), m(4, 2, 3)
    integer, pointer :: pointed(:)
    integer, value :: k
#ifdef DEVICE
    !$acc kernels
#endif
    r(:, 1) = cshift(assumed, k)
    r(:, 2) = cshift(pointed, k)
    r(:, 3) = cshift(fixed, 1)
    r(:, 4) = eoshift(assumed, k)
    r(:, 5) = eoshift(pointed, k)
    r(:, 6) = eoshift(fixed, 1)
    m(:, :, 1) = cshift(table, k)
    m(:, :, 2) = eoshift(table, k)
    m(:, :, 3) = cshift(table, k, 2)
#ifdef DEVICE
    !$acc end kernels
#endif
  end subroutine
end module

program main
  use shifts
  implicit none
  integer, target :: a(4) = [1, 2, 3, 4]
  integer, pointer :: p(:)
  integer :: i, r(4, 6), m(4, 2, 3)
  p(5:) => a
  call shift([1, 2, 3, 4], p, reshape([(i, i = 1, 8)], [4, 2]), [1, 2, 3, 4], 1, r, m)
  EXPECT(all(r(:, :3) == spread([2, 3, 4, 1], 2, 3)))
  EXPECT(all(r(:, 4:) == spread([2, 3, 4, 0], 2, 3)))
  EXPECT(all([m(:, :, 1)] == [2, 3, 4, 1, 6, 7, 8, 5]))
  EXPECT(all([m(:, :, 2)] == [2, 3, 4, 0, 6, 7, 8, 0]))
  EXPECT(all([m(:, :, 3)] == [5, 6, 7, 8, 1, 2, 3, 4]))
  print '(a)', 'ok'
end program
