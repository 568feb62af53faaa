! maxval, minval and norm2 run in parallel, and treat NaN, infinity and no elements as the host does.
! RUN: accord-fortran -acc=sim,multicore -Minfo %s -o %t 2>&1 | FileCheck %s --implicit-check-not=sequential
! RUN: env ACC_DEVICE_TYPE=sim %t | FileCheck %s --check-prefix=OUT
! RUN: env ACC_DEVICE_TYPE=multicore ACC_NUM_CORES=3 %t | FileCheck %s --check-prefix=OUT
! RUN: accord check %s | FileCheck %s --check-prefix=OUT
! OUT: 12 sets agree
program extremes
  use ieee_arithmetic
  implicit none
  real(8) :: a(70, 9), nan, infinity
  integer :: i, sets
  sets = 0
  nan = ieee_value(nan, ieee_quiet_nan)
  infinity = ieee_value(nan, ieee_positive_inf)
  a = reshape([(sin(1d0*i), i = 1, size(a))], shape(a))
  call compare(a)
  call compare(a(2:60:3, 9:1:-2))
  call compare(a(1:0, :))
  call compare(a*1d300)
  call compare(-abs(a))
  call compare(0*a)
  a(1, 1) = nan
  call compare(a)
  a(:, 4) = nan
  call compare(a)
  a = nan
  call compare(a)
  a(33, 5) = -infinity
  call compare(a)
  a(70, 9) = 2
  call compare(a)
  a = -infinity
  call compare(a)
  print *, sets, 'sets agree'
contains
  subroutine compare(x)
    real(8), intent(in) :: x(:, :)
    real(8) :: got(6), columns(size(x, 2)), expected(6), shifted(size(x, 1), size(x, 2))
    real :: single(size(x, 1), size(x, 2))
    logical :: chosen(size(x, 1), size(x, 2))
    single = real(x)
    chosen = .not. x <= 0
    !$acc kernels
    got(1) = maxval(x) ! CHECK: [[@LINE]], Loop is parallelizable
    got(2) = minval(single) ! CHECK: [[@LINE]], Loop is parallelizable
    got(3) = minval(x, mask=chosen) ! CHECK: [[@LINE]], Loop is parallelizable
    got(4) = maxval(x, mask=x < 0) ! CHECK: [[@LINE]], Loop is parallelizable
    got(5) = norm2(x) ! CHECK: [[@LINE]], Loop is parallelizable
    got(6) = norm2(single) ! CHECK: [[@LINE]], Loop is parallelizable
    columns = maxval(x, dim=1) ! CHECK: [[@LINE]], Loop is parallelizable
    ! CHECK: !$acc loop vector
    shifted = cshift(x, 2, dim=1) ! CHECK: [[@LINE]], Loop is parallelizable
    !$acc end kernels
    if (.not. all(is_near(shifted, cshift(x, 2, dim=1)))) error stop
    expected = [maxval(x), real(minval(single), 8), minval(x, mask=chosen), maxval(x, mask=x < 0), &
                norm(x), norm(real(single, 8))]
    if (all(is_near(got, expected)) .and. all(is_near(columns, maxval(x, dim=1)))) then
      sets = sets + 1
    else
      print *, got, expected
    end if
  end subroutine compare

  ! The host's library gives NaN for two infinities.
  real(8) function norm(x)
    real(8), intent(in) :: x(:, :)
    norm = merge(sum(abs(x)), norm2(x), .not. all(ieee_is_finite(x)))
  end function norm

  elemental logical function is_near(x, y)
    real(8), intent(in) :: x, y
    is_near = x == y .or. (x /= x .and. y /= y) .or. (ieee_is_finite(y) .and. abs(x - y) <= 1d-6*abs(y))
  end function is_near
end program extremes
