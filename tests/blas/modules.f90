! Both Fortran modules. The generic names follow the data, and the module needs no flag.
! RUN: accord-fortran %s -o %t
! RUN: %t
! RUN: env ACC_DEVICE_TYPE=multicore %t
! RUN: accord check %s 2>&1 | count 0
program modules
  implicit none
  call generic_names
  call with_handles
contains
  subroutine generic_names
    use cublas
    real :: a(2, 2), x(2), y(2)
    complex :: z(2)
    a = reshape([2, 1, 0, 4], [2, 2])
    x = [1, 2]
    z = [(1, 2), (3, 4)]
    !$acc data copyin(a, x, z) copyout(y)
    y = [3, 4]
    if (snrm2(2, y, 1) /= 5) error stop 'host'
    !$acc host_data use_device(a, x, y, z)
    call sgemv('T', 2, 2, 1.0, a, 2, x, 1, 0.0, y, 1)
    call strmm('L', 'L', 'N', 'N', 2, 1, 1.0, a(1, 1), 2, y, 2)
    if (cdotu(2, z, 1, z, 1) /= (-10, 28)) error stop 'complex result'
    if (cublasIsamin(2, a, 1) /= 2) error stop 'index'
    !$acc end host_data
    !$acc end data
    if (any(y /= matmul(a, matmul(transpose(a), x)))) error stop 'product'
  end subroutine

  subroutine with_handles
    use cublas_v2
    complex(8) :: a(2, 1), c(2, 2)
    type(cublasHandle) :: h
    integer :: status
    a(:, 1) = [(1, 1), (0, 2)]
    c = 7
    h = cublasGetHandle()
    !$acc data copyin(a) copy(c)
    !$acc host_data use_device(a, c)
    status = cublasZherk(h, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, 2, 1, 1d0, a, 2, 0d0, c, 2)
    if (status /= CUBLAS_STATUS_SUCCESS) error stop 'herk'
    status = cublasZherk_v2(h, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_T, 1, 2, 1d0, a, 2, 0d0, c, 2)
    if (status /= CUBLAS_STATUS_INVALID_VALUE) error stop 'transposed herk'
    !$acc end host_data
    !$acc end data
    if (any(c /= reshape([(2, 0), (2, 2), (7, 0), (4, 0)], [2, 2]))) error stop 'triangle'
  end subroutine
end program
