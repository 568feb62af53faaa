! An assignment that would have to reallocate in device code stops the program, and names its line.
! RUN: accord-fortran -acc=sim,multicore %s -o %t
! DEFINE: %{case} = 0
! DEFINE: %{stops} = not env ACC_DEVICE_TYPE=sim %t %{case} 2>&1 | FileCheck %s --check-prefix=%{case} && \
! DEFINE:   not env ACC_DEVICE_TYPE=multicore %t %{case} 2>&1 | FileCheck %s --check-prefix=%{case}
! REDEFINE: %{case} = UNSET
! RUN: %{stops}
! REDEFINE: %{case} = SHAPE
! RUN: %{stops}
! REDEFINE: %{case} = LENGTH
! RUN: %{stops}
program main
  implicit none
  integer, allocatable :: a(:), b(:)
  character(:), allocatable :: text
  character(8) :: wanted
  call get_command_argument(1, wanted)
  allocate(b(20), source=1)
  text = 'ab'
  if (wanted == 'SHAPE') allocate(a(3))
  if (wanted == 'LENGTH') allocate(a(20))
  !$acc kernels
  ! UNSET: reallocation.F90:[[@LINE+2]]: error: the left side of this assignment is not allocated
  ! SHAPE: reallocation.F90:[[@LINE+1]]: error: the two sides of this assignment differ in shape
  a = 2 * b
  ! LENGTH: reallocation.F90:[[@LINE+1]]: error: the left side of this assignment needs another length
  text = text // 'c'
  !$acc end kernels
  print *, sum(a), text
end program
