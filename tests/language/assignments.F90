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

  subroutine foralls()
    type(field) :: f
    real(8), allocatable :: m(:, :)
    integer :: i, order(100)
    f%u = [(i, i = 1, 100)]
    m = reshape(f%u, [10, 10])
    order = [(101 - i, i = 1, 100)]
    !$acc kernels copy(f, f%u)
    forall (i = 1:99) f%u(i) = f%u(i + 1)
    forall (i = 1:100, f%u(i) > 50) f%u(101 - i) = -f%u(i)
    forall (i = 2:10) m(:i, i) = m(:i, i - 1)
    forall (i = 1:100) order(order(i)) = order(i)
    !$acc end kernels
    EXPECT(all(f%u(:51) == [-100, (-i, i = 100, 51, -1)]) .and. f%u(52) == 53)
    EXPECT(m(1, 3) == 11 .and. m(4, 3) == 24 .and. m(10, 10) == 90)
    EXPECT(all(order == [(i, i = 1, 100)]))
  end subroutine

  subroutine targets()
    integer, allocatable, target :: a(:)
    integer, pointer :: p(:), q(:)
    integer :: i
    a = [(i, i = 1, 100)]
    p => a
    q => a(100:1:-1)
    !$acc kernels copy(a)
    p = cshift(p, 2)
    a = cshift(a, -3)
    p = q
    p(2:) = a(:99)
    !$acc end kernels
    EXPECT(all(a == [99, (i, i = 99, 1, -1)]))
  end subroutine

  subroutine lengths(k)
    integer, intent(in) :: k
    character(:), allocatable :: longer, shorter, unset
    character(3), allocatable :: fixed(:)
    character(8) :: word
    fixed = ['abc', 'def']
    word = 'abcdefgh'
    longer = 'ab'
    shorter = 'something'
    !$acc kernels
    longer = 'hello'
    shorter = word(:k) // '!'
    !$acc end kernels
    !$acc serial
    unset = longer
    fixed = fixed(2:1:-1)(:2)
    !$acc end serial
    EXPECT(len(longer) == 5 .and. len(shorter) == k + 1 .and. len(unset) == 5)
    EXPECT(all(fixed == ['de ', 'ab ']))
    EXPECT(longer == 'hello' .and. shorter == 'ab!' .and. unset == 'hello')
  end subroutine
end module

program main
  use assignments
  call own_elements(2)
  call late_copies(.true.)
  call overlaps(2)
  call foralls()
  call targets()
  call lengths(2)
  print '(a)', 'ok'
end program
