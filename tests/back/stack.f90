! Automatic arrays, whose sizes the launch cannot know, for one lane and for a gang's lanes together.
! RUN: %{check} accord-fortran -O2 %s
! RUN: %{check} accord-fortran %s
module columns
  implicit none
  integer :: levels
  !$acc declare create(levels)
contains
  subroutine flip_all(x)
    !$acc routine seq
    real(8) :: x(levels), work(levels)
    work = x
    x = work(levels:1:-1)
  end subroutine

  subroutine flip_some(x, n)
    !$acc routine vector
    integer :: n, k
    real(8) :: x(n), work(n)
    !$acc loop vector
    do k = 1, n
      work(k) = x(k)
    end do
    !$acc loop vector
    do k = 1, n
      x(k) = work(n + 1 - k)
    end do
  end subroutine
end module

program stack
  use columns
  implicit none
  real(8), allocatable :: field(:, :)
  integer :: j, k

  do levels = 137, 20137, 20000
    !$acc update device(levels)
    field = spread([(k, k = 1, levels)], 2, 30)
    !$acc parallel loop gang vector copy(field)
    do j = 1, 30
      call flip_all(field(:, j))
    end do
    !$acc parallel loop gang copy(field)
    do j = 1, 30
      call flip_some(field(:, j), 4 * j)
    end do
    if (any(field(1, :) /= [(levels + 1 - 4 * j, j = 1, 30)])) error stop 1
    if (any(field(levels, :) /= 1)) error stop 2
  end do
  print '(a)', 'ok'
end program
