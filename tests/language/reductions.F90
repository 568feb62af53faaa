! Reductions of every operator and type, and every form of atomic.
! RUN: %{check} accord-fortran %s
#include "Inputs/expect.fh"
program reductions
  implicit none
  integer, parameter :: n = 100
  call operators
  call aggregates(5)
  call members(2)
  call atomics
  print '(a)', 'ok'
contains
  subroutine operators
    integer(1) :: total = 3
    integer(2) :: most = -5
    integer(8) :: mask = -1, bits = 0, parity = 1
    real :: least = 50
    real(8) :: powers = 3
    complex :: turns = (1, 0)
    complex(8) :: path = (1, 1)
    logical :: every = .true., same = .true., differ = .false.
    logical(1) :: some = .false.
    integer :: i
    !$acc parallel loop reduction(+:total, path) reduction(*:powers, turns) reduction(max:most) &
    !$acc reduction(min:least) reduction(iand:mask) reduction(ior:bits) reduction(ieor:parity) &
    !$acc reduction(.and.:every) reduction(.or.:some) reduction(.eqv.:same) reduction(.neqv.:differ)
    do i = 1, n
      total = total + 1_1
      path = path + cmplx(i, -i, 8)
      if (i <= 10) powers = powers * 2
      if (i <= 7) turns = turns * (0, 1)
      most = max(most, int(-i, 2))
      least = min(least, i + 0.5)
      mask = iand(mask, not(shiftl(1_8, mod(i, 3))))
      bits = ior(bits, shiftl(1_8, mod(i, 40)))
      parity = ieor(parity, int(i, 8))
      every = every .and. i /= 50
      some = some .or. i == 77
      same = same .eqv. i > 3
      differ = differ .neqv. i <= 5
    end do
    EXPECT(total == 103 .and. path == (5051, -5049) .and. powers == 3072 .and. turns == (0, -1))
    EXPECT(most == -1 .and. least == 1.5 .and. mask == -8 .and. bits == 2_8**40 - 1 .and. parity == 101)
    EXPECT(.not. every .and. some .and. .not. same .and. differ)
  end

  subroutine aggregates(m)
    type :: summary
      integer :: count = 0
      real(8) :: moments(2) = 1
    end type
    type(summary) :: s
    integer :: m, i, j, bins(0:1, 2), automatic(m), row, rows(n)
    real, allocatable :: heap(:)
    allocate(heap(m), source=0.0)
    bins = 1; automatic = 0
    !$acc parallel loop reduction(+:bins, s, automatic(2:3)) reduction(max:heap)
    do i = 1, n
      bins(mod(i, 2), 2) = bins(mod(i, 2), 2) + 1
      automatic(2:3) = automatic(2:3) + i
      heap(1 + mod(i, m)) = max(heap(1 + mod(i, m)), real(i))
      s%count = s%count + 1
      s%moments(2) = s%moments(2) + i
    end do
    EXPECT(all(bins(:, 2) == 51) .and. all(automatic == [0, 5050, 5050, 0, 0]))
    EXPECT(all(heap == [100, 96, 97, 98, 99]) .and. s%count == n .and. all(s%moments == [1, 5051]))
    !$acc parallel loop gang private(row)
    do i = 1, n
      row = i
      !$acc loop vector reduction(+:row)
      do j = 1, n
        row = row + j
      end do
      rows(i) = row
    end do
    EXPECT(all(rows == [(i + 5050, i = 1, n)]))
  end

  subroutine members(k)
    type :: cell
      real :: first = 1, step = 2, parts(4) = 0
    end type
    type(cell), pointer :: one
    type(cell), allocatable :: many(:)
    integer :: i, k
    allocate(one, many(3))
    !$acc parallel loop reduction(+:one%first, one%parts, many(k)%step)
    do i = 1, 10
      one%first = one%first + i * one%step
      one%parts(2) = one%parts(2) + one%step
      many(k)%step = many(k)%step + many(k)%first
    end do
    EXPECT(one%first == 111 .and. sum(one%parts) == 20 .and. all(many%step == [2, 12, 2]))
  end

  subroutine atomics
    integer :: x(9), before(n), after(n), swapped(n), seen(n), i
    real(8) :: r(4)
    logical :: flags(2)
    x = [0, 0, 0, -1, 0, 0, 0, 0, 42]; r = [0, 1024, 500, 0]; flags = .false.
    !$acc parallel loop
    do i = 1, n
      !$acc atomic
      x(1) = i + x(1)
      !$acc atomic update
      x(2) = max(i, x(2), 7)
      !$acc atomic
      x(3) = 5 - x(3)
      !$acc atomic
      x(4) = iand(x(4), not(i))
      !$acc atomic
      r(1) = r(1) - i
      !$acc atomic
      r(2) = r(2) / merge(2, 1, i <= 10)
      !$acc atomic
      r(3) = min(r(3), dble(i))
      !$acc atomic
      flags(1) = flags(1) .or. i == 5
      !$acc atomic
      flags(2) = i <= 3 .neqv. flags(2)
      !$acc atomic capture
      before(i) = x(5)
      x(5) = x(5) + 1
      !$acc end atomic
      !$acc atomic capture
      x(6) = x(6) + 1
      after(i) = x(6)
      !$acc end atomic
      !$acc atomic capture
      swapped(i) = x(7)
      x(7) = i
      !$acc end atomic
      !$acc atomic write
      x(8) = 9
      !$acc atomic read
      seen(i) = x(9)
    end do
    EXPECT(all(x(:6) == [5050, n, 0, -128, n, n]) .and. all(r == [-5050, 1, 1, 0]) .and. all(flags))
    EXPECT(sum(before) == 4950 .and. sum(after) == 5050 .and. sum(swapped) + x(7) == 5050)
    EXPECT(x(8) == 9 .and. all(seen == 42))
  end
end
