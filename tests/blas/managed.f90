! A generic call on managed data goes to the GPU from inside host_data, and otherwise to the host.
! RUN: clang -shared -fPIC %S/Inputs/cublas.c -o %t.so
! RUN: accord-fortran -cudalib=cublas -gpu=managed %s -o %t
! RUN: %{on-stand-in} ACCORD_CUBLAS=%t.so %t | FileCheck %s --implicit-check-not=ddot
! RUN: %t
! RUN: accord check -gpu=managed %s 2>&1 | count 0
! CHECK: ddot 14
program managed
  use cublas
  implicit none
  real(8), allocatable :: x(:)
  real(8) :: ones(3) = 1

  x = [1, 2, 3]
  !$acc host_data use_device(x)
  if (ddot(3, x, 1, x, 1) /= 14) error stop
  if (ddot(3, x, 1, ones, 1) /= 6) error stop
  !$acc end host_data
  if (ddot(2, x, 1, x, 1) /= 5) error stop
end program
