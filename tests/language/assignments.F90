! An array assignment reads all of its right-hand side before it changes its left.
! RUN: %{check} accord-fortran %s
#include "Inputs/expect.fh"
module assignments
  implicit none
  integer, parameter :: n = 5000
  type :: field
    real(8), allocatable :: u(:)
  end type
  integer :: shared(n)
  !$acc declare create(shared)
contains
  subroutine own_elements(k)
    integer, intent(in) :: k
    real(8), allocatable :: a(:), m(:, :)
    type(field) :: f
    integer :: i
    a = [(4 * i, i = 1, n)]
    m = reshape(a, [50, n / 50])
    f%u = a
    !$acc kernels copy(f, f%u)
    a = a / a(1)
    a = a - a(k)
    m = m + m(k, 1)
    f%u = f%u / f%u(1)
    !$acc end kernels
    EXPECT(all(a == [(i - k, i = 1, n)]))
    EXPECT(all(reshape(m, [n]) == [(4 * (i + k), i = 1, n)]))
    EXPECT(all(f%u == [(i, i = 1, n)]))
    !$acc kernels
    do i = 1, 2
      a = a - a(1) + i
    end do
    a = a(n:1:-1)
    !$acc end kernels
    EXPECT(all(a == [(n + 2 - i, i = 1, n)]))
  end subroutine

  ! The temporary is the program's own here, so the copy need not follow the nest at once.
  subroutine own_temporary(a, b, wanted)
    integer, allocatable :: a(:), t(:)
    integer :: b(1), i
    logical, value :: wanted
    !$acc routine seq
    allocate(t(size(a)))
    do i = 1, size(a)
      t(i) = a(i) + 1
    end do
    b(1) = a(1)
    if (wanted) a = t
  end subroutine

  subroutine late_copies(yes)
    logical, intent(in) :: yes
    integer, allocatable :: a(:)
    integer :: b(1)
    allocate(a(n), source=3)
    !$acc kernels
    call own_temporary(a, b, .not. yes)
    !$acc end kernels
    EXPECT(all(a == 3) .and. b(1) == 3)
    !$acc kernels
    call own_temporary(a, b, .true.)
    !$acc end kernels
    EXPECT(all(a == 4) .and. b(1) == 3)
  end subroutine

  subroutine shift_shared(k)
    integer, value :: k
    !$acc routine seq
    shared(k:) = shared(:n + 1 - k)
  end subroutine

  subroutine overlaps(k)
    integer, intent(in) :: k
    integer :: i, b(n)
    shared = [(i, i = 1, n)]
    !$acc update device(shared)
    !$acc kernels
    call shift_shared(k)
    block
      integer :: own(100)
      own = shared(k:k + 99)
      own = own(100:1:-1)
      b(:100) = own
    end block
    !$acc end kernels
    !$acc update self(shared)
    EXPECT(all(shared(k:) == [(i, i = 1, n + 1 - k)]))
    EXPECT(all(b(:100) == [(101 - i, i = 1, 100)]))
  end subroutine
end module

program main
  use assignments
  call own_elements(2)
  call late_copies(.true.)
  call overlaps(2)
  print '(a)', 'ok'
end program
