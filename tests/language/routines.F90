! Routines at each level and in other files, bind, nohost and declare.
! RUN: %{check} accord-fortran %S/Inputs/library.f90 %s
#include "Inputs/expect.fh"
module levels
  implicit none
contains
  real function row_sum(row)
    !$acc routine vector
    real :: row(:)
    integer :: i
    row_sum = 0
    !$acc loop vector reduction(+:row_sum)
    do i = 1, size(row)
      row_sum = row_sum + row(i)
    end do
  end

  subroutine plane_sums(plane, sums)
    !$acc routine worker
    real :: plane(:, :), sums(:)
    integer :: j
    !$acc loop worker
    do j = 1, size(sums)
      sums(j) = row_sum(plane(:, j))
    end do
  end

  subroutine all_sums(cube, sums)
    !$acc routine gang
    real :: cube(:, :, :), sums(:, :)
    integer :: k
    !$acc loop gang
    do k = 1, size(sums, 2)
      call plane_sums(cube(:, :, k), sums(:, k))
    end do
  end

  integer function place()
    !$acc routine seq bind(on_device)
    place = 0
  end

  subroutine declared(result, m)
    use library
    integer :: m, i
    real :: result(m), work(m)
    !$acc declare copyout(result) create(work)
    !$acc parallel loop
    do i = 1, m
      work(i) = weights(1 + mod(i, 3)) + table(1)
    end do
    !$acc kernels
    result = scaled(work)
    !$acc end kernels
  end
end

program routines
  use openacc
  use levels
  use library
  implicit none
  real :: cube(50, 3, 4), sums(3, 4), result(6)
  integer :: j, k
  allocate(table(2), source=1.0)
  !$acc update device(table)
  cube = 2
  !$acc parallel loop gang collapse(2)
  do k = 1, 4
    do j = 1, 3
      call scale_row(cube(:, j, k))
    end do
  end do
  !$acc parallel num_gangs(3)
  call all_sums(cube, sums)
  !$acc end parallel
  EXPECT(all(sums == 350))
  deallocate(table)
  table = [10, 20, 30]
  factor = 2
  !$acc update device(table, factor)
  call declared(result, 6)
  EXPECT(all(result == [44, 46, 42, 44, 46, 42]))
  !$acc serial copyout(j)
  j = place()
  !$acc end serial
  EXPECT(place() == 0 .and. (j == 1 .or. .not. APART))
  print '(a)', 'ok'
end
