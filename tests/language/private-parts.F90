! Private, firstprivate and reduced elements, sections, strided arrays, strings and allocatables.
! RUN: %{check} accord-fortran %s
#include "Inputs/expect.fh"
program private_parts
  implicit none
  integer, parameter :: n = 100
  type padded
    real(8) :: weight = 0
    integer(1) :: count = 0
  end type
  type holder
    integer :: step = 2
    integer, allocatable :: sums(:)
  end type
  type(padded) :: items(3)
  integer, target :: table(4, 6)
  integer, pointer :: backwards(:, :)
  integer :: i, work(8)
  character(len=6) :: tag = 'copper', tags(2) = ['silver', 'nickel']
  character(kind=4, len=3) :: wide = 4_'tin'

  call elements(3)
  table = reshape([(i, i = 1, 24)], [4, 6])
  call strided(table(2, :), 2, 4)
  call strided(table(3, 6:1:-1), 23, -4)
  backwards => table(4:1:-2, 1:6:2)
  call strided_plane(backwards)
  EXPECT(table(4, 1) == 54 .and. table(2, 5) == 68 .and. table(3, 1) == 3 .and. table(4, 2) == 8)
  call assumed_size(work, 4)
  call strings(tag, tags, wide)
  EXPECT(tag == 'copper' .and. tags(2) == 'nickel' .and. wide == 4_'tin')
  call allocatables
  call records(items)
  print '(a)', 'ok'
