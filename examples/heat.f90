! Heat spreads into a plate from one hot edge. The grids stay on the device between the steps.
program heat
  implicit none
  integer, parameter :: n = 128, steps = 200
  real(8), allocatable :: old(:, :), new(:, :)
  real(8) :: change
  integer :: i, j, step

  allocate (old(n, n), new(n, n))
  old = 0
  old(:, 1) = 100

  !$acc data copy(old) create(new)
  do step = 1, steps
    change = 0
    !$acc parallel loop collapse(2) reduction(max:change)
    do j = 2, n - 1
      do i = 2, n - 1
        new(i, j) = (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1)) / 4
        change = max(change, abs(new(i, j) - old(i, j)))
      end do
    end do
    !$acc parallel loop collapse(2)
    do j = 2, n - 1
      do i = 2, n - 1
        old(i, j) = new(i, j)
      end do
    end do
  end do
  !$acc end data

  print '(a, f0.3, a, f5.3)', 'ten cells from the edge it is ', old(n / 2, 11), &
    ' degrees; the last step changed at most ', change
end program heat
