! A copy on a queue follows a synchronous loop. The stand-in refuses one that could overtake it.
! RUN: accord-fortran -O2 %s -o %t && %{on-idle-gpu} %t
program deferral
  use openacc
  use iso_c_binding
  implicit none
  real(8) :: a(100), b(100)
  type(c_ptr) :: address
  integer :: i, round

  !$acc data create(a)
  address = acc_deviceptr(a)
  do round = 1, 3
    !$acc parallel loop present(a)
    do i = 1, 100
      a(i) = i
    end do
    call acc_memcpy_from_device_async(b, address, 800, 1)
    !$acc wait(1)
  end do
  !$acc end data
end program
