! A gang loop over blocks of columns calls a vector routine from another file.

include 'common/support.f90'

program blocks
  use bench_support
  use moisture
  implicit none
  integer, parameter :: width = 128, levels = 96
  real(dp), allocatable :: t(:, :, :), q(:, :, :), rain(:, :, :)
  real(dp) :: times(1 - warmup_steps:timed_steps), start
  integer :: n, b, i, k, step

  n = pick_size(8, 1500, 4000)
  allocate (t(width, levels, n), q(width, levels, n), rain(width, levels, n))
  do b = 1, n
    do k = 1, levels
      do i = 1, width
        t(i, k, b) = 260 + 30*noise(i + width*(k - 1 + levels*(b - 1)), 1)
        q(i, k, b) = 0.02_dp*noise(i + width*(k - 1 + levels*(b - 1)), 2)
      end do
    end do
  end do

  !$acc data copyin(t, q) copyout(rain)
  do step = 1 - warmup_steps, timed_steps
    start = now_ms()
    !$omp parallel do
    !$acc parallel loop gang vector_length(width)
    do b = 1, n
      call rain_out(width, levels, t(:, :, b), q(:, :, b), rain(:, :, b))
    end do
    times(step) = now_ms() - start
  end do
  !$acc end data
  call report('blocks', times(1:), sum(rain))
end program blocks
