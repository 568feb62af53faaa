! An array statement is one parallel launch, on members too, and the host neither reads the device
! nor waits before the end. tests/generator checks what they compute.
! RUN: mkdir -p %t.modules
! RUN: accord-fortran -acc=sim -Minfo -module-dir %t.modules %s -o %t 2>&1 | not grep sequential
! RUN: env ACC_DEVICE_TYPE=sim ACCORD_NOTIFY=11 %t 2>&1 | sed -n '/function=one_each/,$p' \
! RUN:   | FileCheck %s --implicit-check-not=launch --implicit-check-not=load --implicit-check-not=wait
module sheets
  implicit none
  type :: sheet
    real(8), allocatable :: f(:, :), g(:, :)
    real(8), pointer :: p(:, :)
    integer, allocatable :: k(:, :)
    real(8) :: total
  end type
contains
  subroutine one_each(s, list, v, n)
    class(sheet) :: s
    type(sheet) :: list(2)
    integer :: n, i, j
    real(8) :: v(n)
    !$acc kernels default(present)
    s%f(0, :) = s%f(n - 1, :) ! CHECK: launch {{.*}} line=[[@LINE]]
    v(:) = maxval(abs(s%f - s%g), dim=2) ! CHECK: launch {{.*}} line=[[@LINE]]
    s%f = s%f + s%g*spread(v, 1, n) ! CHECK: launch {{.*}} line=[[@LINE]]
    v(:) = findloc(s%f > 3, .true., dim=1) ! CHECK: launch {{.*}} line=[[@LINE]]
    s%g = cshift(s%f, 1, 1) + eoshift(s%f, -1, dim=1) - s%g ! CHECK: launch {{.*}} line=[[@LINE]]
    v(:) = norm2(s%f - s%p, dim=1) ! CHECK: launch {{.*}} line=[[@LINE]]
    s%f = matmul(s%g, s%p) ! CHECK: launch {{.*}} line=[[@LINE]]
    v(:) = iany(s%k + 1, dim=1) ! CHECK: launch {{.*}} line=[[@LINE]]
    where (s%f < 0) ! CHECK: launch {{.*}} line=[[@LINE]]
      s%f = s%g
    elsewhere (s%f > 1)
      where (s%k == 0) s%p = s%f
    elsewhere
      s%g = 2*s%f
    end where
    v(:) = minloc(s%f, dim=2, back=.true.) ! CHECK: launch {{.*}} line=[[@LINE]]
    where (list(2)%f < 0) list(2)%f = 0 ! CHECK: launch {{.*}} line=[[@LINE]]
    forall (i=0:n - 1, j=0:n - 1) s%f(i, j) = s%g(j, i) ! CHECK: launch {{.*}} line=[[@LINE]]
    !$acc end kernels
    ! CHECK: wait
  end subroutine

  ! No result keeps the next statement from being launched.
  subroutine results(s)
    type(sheet) :: s
    real(8) :: change, norms(2)
    integer :: peak(2)
    !$acc kernels present(s)
    change = maxval(abs(s%f - s%g)) ! CHECK: launch {{.*}} line=[[@LINE]]
    peak = maxloc(s%f) ! CHECK: launch {{.*}} line=[[@LINE]]
    norms(1) = norm2(s%f) ! CHECK: launch {{.*}} line=[[@LINE]]
    norms(2) = sum(abs(s%g)) ! CHECK: launch {{.*}} line=[[@LINE]]
    s%g(:, :) = 0 ! CHECK: launch {{.*}} line=[[@LINE]]
    !$acc end kernels
    ! CHECK: wait
    if (change < 0 .or. any(peak < 1) .or. any(norms < 0)) error stop
  end subroutine

  ! The two faces are almost one iteration of the outer loop apart.
  subroutine wrap(a)
    real(8), allocatable :: a(:, :, :)
    !$acc kernels
    a(:, lbound(a, 2), :) = a(:, ubound(a, 2), :)
    !$acc end kernels
  end subroutine

  ! Its pieces run in order, but that is nothing for the user to cure.
  subroutine choose(a, b)
    real(8) :: a(:), b(:)
    !$acc kernels
    b = pack(a, a > 0, b)
    !$acc end kernels
  end subroutine
end module

use sheets
integer, parameter :: n = 20
type(sheet) :: s, list(2)
real(8) :: v(n)
allocate (s%f(0:n - 1, 0:n - 1), s%g(0:n - 1, 0:n - 1), s%p(n, n), list(2)%f(n, n), source=1d0)
allocate (s%k(n, n), source=0)
!$acc enter data copyin(s, s%f, s%g, s%p, s%k, list, list(2)%f) create(v)
call one_each(s, list, v, n)
call results(s)
end
