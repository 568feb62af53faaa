! The checker follows each operand's state, and only in the elements that the routine uses.
! RUN: accord-fortran -acc=check -cudalib=cublas %s -o %t
! RUN: %{status} %t | FileCheck %s --implicit-check-not=error:
program checked
  use cublas
  use openacc
  implicit none
  real(8) :: lower(3, 3), x(3), y(3), old(3), late(3), total
  integer :: i, j

  x = 1
  old = 2
  late = 3
  !$acc enter data copyin(x, old, late) create(lower, y)
  !$acc parallel loop present(lower)
  do j = 1, 3
    do i = j, 3
      lower(i, j) = 1
    end do
  end do
  old = 5

  !$acc host_data use_device(lower, x, y, old, late)
  call dsymv('L', 3, 1d0, lower, 3, x, 1, 0d0, y, 1)
  ! CHECK: checked.f90:[[@LINE+1]]{{.*}} error: {{.*}}lower{{.*}} [uninitialized]
  call dsymv('U', 3, 1d0, lower, 3, x, 1, 0d0, y, 1)
  ! CHECK: checked.f90:[[@LINE+1]]{{.*}} error: {{.*}}old{{.*}} [stale-device]
  total = dasum(3, old, 1)
  ! CHECK: checked.f90:[[@LINE+1]]{{.*}} error: {{.*}} [out-of-bounds]
  call dcopy(3, x, 2, y, 1)
  call dscal(3, 2d0, x, 1)
  i = cublasSetKernelStream(acc_get_cuda_stream(1))
  call dscal(3, 2d0, late, 1)
  i = cublasSetKernelStream(0_8)
  ! CHECK: checked.f90:[[@LINE+1]]{{.*}} error: {{.*}}late{{.*}} [missing-wait]
  total = dasum(3, late, 1)
  !$acc end host_data

  ! CHECK: checked.f90:[[@LINE+1]]{{.*}} error: {{.*}}`x{{.*}} [stale-host]
  total = dasum(3, x, 1)
  ! CHECK: status 70
  !$acc wait
end program
