! The OpenACC runtime library as a module, with the forms that take NVIDIA's c_devptr.
module openacc
  use accord_devptr
  implicit none
  include 'openacc_lib.h'

  interface acc_map_data
    subroutine accord_f_map_devptr(data_arg, data_dev, bytes) bind(c)
      import
      integer(1) :: data_arg(..)
      !dir$ ignore_tkr(tk) data_arg
      type(c_devptr), value :: data_dev
      integer(8), value :: bytes
      !dir$ ignore_tkr(k) bytes
    end subroutine
  end interface

  interface acc_free
    subroutine accord_f_free_devptr(data_dev) bind(c)
      import
      type(c_devptr), value :: data_dev
    end subroutine
  end interface
end module openacc
