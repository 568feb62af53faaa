! The cublas and cublas_v2 modules. They differ in what a name such as cublasDgemm means: the form
! without a handle in the first, and the form with one in the second.
module cublas
  use, intrinsic :: iso_c_binding, only: c_ptr
  implicit none
  private :: c_ptr

  type, bind(c) :: cublasHandle
    type(c_ptr) :: handle
  end type

  include 'constants.inc'

  interface
    integer(4) function cublasInit() bind(c, name='cublasInit')
    end function
    integer(4) function cublasShutdown() bind(c, name='cublasShutdown')
    end function
    integer(4) function cublasGetError() bind(c, name='cublasGetError')
    end function
    integer(4) function cublasSetKernelStream(stream) bind(c, name='cublasSetKernelStream')
      integer(8), value :: stream
    end function
    type(cublasHandle) function cublasGetHandle() bind(c, name='accord_blas_legacy_token')
      import
    end function
    integer(4) function cublasCreate(h) bind(c, name='cublasCreate_v2')
      import
      type(cublasHandle) :: h
    end function
    integer(4) function cublasDestroy(h) bind(c, name='cublasDestroy_v2')
      import
      type(cublasHandle), value :: h
    end function
    integer(4) function cublasGetVersion(h, version) bind(c, name='cublasGetVersion_v2')
      import
      type(cublasHandle), value :: h
      integer(4) :: version
    end function
    integer(4) function cublasSetStream(h, stream) bind(c, name='cublasSetStream_v2')
      import
      type(cublasHandle), value :: h
      integer(8), value :: stream
    end function
    integer(4) function cublasGetStream(h, stream) bind(c, name='cublasGetStream_v2')
      import
      type(cublasHandle), value :: h
      integer(8) :: stream
    end function
    integer(4) function cublasSetPointerMode(h, mode) bind(c, name='cublasSetPointerMode_v2')
      import
      type(cublasHandle), value :: h
      integer(4), value :: mode
    end function
    integer(4) function cublasGetPointerMode(h, mode) bind(c, name='cublasGetPointerMode_v2')
      import
      type(cublasHandle), value :: h
      integer(4) :: mode
    end function
    integer(4) function cublasSetMathMode(h, mode) bind(c, name='cublasSetMathMode')
      import
      type(cublasHandle), value :: h
      integer(4), value :: mode
    end function
    integer(4) function cublasGetMathMode(h, mode) bind(c, name='cublasGetMathMode')
      import
      type(cublasHandle), value :: h
      integer(4) :: mode
    end function
    integer(4) function cublasSetVector(n, elemsize, x, incx, y, incy) &
        bind(c, name='cublasSetVector')
      integer(4), value :: n, elemsize, incx, incy
      integer(1) :: x(*), y(*)
      !dir$ ignore_tkr(tkr) x, (tkr) y
    end function
    integer(4) function cublasGetVector(n, elemsize, x, incx, y, incy) &
        bind(c, name='cublasGetVector')
      integer(4), value :: n, elemsize, incx, incy
      integer(1) :: x(*), y(*)
      !dir$ ignore_tkr(tkr) x, (tkr) y
    end function
    integer(4) function cublasSetMatrix(rows, cols, elemsize, a, lda, b, ldb) &
        bind(c, name='cublasSetMatrix')
      integer(4), value :: rows, cols, elemsize, lda, ldb
      integer(1) :: a(*), b(*)
      !dir$ ignore_tkr(tkr) a, (tkr) b
    end function
    integer(4) function cublasGetMatrix(rows, cols, elemsize, a, lda, b, ldb) &
        bind(c, name='cublasGetMatrix')
      integer(4), value :: rows, cols, elemsize, lda, ldb
      integer(1) :: a(*), b(*)
      !dir$ ignore_tkr(tkr) a, (tkr) b
    end function

    include 'interfaces.inc'
  end interface
end module

module cublas_v2
  include 'renames.inc'
end module
