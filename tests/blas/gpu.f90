! What NVIDIA's library is given. The host's BLAS is not needed for that.
! RUN: clang -shared -fPIC %S/Inputs/cublas.c -o %t.so
! RUN: accord-fortran -cudalib=cublas %s -o %t
! RUN: %{status} %{on-stand-in} ACCORD_CUBLAS=%t.so ACCORD_BLAS=%t.none %t > %t.out
! RUN: FileCheck %s < %t.out
! RUN: %{status} %{on-stand-in} ACCORD_CUBLAS=%t.none %t | FileCheck %s --check-prefix MISSING
! MISSING: error: cuBLAS cannot be loaded
! MISSING: status 1
program gpu
  use cublas
  use openacc
  implicit none
  real(8) :: a(5, 4), b(6, 4), c(7, 3), total
  type(cublasHandle) :: h

  a = 1
  b = 2
  c = 3
  !$acc data copyin(a, b, c) create(total)
  !$acc host_data use_device(a, b, c)
  ! CHECK: create 1
  ! CHECK-NEXT: dgemm 1: 0 1 2 3 4 0.5 1 5 2 6 0.25 3 7
  call dgemm('n', 'Transposed', 2, 3, 4, 0.5d0, a, 5, b, 6, 0.25d0, c, 7)
  ! CHECK-NEXT: ddot 8
  if (cublasDdot(4, a, 5, b, 6) /= 8) error stop

  ! CHECK-NEXT: create 2
  ! CHECK-NEXT: stream of a queue
  if (cublasCreate(h) /= 0) error stop
  if (cublasSetStream(h, acc_get_cuda_stream(1)) /= 0) error stop
  ! CHECK-NEXT: pointer mode 1
  ! CHECK-NEXT: ddot 6
  ! CHECK-NEXT: pointer mode 0
  !$acc host_data use_device(total)
  if (cublasDdot_v2(h, 3, a, 1, b, 1, total) /= 0) error stop
  !$acc end host_data
  ! CHECK-NEXT: destroy 2
  if (cublasDestroy(h) /= 0) error stop
  !$acc end host_data
  !$acc end data

  ! CHECK-NEXT: create 3
  !$acc shutdown
  !$acc data copyin(a, b, c)
  !$acc host_data use_device(a, b, c)
  ! CHECK: gpu.f90:{{[0-9]+}}: error: cublasDgemm failed with CUBLAS_STATUS_EXECUTION_FAILED
  ! CHECK: status 1
  call cublasDgemm('N', 'N', 1, 1, 1, 1d0, a, 5, b, 6, 0d0, c, 7)
  !$acc end host_data
  !$acc end data
end program