contains
  subroutine elements(m)
    integer :: m, i, j, x(0:12), g(4, 4)
    real(8), allocatable :: h(:, :)
    allocate (h(m, m), source=1d0)
    do j = 1, m
      !$acc kernels
      !$acc loop reduction(+:h(j, 2))
      do i = 1, n
        h(j, 2) = h(j, 2) + i * h(j, 1)
      end do
      !$acc end kernels
    end do
    EXPECT(all(h(:, 2) == 5051) .and. all(h(:, 3) == 1))
    !$acc parallel loop reduction(+:h(1, 1), h(2, 1)) reduction(max:h(3, 3))
    do i = 1, n
      h(1 + mod(i, 2), 1) = h(1 + mod(i, 2), 1) + h(3, 1)
      h(3, 3) = max(h(3, 3), h(1, 2) + i)
    end do
    EXPECT(all(h(:, 1) == [51, 51, 1]) .and. h(3, 3) == 5151)
    x = 1
    do j = 1, 11
      !$acc parallel reduction(+:x(j))
      !$acc loop
      do i = 0, j - 1
        x(j) = x(j) + x(i)
      end do
      !$acc end parallel
    end do
    EXPECT(x(11) == 2048 .and. x(12) == 1)
    g = 2
    !$acc parallel loop reduction(+:g(2, :)) reduction(+:g(3:4, 3:1:-2))
    do i = 1, n
      g(2, 1 + mod(i, 4)) = g(2, 1 + mod(i, 4)) + g(1, 1 + mod(i, 4))
      g(3 + mod(i, 2), 3) = g(3 + mod(i, 2), 3) + g(3 + mod(i, 2), 2)
    end do
    EXPECT(all(g(2, :) == 52) .and. all(g(3:4, 3) == 102) .and. sum(g) == 432)
  end subroutine

  subroutine strided(v, first, step)
    integer :: v(:), first, step, out(n), i, k
    !$acc parallel loop firstprivate(v)
    do i = 1, n
      out(i) = v(1 + mod(i, 6))
    end do
    EXPECT(all(out == [(first + step * mod(i, 6), i = 1, n)]))
    !$acc parallel loop gang firstprivate(v)
    do i = 1, n
      v(2) = i
      out(i) = v(2) + v(6)
    end do
    EXPECT(all(out == [(i + first + 5 * step, i = 1, n)]))
    !$acc parallel loop firstprivate(v(2:4))
    do i = 1, n
      out(i) = v(2 + mod(i, 3))
    end do
    EXPECT(all(out == [(first + step * (1 + mod(i, 3)), i = 1, n)]))
    !$acc parallel loop private(v)
    do i = 1, n
      do k = 1, 6
        v(k) = i * k
      end do
      out(i) = sum(v)
    end do
    EXPECT(all(out == [(21 * i, i = 1, n)]) .and. v(2) == first + step)
    ! Flang has worked out where v(2) is, and a descriptor to pass on, before this construct.
    !$acc parallel loop private(v)
    do i = 1, n
      call fill(v, i)
      v(2) = 0
      out(i) = v(1 + mod(i, 6))
    end do
    EXPECT(all(out == [(merge(0, i, mod(i, 6) == 1), i = 1, n)]))
    !$acc parallel loop reduction(+:v)
    do i = 1, 60
      v(1 + mod(i, 6)) = v(1 + mod(i, 6)) + 1
    end do
    EXPECT(all(v == [(first + step * i + 10, i = 0, 5)]))
    v = v - 10
  end subroutine

  subroutine fill(v, value)
    !$acc routine seq
    integer :: v(:), value
    v = value
  end subroutine

  ! The last member of a padded element lies beyond what the members alone add up to.
  subroutine records(items)
    type(padded) :: items(3)
    type(holder) :: whole
    integer :: out(n), i
    !$acc parallel loop
    do i = 1, 3
      items(i)%count = i
    end do
    EXPECT(all(items%count == [1, 2, 3]))
    !$acc parallel loop gang firstprivate(items)
    do i = 1, n
      items(1)%count = i
      out(i) = items(1)%count + items(3)%count
    end do
    EXPECT(out(4) == 7)
    allocate (whole%sums(2), source=1)
    !$acc parallel loop reduction(+:whole%sums)
    do i = 1, n
      whole%sums(2) = whole%sums(2) + whole%step
    end do
    EXPECT(all(whole%sums == [1, 201]))
  end subroutine

  subroutine strided_plane(p)
    integer, pointer :: p(:, :)
    integer :: i
    !$acc parallel loop reduction(+:p)
    do i = 1, 300
      p(1 + mod(i, 2), 1 + mod(i, 3)) = p(1 + mod(i, 2), 1 + mod(i, 3)) + 1
    end do
  end subroutine

  subroutine assumed_size(w, m)
    integer :: w(*), m, out(n), i, k
    !$acc parallel loop private(w(1:m))
    do i = 1, n
      do k = 1, m
        w(k) = i
      end do
      out(i) = w(1) + w(m)
    end do
    EXPECT(out(7) == 14)
  end subroutine

  subroutine strings(one, several, wide)
    character(len=*) :: one, several(:)
    character(kind=4, len=*) :: wide
    character(len=:), allocatable :: deferred, list(:)
    character(len=len(one) + 1) :: automatic(2)
    integer :: out(n), i
    deferred = 'iron'
    list = ['lead', 'zinc']
    !$acc parallel loop private(one, several, wide, deferred, list, automatic)
    do i = 1, n
      one(6:6) = achar(i)
      several(2)(6:6) = achar(i)
      wide(3:3) = char(i, 4)
      deferred(4:4) = achar(i)
      list(2)(4:4) = achar(i)
      automatic(2)(7:7) = achar(i)
      out(i) = iachar(one(6:6)) + iachar(several(2)(6:6)) + ichar(wide(3:3)) + len(deferred) + &
               iachar(deferred(4:4)) + iachar(list(2)(4:4)) + iachar(automatic(2)(7:7))
    end do
    EXPECT(all(out == [(6 * i + 4, i = 1, n)]) .and. deferred == 'iron' .and. list(2) == 'zinc')
    !$acc parallel loop gang firstprivate(one, several, wide, deferred, list)
    do i = 1, n
      one(1:1) = 'a'
      deferred(1:1) = 'a'
      out(i) = count([one == 'aopper', several(2) == 'nickel', wide(3:3) == 4_'n', &
                      deferred == 'aron', list(2) == 'zinc'])
    end do
    EXPECT(all(out == 5) .and. deferred == 'iron')
  end subroutine

  subroutine allocatables
    real(8), allocatable :: work(:), plane(:, :), one, total, never(:)
    real(8), pointer :: chain(:), view(:)
    real(8), target :: a(2, n)
    integer :: i, k
    allocate (work(4), plane(0:1, 2), one, total, chain(3))
    total = 1
    !$acc data copyout(a)
    !$acc kernels default(present)
    !$acc loop independent private(work, plane, one, chain)
    do i = 1, n
      do k = 1, 4
        work(k) = i * k
      end do
      plane = i
      one = i
      chain(3) = i
      a(1, i) = work(2) + work(4) + sum(plane) + one + chain(3)
    end do
    !$acc loop private(work)
    do i = 1, n
      work = i
      a(2, i) = sum(work)
    end do
    !$acc end kernels
    !$acc end data
    EXPECT(a(1, 7) == 84 .and. a(2, 7) == 28)
    nullify (view)
    !$acc kernels loop independent private(view, never) reduction(+:total)
    do i = 1, n
      view => a(:, i)
      if (.not. allocated(never)) total = total + view(2)
    end do
    EXPECT(total == 20201)
  end subroutine
end program
