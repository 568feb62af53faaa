! Correct Fortran that a careless checker would report.
! RUN: %{expect} %s
module parts
  implicit none
  integer, parameter :: n = 64
  real(8), allocatable :: table(:)
  !$acc declare create(table)
contains
  subroutine old_style(a, m)
    integer, intent(in) :: m
    real(8) :: a(1)
    integer :: i
    !$acc parallel loop copy(a(1:m))
    do i = 1, m
      a(i) = i
    end do
  end subroutine old_style

  subroutine strided(a, extra)
    real(8), intent(inout) :: a(:)
    real(8), intent(in), optional :: extra(:)
    integer :: i
    !$acc parallel loop present(a)
    do i = 1, size(a)
      a(i) = a(i) + 1
      if (present(extra)) a(i) = a(i) + extra(i)
    end do
  end subroutine strided

  pure subroutine smooth(column, m)
    !$acc routine seq
    integer, intent(in) :: m
    real(8), intent(inout) :: column(m)
    real(8) :: copy(m), weights(2)
    weights = 0.5d0
    copy = column
    column(2:m) = weights(1)*copy(1:m - 1) + weights(2)*copy(2:m)
  end subroutine smooth

  real(8) function with_scratch(m) result(total)
    integer, intent(in) :: m
    real(8) :: scratch(m)
    integer :: i
    scratch = 0
    total = sum(scratch)
    !$acc parallel loop create(scratch) reduction(+:total)
    do i = 1, m
      scratch(i) = i
      total = total + scratch(i)
    end do
  end function with_scratch
end module parts

program main
  use parts
  implicit none
  real(8) :: a(n), grid(n, n)
  character(len=400) :: line
  integer :: i, j, round

  call old_style(a, n)
  grid = 0
  !$acc data copy(a, grid)
  call strided(a(1:n:2))
  call strided(a(n:1:-1))
  call strided(grid(3, :))
  write (line, '(64i2)') (0, i=1, n)
  read (line, '(64f2.0)') grid(3, :)
  if (any(grid(3, :) /= 0)) error stop 1
  !$acc update device(grid(3, :))
  !$acc parallel loop
  do j = 1, n
    grid(:, j) = a
    grid(2:n, j) = grid(1:n - 1, j)
    call smooth(grid(:, j), n)
    block
      real(8) :: pair(2)
      pair(1 + mod(j, 2)) = j
      grid(1, j) = 2*pair(1 + mod(j, 2))
    end block
  end do
  !$acc end data
  if (grid(1, n) /= 2*n) error stop 2

  do round = 1, 3
    allocate (table(n))
    table = round
    !$acc update device(table)
    !$acc kernels copyout(a)
    a = 2*table
    !$acc end kernels
    deallocate (table)
    if (a(n) /= 2*round .or. with_scratch(n) /= n*(n + 1)/2) error stop 3
  end do
end program main
