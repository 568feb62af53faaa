! Data clauses, reference counts, attachment, host_data and queues.
! RUN: %{check} accord-fortran %s
#include "Inputs/expect.fh"
program data
  use openacc
  implicit none
  integer, parameter :: n = 100
  integer :: i
  call clauses
  call counts
  call members
  call device_addresses
  call queues
  print '(a)', 'ok'
contains
  subroutine clauses
    integer :: from(n), to(n), both(-4:5, 3), scratch(n), zeroed(n), j
    from = [(i, i = 1, n)]; to = -1; both = 1; scratch = -1; zeroed = -1
    !$acc data copyin(from) copyout(to) copy(both(:, 2:3)) create(scratch) copyout(zero: zeroed)
    !$acc parallel loop present(from, to)
    do j = 1, n
      scratch(j) = from(j) + 1
      to(j) = scratch(j)
    end do
    !$acc kernels
    both(:, 3) = both(:, 2) + 1
    !$acc end kernels
    EXPECT(.not. APART .or. (to(1) == -1 .and. all(both == 1)))
    !$acc end data
    EXPECT(all(to == from + 1) .and. sum(both) == 40)
    EXPECT(.not. APART .or. (all(scratch == -1) .and. all(zeroed == 0)))
  end

  subroutine counts
    integer, allocatable :: a(:, :)
    allocate(a(0:3, 4), source=0)
    !$acc enter data copyin(a)
    !$acc enter data create(a(:, 2))
    !$acc serial present(a)
    a = 7
    !$acc end serial
    !$acc exit data copyout(a)
    !$acc update self(a(1:2, 2:3))
    EXPECT(count(a == 7) == merge(4, 16, APART))
    !$acc exit data copyout(a) finalize
    EXPECT(all(a == 7) .and. (acc_is_present(a) .neqv. APART))
    !$acc update device(a) if_present
  end

  subroutine members
    type :: list
      real, allocatable :: values(:)
      real, pointer :: shared(:)
    end type
    type(list), allocatable :: lists(:)
    real, target :: offsets(3) = [1, 2, 3]
    integer :: j, k
    allocate(lists(3))
    !$acc enter data copyin(lists, offsets)
    do k = 1, 3
      allocate(lists(k)%values(k:n))
      lists(k)%shared => offsets
      !$acc enter data create(lists(k)%values) attach(lists(k)%shared)
    end do
    !$acc parallel loop gang default(present)
    do k = 1, 3
      !$acc loop vector
      do j = lbound(lists(k)%values, 1), n
        lists(k)%values(j) = j * lists(k)%shared(k)
      end do
    end do
    do k = 1, 3
      !$acc exit data copyout(lists(k)%values) detach(lists(k)%shared)
      EXPECT(all(lists(k)%values == [(j * k, j = k, n)]))
    end do
    !$acc exit data delete(lists, offsets)
  end

  subroutine fill(device)
    real :: device(n)
    !$acc parallel loop deviceptr(device)
    do i = 1, n
      device(i) = i
    end do
  end

  subroutine device_addresses
    real :: fixed(n)
    real, allocatable :: heap(:)
    allocate(heap(n))
    !$acc data copyout(fixed, heap)
    !$acc host_data use_device(fixed, heap)
    call fill(fixed)
    call fill(heap)
    !$acc end host_data
    !$acc end data
    EXPECT(sum(fixed) == 5050 .and. all(heap == fixed))
  end

  subroutine queues
    integer :: a(n), b(n)
    a = 0; b = 0
    !$acc data copy(a, b)
    !$acc kernels async(1)
    a = 1
    !$acc end kernels
    !$acc kernels async(2) wait(1)
    b = a + 1
    !$acc end kernels
    !$acc update self(b) async(2)
    EXPECT(acc_get_device_type() /= acc_device_sim .or. all(b == 0))
    !$acc wait(2)
    EXPECT(all(b == 2))
    !$acc end data
  end
end
