! Short loops over a private array are unrolled, so that the array needs no memory on a GPU.
! RUN: rm -rf %t && mkdir %t && cd %t && accord-fortran -O2 -c -save-temps %s
! RUN: FileCheck %s --input-file %t/registers.ptx
! CHECK: .entry
! CHECK-NOT: .local
! CHECK-COUNT-40: ld.global.nc
! CHECK-NOT: .local
subroutine running_sums(n, from, to)
  integer :: n, i, k
  real :: from(n, 40), to(n, 40), sums(0:40)
  !$acc parallel loop private(sums)
  do i = 1, n
    sums(0) = 0
    do k = 1, 40
      sums(k) = sums(k - 1) + from(i, k)
    end do
    do k = 1, 40
      to(i, k) = sums(41 - k)
    end do
  end do
end subroutine running_sums

! So are nests, with loops whose lengths follow from the outer indices.
! CHECK: .entry
! CHECK-NOT: .local
! CHECK-COUNT-4: st.global
! CHECK-NOT: .local
subroutine eliminate(n, matrices, sides)
  integer :: n, cell, i, j, k
  real :: matrices(n, 5, 5), sides(n, 5), a(5, 5), b(5)
  !$acc parallel loop gang vector private(a, b)
  do cell = 1, n
    a = matrices(cell, :, :)
    b = sides(cell, :)
    do k = 1, 5
      do i = k + 1, 5
        do j = k + 1, 5
          a(i, j) = a(i, j) - a(i, k)/a(k, k)*a(k, j)
        end do
        b(i) = b(i) - a(i, k)/a(k, k)*b(k)
      end do
    end do
    sides(cell, :) = b
  end do
end subroutine
