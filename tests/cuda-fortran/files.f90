! Kernels, device procedures, device data and types from other files, under -cuda.
! RUN: rm -rf %t && mkdir -p %t/modules && cd %t
! RUN: accord-fortran -c -module modules %S/Inputs/library.cuf %S/Inputs/kernels.cuf
! RUN: accord-fortran -cuda -Imodules %s library.o kernels.o && ./a.out | FileCheck %s
! RUN: accord check %S/Inputs/library.cuf %S/Inputs/kernels.cuf %s 2>&1 | FileCheck %s
! CHECK-NOT: warning
! CHECK: {{^ok$}}
! RUN: not env ACC_DEVICE_TYPE=multicore ./a.out 2>&1 | FileCheck %s --check-prefix=CPU
! CPU: no code for the multicore device
program files
  use kernels, only: turn, grid, steps => shifts
  allocate (steps(8))
  steps = 1000
  call once
  call once
  print '(a)', 'ok'
contains
  subroutine once
    type(grid) :: g
    integer :: cells(8)
    allocate (g%cells(8))
    g%cells = [(i, i=1, 8)]
    call turn<<<1, 8>>>(g%cells)
    cells = g%cells
    if (any(cells /= [(101*i + 1000, i=8, 1, -1)])) error stop
  end subroutine
end program
