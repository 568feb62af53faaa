! The diagnostics of a time step, written with Fortran's array intrinsics.

include 'common/support.f90'

program extremes
  use bench_support
  implicit none
  real(dp), allocatable :: old(:, :), new(:, :), overlap(:)
  real(dp) :: times(1 - warmup_steps:timed_steps), start, change
  integer :: n, i, j, step, peak(2)

  n = pick_size(100, 2000, 3000)
  allocate (old(n, n), new(n, n), overlap(n))
  do j = 1, n
    do i = 1, n
      old(i, j) = noise(i + n*(j - 1), 1)
      new(i, j) = noise(i + n*(j - 1), 2)
    end do
  end do
  new(n/3, n/2) = 1.5_dp

  !$acc data copyin(old, new) copyout(overlap)
  do step = 1 - warmup_steps, timed_steps
    start = now_ms()
    !$omp parallel sections
    !$acc kernels
    change = maxval(abs(new - old))
    !$omp section
    peak = maxloc(new)
    !$omp section
    overlap(:) = sum(old*new, dim=1)
    !$acc end kernels
    !$omp end parallel sections
    times(step) = now_ms() - start
  end do
  !$acc end data
  call report('extremes', times(1:), 1000*change + peak(1) + 2*peak(2) + sum(overlap))
end program extremes
