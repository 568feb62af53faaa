! A small grid and many short kernels, launched from subroutines in another file.

include 'common/support.f90'

program steps
  use bench_support
  use stages
  implicit none
  real(dp), allocatable :: height(:, :), speed(:, :)
  real(dp) :: times(1 - warmup_steps:timed_steps), start
  integer :: n, i, j, step, tick

  n = pick_size(16, 256, 256)
  allocate (height(0:n + 1, 0:n + 1), speed(n, n), source=0.0_dp)
  do j = 1, n
    do i = 1, n
      height(i, j) = noise(i + n*j, 1)
    end do
  end do

  !$acc data copy(height) copyin(speed)
  do step = 1 - warmup_steps, timed_steps
    start = now_ms()
    do tick = 1, 200
      call wrap(n, height)
      call accelerate(n, height, speed)
      call move(n, height, speed)
    end do
    times(step) = now_ms() - start
  end do
  !$acc end data
  call report('steps', times(1:), sum(height(1:n, 1:n)**2))
end program steps
