! Intrinsics that flang leaves to its runtime give the same values in device code as on the host.
! RUN: %{check} accord-fortran %s
#include "Inputs/expect.fh"
module cases
  use ieee_arithmetic
  implicit none
contains
  ! Weighs each element by its place.
  real(8) function digest(a)
    real(8) :: a(:)
    integer :: j
    digest = size(a) + sum([(j*a(j), j=1, size(a))])
  end

  real(8) function searches(i, v, m)
    integer :: i
    real(8) :: v(8), m(3, 3), w(3)
    w = [ieee_value(v(1), ieee_quiet_nan), v(i), v(i)]
    searches = digest([real(8) :: findloc(v, v(i), 1), findloc(m, i, back=.true.), findloc(m, 8, 2), &
      findloc(v > i, .true.), findloc(v, 1, mask=v > i), maxloc(m, mask=m < i, back=.true.), &
      minloc(m, 1, back=.true.), maxloc(w, back=.true.), minloc(int(v), back=.true.)])
  end

  real(8) function folds(i, v, m)
    integer :: i
    real(8) :: v(8), m(3, 3)
    folds = digest([real(8) :: iall(int(v) + i), iany(int(m), mask=m > i), iparity(int(m) + i, 2), &
      merge(1, 0, parity(v > i)), merge(1, 0, parity(m > i, 1)), norm2(m*i, 2), norm2(v*1d300)/1d300, &
      merge(1, 0, ieee_is_nan(norm2([0d0, ieee_value(v(i), ieee_quiet_nan), 0d0]))), &
      erfc_scaled(5d0*i)])
  end

  real(8) function shapes(i, v, m)
    integer :: i
    real(8) :: v(8), m(3, 3)
    shapes = digest([reshape(v(:i), [3, 4], pad=m(:, 1), order=[2, 1]), unpack(m(:, 2), m(1, :) > i, 0.5d0), &
      v(:i), 2d0, pack(v, v > i)])
  end

  real(8) function strings(i)
    integer :: i
    character(9) :: s, t
    s = '  hello'
    t = trim(s(i:))//'x'
    strings = digest([real(8) :: index(s, s(i:i + 1)), index(s, 'l', back=.true.), scan(t, 'le'), &
      verify(t, ' he'), index(adjustr(t), 'x'), index(adjustl(t), 'x'), index(repeat(t(:2), i), t(:1), .true.)])
  end

  real(8) function allocations(i, v)
    integer :: i, first, second
    real(8), target :: v(8)
    real(8), allocatable :: p(:), q(:)
    real(8), pointer :: r(:)
    allocate (q, source=v(:i))
    allocate (q(2), stat=first)
    call move_alloc(q, p)
    deallocate (q, stat=second)
    r => v(:i)
    allocations = digest([real(8) :: p, first, second, merge(1, 0, [allocated(q), associated(r, v)])])
    allocate (r(2:i))
    r = 3
    allocations = allocations + digest(r)
    deallocate (r)
  end

  real(8) function angles(i)
    integer :: i
    complex(8) :: z, w(6)
    z = cmplx(i - 4.5d0, (-1)**i*10d0**(3*i - 14), 8)
    w = [asin(z), acos(z), atan(z), asinh(z), acosh(z), atanh(z)]
    angles = digest([log(abs(w%re)), log(abs(w%im)), sign(1d0, w%re), sign(1d0, w%im)])
  end

  function all_of(i, v, m)
    integer :: i
    real(8) :: v(8), m(3, 3), all_of(6)
    all_of = [searches(i, v, m), folds(i, v, m), shapes(i, v, m), strings(i), allocations(i, v), angles(i)]
  end
end

program main
  use cases
  real(8) :: v(8) = [3, 1, 4, 1, 5, 9, 2, 6], m(3, 3) = reshape([2, 7, 1, 8, 2, 8, 1, 8, 1], [3, 3])
  real(8) :: found(6, 8)
  !$acc parallel loop copyout(found)
  do i = 1, 8
    found(:, i) = all_of(i, v, m)
  end do
  do i = 1, 8
    EXPECT(all(abs(found(:, i) - all_of(i, v, m)) < 1d-9))
  end do
  print '(a)', 'ok'
end
