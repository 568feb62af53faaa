! Gangs combine their atomic updates of descriptors, members and parts of complex numbers.
! RUN: %{check} accord-fortran -O2 -Minfo %s 2> %t.info
! RUN: FileCheck %s --input-file %t.info
! RUN: env ACC_DEVICE_TYPE=multicore ACC_NUM_CORES=3 %t/program | FileCheck %s --check-prefix OK
! OK: {{^ok$}}
program tallies
  implicit none
  integer, parameter :: n = 20000
  type :: clusters
    integer :: counts(-2:7) = 0
    real(8), allocatable :: sums(:, :)
  end type
  type(clusters) :: found
  real :: lows(20), highs(0:9)
  real(8) :: points(3, n), peak
  complex(8) :: waves(10)
  integer(8) :: lasts(10)
  integer :: i, d, odd

  do i = 1, n
    points(:, i) = [1, 2, i]
  end do
  allocate (found%sums(3, 0:9), source=0d0)
  !$acc parallel loop copy(found, found%sums)
  do i = 1, n
    ! CHECK: updates of `found%counts(...)` on a GPU: in shared memory
    ! CHECK: updates of `found%counts(...)` on the CPU
    !$acc atomic
    found%counts(mod(i, 10) - 2) = found%counts(mod(i, 10) - 2) + 1
    !$acc loop seq
    do d = 1, 3
      ! CHECK: updates of `found%sums(...)` on a GPU: in shared memory
      ! CHECK: updates of `found%sums(...)` on the CPU
      !$acc atomic
      found%sums(d, mod(i, 10)) = found%sums(d, mod(i, 10)) + points(d, i)
    end do
  end do
  if (any(found%counts /= n/10) .or. any(found%sums(2, :) /= n/5)) error stop 1
  if (sum(found%sums(3, :)) /= sum(points(3, :))) error stop 2

  lows = huge(lows)
  highs = -5
  lasts = 0
  waves = 0
  peak = 0
  odd = 0
  call extremes(lows(20:1:-2), highs)
  if (any(lows(20:1:-2) /= [(i, i=1, 10)]) .or. any(lows(1::2) /= huge(lows))) error stop 3
  if (any(highs /= [-1, -2, -3, -4, -5, -5, -5, -5, -5, -5])) error stop 4

  !$acc kernels
  do i = 1, n
    ! CHECK: updates of `lasts(...)` on a GPU: in shared memory
    !$acc atomic
    lasts(1 + mod(i - 1, 10)) = max(lasts(1 + mod(i - 1, 10)), int(i, 8))
    ! CHECK: updates of `waves(...){{.*}}` on a GPU: in shared memory
    !$acc atomic
    waves(1 + mod(i, 10))%im = waves(1 + mod(i, 10))%im - 0.5d0
  end do
  !$acc end kernels
  if (any(lasts /= [(n - 10 + i, i=1, 10)]) .or. any(waves /= cmplx(0, -n/20, 8))) error stop 5

  !$acc parallel loop copy(peak, odd)
  do i = n, 1, -1
    ! CHECK: updates of `peak` on a GPU: in registers
    ! CHECK: updates of `peak` on the CPU: in registers
    !$acc atomic
    peak = max(points(3, i), peak)
    if (mod(i, 2) == 1) then
      ! CHECK: updates of `odd` on a GPU: in registers
      !$acc atomic
      odd = odd + 1
    end if
  end do
  if (peak /= n .or. odd /= n/2) error stop 6
  print '(a)', 'ok'

contains

  subroutine extremes(low, high)
    real :: low(:), high(:)
    integer :: i, bin

    !$acc parallel loop
    do i = 1, n
      bin = 1 + mod(i - 1, 10)
      ! CHECK: updates of `low(...)` on a GPU: in shared memory
      !$acc atomic
      low(bin) = min(low(bin), real(i))
      ! CHECK: updates of `high(...)` on a GPU: in shared memory
      !$acc atomic
      high(bin) = max(-real(i), high(bin))
    end do
  end subroutine
end program
