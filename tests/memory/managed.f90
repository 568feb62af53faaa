! Each way in which Fortran allocates gives managed memory, and descriptors of it still get attached.
! RUN: rm -rf %t && mkdir %t && cd %t
! RUN: accord-fortran -gpu=managed %s -o program
! RUN: ./program
! RUN: accord check -gpu=managed %s 2>&1 | count 0
module fields
  implicit none
  real, allocatable :: weights(:)
  !$acc declare create(weights)
  type :: cell
    real, allocatable :: values(:)
  end type
contains
  real function weight(i)
    !$acc routine seq
    integer, intent(in) :: i
    weight = weights(i)
  end function
end module

program managed
  use fields
  use openacc
  implicit none
  type(cell), allocatable :: cells(:), copies(:)
  type(cell) :: fixed
  real, pointer :: total(:)
  integer :: i, status

  !$acc enter data create(fixed)
  allocate (cells(3), stat=status)
  allocate (total(3), source=0.0)
  allocate (fixed%values(3), source=100.0)
  !$acc enter data copyin(fixed%values)
  weights = [1, 2, 3]
  do i = 1, 3
    cells(i)%values = [10.0 * i]
  end do
  copies = cells
  if (.not. acc_is_present(total)) error stop 'pointer'

  !$acc parallel loop
  do i = 1, 3
    total(i) = fixed%values(i) + copies(i)%values(1) + weight(i)
  end do
  if (any(total /= [111, 122, 133])) error stop 'total'
  !$acc exit data delete(fixed)
  deallocate (total, cells, copies, weights)
end program
