! Totals over a mesh. Each cell visits its four corners in two tiny loops, and the outer loop carries
! a gang count that was chosen for a much smaller GPU.

include 'common/support.f90'

program corners
  use bench_support
  implicit none
  real(dp), allocatable :: height(:, :), area(:, :)
  real(dp) :: times(1 - warmup_steps:timed_steps), start, water, roughness, squares
  integer :: n, i, j, across, down, step

  n = pick_size(100, 3000, 6000)
  allocate (height(n + 1, n + 1), area(n, n))
  do j = 1, n + 1
    do i = 1, n + 1
      height(i, j) = noise(i + (n + 1)*(j - 1), 1)
      if (i <= n .and. j <= n) area(i, j) = 1 + noise(i + n*(j - 1), 2)
    end do
  end do

  !$acc data copyin(height, area)
  do step = 1 - warmup_steps, timed_steps
    start = now_ms()
    water = 0
    roughness = 0
    !$omp parallel do private(squares) reduction(+:water, roughness)
    !$acc kernels
    !$acc loop independent gang(64) reduction(+:water, roughness)
    do j = 1, n
      !$acc loop independent reduction(+:water, roughness)
      do i = 1, n
        squares = 0
        do down = j, j + 1
          do across = i, i + 1
            squares = squares + height(across, down)**2
          end do
        end do
        water = water + area(i, j)*height(i, j)
        roughness = roughness + area(i, j)*squares
      end do
    end do
    !$acc end kernels
    times(step) = now_ms() - start
  end do
  !$acc end data
  call report('corners', times(1:), water + 2*roughness)
end program corners
