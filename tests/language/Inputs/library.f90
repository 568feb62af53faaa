! Routines and data that routines.F90 uses from another file.
module library
  implicit none
  real, parameter :: weights(3) = [1, 2, 3]
  integer :: factor = 3
  real, allocatable :: table(:)
  !$acc declare copyin(factor) create(table)
contains
  elemental real function scaled(value)
    !$acc routine seq
    real, intent(in) :: value
    scaled = factor * value + table(2)
  end

  subroutine scale_row(row)
    !$acc routine vector
    real :: row(:)
    integer :: i
    !$acc loop vector
    do i = 1, size(row)
      row(i) = scaled(row(i))
    end do
  end
end

integer function on_device()
  !$acc routine seq nohost
  on_device = 1
end
