! Diffuses whole numbers on a grid whose edge the host sets, and sums each column.
program diffusion
  implicit none
  integer, parameter :: n = 40
  type :: state
    integer, allocatable :: now(:, :), next(:, :)
  end type state
  type(state) :: grid
  integer :: column(n), sums(n), i, j, step, change, changes

  allocate (grid%now(0:n + 1, 0:n + 1), grid%next(n, n))
  grid%now = 0
  sums = 1
  changes = 0
  !$acc enter data copyin(grid)
  !$acc enter data copyin(grid%now) create(grid%next)
  do step = 1, 4
    grid%now(:, 0) = 4000*step
    !$acc update device(grid%now(:, 0)) async(1)
    change = 0
    !$acc parallel loop collapse(2) present(grid) reduction(max:change) wait(1)
    do j = 1, n
      do i = 1, n
        grid%next(i, j) = (grid%now(i - 1, j) + grid%now(i + 1, j) + grid%now(i, j - 1))/3
        change = max(change, abs(grid%next(i, j) - grid%now(i, j)))
      end do
    end do
    !$acc kernels present(grid)
    grid%now(1:n, 1:n) = grid%next
    !$acc end kernels
    changes = changes + change
  end do
  !$acc data copy(sums)
  !$acc parallel loop gang vector private(column)
  do j = 1, n
    column = grid%now(1:n, j)
    !$acc loop seq
    do i = 2, n
      column(i) = column(i) + column(i - 1)
    end do
    sums(j) = sums(j) + column(n)
  end do
  !$acc end data
  !$acc exit data copyout(grid%now) delete(grid%next)
  !$acc exit data delete(grid)
  print *, changes, sum(sums), sum(grid%now)
end program diffusion
