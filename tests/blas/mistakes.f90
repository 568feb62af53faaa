! What an ordinary build says about a wrong call.
! RUN: accord-fortran -g -cudalib=cublas %s -o %t
! RUN: %{status} %t side | FileCheck %s --check-prefix SIDE
! RUN: %{status} %{on-stand-in} %t side | FileCheck %s --check-prefix SIDE
! RUN: %{status} %t absent | FileCheck %s --check-prefix ABSENT
! RUN: %{status} %t extent | FileCheck %s --check-prefix EXTENT
! RUN: %{status} %t value | FileCheck %s --check-prefix VALUE
! RUN: accord-fortran -O2 -cudalib=cublas %s -o %t
! RUN: %{status} %t side | FileCheck %s --check-prefix NO-LINES
program mistakes
  use cublas
  implicit none
  real(8) :: state(8), forcing(8), spare(8)
  character(8) :: mistake

  call get_command_argument(1, mistake)
  !$acc enter data create(state, forcing)
  ! NO-LINES: mistakes.f90:{{[0-9]+}}: error: daxpy is given a host address for `forcing`
  !$acc host_data use_device(state)
  ! SIDE: mistakes.f90:[[@LINE+3]]: error: daxpy is given a host address for `forcing`, its argument 3 (x) [host-pointer]
  ! SIDE: help: make the call inside !$acc host_data use_device(forcing)
  ! SIDE: status 70
  if (mistake == 'side') call daxpy(8, 1d0, forcing, 1, state, 1)
  ! ABSENT: error: cublasDcopy is given a host address for argument 4 (y) [host-pointer]
  if (mistake == 'absent') call cublasDcopy(8, state, 1, spare, 1)
  ! EXTENT: error: dscal runs past the end of `state`, its argument 3 (x) [out-of-bounds]
  ! EXTENT: reach byte 72 of 64
  if (mistake == 'extent') call dscal(5, 2d0, state, 2)
  ! VALUE: mistakes.f90:[[@LINE+2]]: error: argument 6 (lda) of dtrsv has an invalid value
  ! VALUE: status 1
  if (mistake == 'value') call dtrsv('U', 'N', 'N', 2, state, 1, state(5), 1)
  !$acc end host_data
end program
