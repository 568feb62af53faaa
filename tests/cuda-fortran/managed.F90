! Under -gpu=managed, `managed` allocatables need no copies, and device data still works.
! RUN: mkdir -p %t && cd %t && accord-fortran -cuda -gpu=managed %s
! RUN: env ACC_DEVICE_TYPE=sim ./a.out | FileCheck %s
! CHECK: {{^ok$}}
module kernels
  integer, managed, allocatable :: steps(:)
contains
  attributes(global) subroutine advance(a, b)
    integer :: a(:), b(:)
    a(threadIdx%x) = a(threadIdx%x) + steps(threadIdx%x) + b(threadIdx%x)
  end subroutine
end module

program managed
  use kernels
  integer, managed, allocatable :: a(:)
  integer, device, allocatable :: b_d(:)
  integer, device :: c_d(4)
  a = [1, 2, 3, 4]
  steps = 10*a
  b_d = 100*a
  c_d = b_d
  call advance<<<1, 4>>>(a, b_d)
  call advance<<<1, 4>>>(a, c_d)
  if (any(a /= [221, 442, 663, 884]) .or. sum(b_d + c_d) /= 2000) error stop
  print '(a)', 'ok'
end program
