! What the markers receive, in a main program that has no `program` statement.
! RUN: %{lower} %s > %t.f90 && clang -c %{trace} -o %t.o
! RUN: flang -nocpp -w %t.f90 %t.o -o %t && %t | FileCheck %s --match-full-lines
type cell
  real :: x, y
end type
type(cell) :: cells(6)
real, allocatable :: nothing(:)
real :: grid(4, 5)
integer, parameter :: table(3) = [1, 2, 3]
integer :: loc, int, counts(2) = [5, 6]

!$acc enter data copyin(cells(2:5)%x, grid(1:4:2, 3), nothing, nothing(1:0), table) &
!$acc& async(2_2) if(size(grid) > 1)
! CHECK:      open 0
! CHECK-NEXT: value 0.1 = 1
! CHECK-NEXT: value 0.0 = 2
! CHECK-NEXT: operand 0.0 (4) none
! CHECK-NEXT: operand 0.1 (4)(5) (2)
! CHECK-NEXT: operand 0.2 none none
! CHECK-NEXT: operand 0.3 none none
! CHECK-NEXT: operand 0.4 (3) none
! CHECK-NEXT: begin 0

loc = 2
!$acc atomic capture
COUNTS (loc) = max(counts(loc), counts(1) + 4)
int = counts(loc)
!$acc end atomic
!@acc if (int /= 9 .or. counts(2) /= 9) error stop
! CHECK-NEXT: atomic 1 on 6
! CHECK-NEXT: end 1

!@acc call dummies(grid)
! CHECK-NEXT: open 2
! CHECK-NEXT: operand 2.0 (4)(-1) (4)(2)
! CHECK-NEXT: begin 2
! CHECK-NEXT: open 3
! CHECK-NEXT: begin 3
! CHECK-NEXT: open 4
! CHECK-NEXT: operand 4.0 (4) (2)
! CHECK-NEXT: begin 4
contains
subroutine dummies(assumed, absent)
  real assumed(4, *), absent(:), x, twice
  optional absent
  !$acc declare present(assumed(:, 1:2))
  twice(x) = 2 * x
  !$acc update self(absent(1:2)) if_present
  associate (absent => assumed(:, 1))
    !$acc update self(absent(1:2))
  end associate
end subroutine
end
