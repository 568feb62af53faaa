! The sum of the cubes up to n, on the device.
module cubes
  implicit none
contains
  integer function sum_of_cubes(n) bind(c)
    integer, value :: n
    integer :: i, total
    total = 0
    !$acc parallel loop reduction(+:total)
    do i = 1, n
      total = total + i * i * i
    end do
    sum_of_cubes = total
  end function
end module
