! Program units: where `routine` and `declare` belong, and which indices become private.
! RUN: %{lower} --directives %s | FileCheck %s --match-full-lines
! RUN: rm -rf %t && mkdir %t && %{lower} %s > %t/units.f90
! RUN: flang -nocpp -w -module-dir %t -S -emit-llvm %t/units.f90 -o - | FileCheck %s --check-prefix=IR
! RUN: not grep accord_marker %t/state.mod %t/tools.mod
module State
  real, allocatable :: Grid(:)
  !$ACC Declare Create(Grid)
end module
! CHECK:      units.f90:8-8: declare global module=state
! CHECK-NEXT:   create {Grid base=Grid root=grid}
! IR: define void @_QMstatePaccord_declare_0_state()

module tools
  use state
  implicit none (type, external)
  integer, parameter :: rank = 2
  type shape
    real :: function
  contains
    procedure, nopass :: norm
  end type
  interface
    real(8) function Elsewhere(x)
      !$acc routine seq bind(Other)
    end function
  end interface
  !$acc declare copyin(rank)
contains
  pure recursive real(kind(1.0)) function norm(x) result(total)
    !$acc routine vector
    implicit none
    real, intent(in) :: x(:)
    integer :: i
    total = 0
    !$acc loop vector reduction(max:total)
    do i = 1, size(x); total = max(total, x(i)); end do
  end function
! CHECK-NEXT: units.f90:25-25: routine routine=elsewhere module=tools
! CHECK-NEXT:   seq
! CHECK-NEXT:   bind other
! CHECK-NEXT: units.f90:28-28: declare global module=tools
! CHECK-NEXT:   copyin {rank base=rank root=rank}
! CHECK-NEXT: units.f90:31-31: routine routine=norm module=tools
! CHECK-NEXT:   vector
! CHECK-NEXT: units.f90:36-37: loop [i]
! CHECK-NEXT:   vector
! CHECK-NEXT:   reduction operator=2 {total base=total root=total}
! CHECK-NEXT:   private {i base=i root=i implicit}

  subroutine nests(a, s)
    real :: a(:, :, :), s, t
    integer :: i, j, k
    !$acc kernels copy(a(2:, ::2, 3))
    !$acc loop collapse(rank)
    rows: do i = 1, 2
      do j = 1, 2
        do k = 1, 2
          block
            integer :: m
            do m = 1, 2
            end do
          end block
        end do
      end do
    end do rows
    !$acc end loop
    do concurrent (integer :: p = 1:2, q = 1:2, a(p, q, 1) > 0) local(t) reduce(+:s)
      s = s + 1
    end do
    !$acc endkernels
  end subroutine
end module
! CHECK-NEXT: units.f90:54-71: kernels
! CHECK-NEXT:   copy {a(2:, ::2, 3) base=a root=a 2.. .. 3..3}
! CHECK-NEXT:   private {k base=k root=k implicit}
! CHECK-NEXT: units.f90:55-66: loop [i] [j]
! CHECK-NEXT:   collapse
! CHECK-NEXT:   private {i base=i root=i implicit}
! CHECK-NEXT:   private {j base=j root=j implicit}
! CHECK-NEXT: units.f90:68-70: loop implicit [p] [q]
! CHECK-NEXT:   auto
! CHECK-NEXT:   private {t base=t root=t}
! CHECK-NEXT:   reduction operator=0 {s base=s root=s}
