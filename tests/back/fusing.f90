! sim fuses a multiplication and an addition where the PTX does, and -gpu=nofma stops both.
! RUN: rm -rf %t && mkdir %t && cd %t && accord-fortran -O2 -save-temps %s -o program
! RUN: grep fma.rn.f64 fusing.ptx
! RUN: env ACC_DEVICE_TYPE=sim ./program | grep -x 'T T T'
!
! ptxas fuses `mul` and `add` by itself, unless they name a rounding mode.
! RUN: accord-fortran -O2 -gpu=nofma -save-temps %s -o unfused
! RUN: not grep -E 'fma\.|(mul|add|sub)\.f64' fusing.ptx
! RUN: env ACC_DEVICE_TYPE=sim ./unfused | grep -x 'F F F'
program fusing
  implicit none
  real(8) :: a(3), b(1), results(3)
  integer :: i

  a = 1 + 2d0**(-30) + command_argument_count()
  b = 1 + 2d0**(-29)
  !$acc parallel loop copyin(a, b) copyout(results)
  do i = 1, 1
    results(1) = a(1) * a(1) - b(i)
    results(2) = b(i) - a(2) * a(2)
    results(3) = b(i) + a(3) * (-a(1))
  end do
  print '(l1, 2l2)', abs(results) == 2d0**(-60)
end program
