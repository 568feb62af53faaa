! The clauses of compute constructs and loops, private data and do concurrent.
! RUN: %{check} accord-fortran %s
#include "Inputs/expect.fh"
program compute
  use openacc
  implicit none
  integer, parameter :: n = 100
  call shapes(.true.)
  call privates(37)
  call concurrent
  print '(a)', 'ok'
contains
  subroutine shapes(yes)
    logical :: yes, on_host
    integer :: a(40, 6, 8), i, j, k
    !$acc serial copyout(on_host) self(yes)
    on_host = acc_on_device(acc_device_host)
    !$acc end serial
    EXPECT(on_host)
    a = 0
    !$acc parallel loop gang num_gangs(3) num_workers(2) vector_length(32) if(yes)
    do k = 1, 8
      !$acc loop worker
      do j = 6, 1, -1
        !$acc loop vector
        do i = 1, 40
          a(i, j, k) = a(i, j, k) + i
        end do
      end do
    end do
    !$acc kernels loop tile(2, 4) independent
    do k = 1, 8
      do j = 1, 6
        a(:, j, k) = a(:, j, k) + j * k
      end do
    end do
    !$acc parallel loop collapse(3) default(none) copy(a)
    do k = 1, 8
      do j = 1, 6
        do i = 1, 40, 2
          a(i, j, k) = -a(i, j, k)
        end do
      end do
    end do
    EXPECT(all(a == reshape([((((-1)**i * (i + j * k), i = 1, 40), j = 1, 6), k = 1, 8)], shape(a))))
  end

  subroutine privates(m)
    integer :: m, i, j, scalar, fixed(4), automatic(m), sums(n)
    integer, allocatable :: heap(:)
    allocate(heap(0:m), source=1)
    scalar = 5; fixed = 2; automatic = 3
    !$acc parallel loop gang private(heap, automatic, scalar)
    do i = 1, n
      !$acc loop vector
      do j = 1, m
        heap(j) = i
        automatic(j) = j
      end do
      scalar = heap(m) + automatic(m)
      sums(i) = scalar
    end do
    EXPECT(all(sums == [(i + m, i = 1, n)]))
    !$acc parallel loop gang vector private(fixed)
    do i = 1, n
      fixed = [i, 1, 2, i]
      sums(i) = sum(fixed)
    end do
    EXPECT(all(sums == [(2 * i + 3, i = 1, n)]))
    !$acc serial firstprivate(fixed, heap, automatic)
    fixed(1) = 0; heap(0) = 0; automatic(1) = 0; scalar = scalar + 1
    sums(1) = sum(fixed) + sum(heap) + sum(automatic) + scalar
    !$acc end serial
    EXPECT(sums(1) == 6 + m + 3 * (m - 1) + 6)
    EXPECT(all(heap == 1) .and. all(automatic == 3) .and. all(fixed == 2) .and. scalar == 5)
  end

  subroutine concurrent
    integer :: a(n, 2), t, start, pair(2), total, i, j
    start = 10; t = -1; pair = [1, 2]; total = 0; a = 0
    !$acc kernels
    do concurrent (i = 1:n, j = 1:2, i /= 3) local(t) local_init(start)
      t = i * j
      start = start + t
      a(i, j) = start
    end do
    !$acc end kernels
    EXPECT(a(3, 1) == 0 .and. a(7, 2) == 24 .and. start == 10 .and. t == -1)
    !$acc parallel
    do concurrent (i = 1:n) local_init(pair) reduce(+:total)
      pair(1 + mod(i, 2)) = i
      total = total + sum(pair)
    end do
    !$acc end parallel
    EXPECT(total == 5050 + 150 .and. all(pair == [1, 2]))
  end
end
