! What a construct takes from around it, and what it gives back.
! RUN: %{check} accord-fortran %s
#include "Inputs/expect.fh"
module procedures
  implicit none
  integer, parameter :: n = 100
  type base
    integer :: v = 1
  end type
  type, extends(base) :: wide
    integer :: w = 0
  end type
contains
  subroutine other_names
    integer, target :: count
    integer, pointer :: alias
    integer :: seen(n), words(n), third, cells(n), i
    equivalence (words(3), third)
    count = 0
    alias => count
    !$acc kernels
    do i = 1, n
      alias = alias + 2
      seen(i) = count
    end do
    !$acc end kernels
    EXPECT(count == 2 * n .and. seen(5) == 10)
    words = 4
    !$acc kernels
    do i = 1, n
      words(i) = words(i) - third
    end do
    !$acc end kernels
    EXPECT(all(words(:3) == 0) .and. all(words(4:) == 4))
    cells = 4
    associate (second => cells(2))
      !$acc kernels
      do i = 1, n
        cells(i) = cells(i) - second
      end do
      !$acc end kernels
    end associate
    EXPECT(all(cells(:2) == 0) .and. all(cells(3:) == 4))
  end subroutine

  subroutine pointers_that_change
    real, target :: x(n), y(n)
    real, pointer :: old(:), new(:), spare(:), part(:)
    integer :: step
    x = 0; old => x; new => y
    nullify (spare, part)
    !$acc kernels copy(x, y)
    do step = 1, 3
      new = old + 1
      spare => old; old => new; new => spare
    end do
    !$acc end kernels
    EXPECT(associated(old, y) .and. associated(new, x) .and. all(old == 3))
    !$acc serial copy(x)
    part => x(11:30:2)
    !$acc end serial
    EXPECT(associated(part, x(11:30:2)))
  end subroutine

  function squares(count) result(values)
    integer, intent(in) :: count
    integer :: values(count), i
    !$acc parallel loop copyout(values)
    do i = 1, count
      values(i) = i * i
    end do
  end function

  subroutine function_result
    integer :: table(n)
    !$acc data create(table)
    table = squares(n)
    EXPECT(table(n) == n * n)
    !$acc end data
  end subroutine

  integer function or_zero(values, i)
    !$acc routine seq
    integer, optional :: values(:)
    integer :: i
    or_zero = 0
    if (present(values)) or_zero = values(i)
  end function

  subroutine passes_on(a, extra)
    integer :: a(:), i
    integer, optional :: extra(:)
    !$acc parallel loop
    do i = 1, size(a)
      a(i) = a(i) + or_zero(extra, i)
    end do
  end subroutine

  subroutine optional_of_the_host(words)
    character(len=3), optional :: words(2:)
    call inner
  contains
    subroutine inner
      integer :: i
      !$acc parallel loop
      do i = 2, n + 1
        words(i) = 'ab' // achar(i)
      end do
    end subroutine
  end subroutine

  subroutine strings(word)
    character(len=*) :: word
    character(len=4), allocatable :: tag
    allocate (tag)
    !$acc serial
    tag = word(:len_trim(word))
    word = tag // '!'
    !$acc end serial
    EXPECT(tag == 'ab' .and. word == 'ab  !')
  end subroutine

  subroutine aligned_equivalence
    complex(8) :: whole(4), last
    equivalence (whole(4), last)
    !$acc serial
    whole = (1, 2)
    !$acc end serial
    EXPECT(last == (1, 2) .and. mod(loc(whole), 16) == 0)
  end subroutine

  subroutine plain_structures
    type pair
      integer :: counts(3)
      real :: weight
    end type
    type(pair), allocatable :: one
    type(pair), save :: all(4)
    integer :: k
    allocate (one)
    k = 2
    !$acc serial
    one = pair(k, 1.5)
    all = pair(k + 1, 2.5)
    !$acc end serial
    EXPECT(one%counts(3) == 2 .and. all(4)%counts(1) == 3)
  end subroutine

  subroutine shares_extents(x)
    class(base) :: x(:)
    integer :: i
    !$acc parallel loop
    do i = 1, size(x)
      x(i)%v = i
    end do
    !$acc kernels
    x%v = 2 * x%v
    !$acc end kernels
  end subroutine
end module

program given_back
  use procedures
  integer :: a(n), b(2 * n)
  type(wide) :: x(n)
  character(len=3) :: words(n)
  character(len=6) :: word = "ab"
  call strings(word)
  call optional_of_the_host(words)
  EXPECT(words(64) == "abA")
  call aligned_equivalence
  call plain_structures
  call other_names
  call pointers_that_change
  call function_result
  a = 1; b = 2
  call passes_on(a)
  call passes_on(a, b(::2))
  EXPECT(all(a == 3))
  call shares_extents(x)
  EXPECT(x(n)%v == 2 * n .and. all(x%w == 0))
  print '(a)', 'ok'
end program
