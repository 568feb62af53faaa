! The type that NVIDIA's compilers give to device addresses, which `openacc` and `cudafor` share.
module accord_devptr
  use, intrinsic :: iso_c_binding, only: c_ptr
  implicit none
  private
  public :: c_devptr, assignment(=)

  type, bind(c) :: c_devptr
    type(c_ptr) :: cptr
  end type

  ! The standard's acc_malloc and acc_deviceptr give a c_ptr.
  interface assignment(=)
    pure subroutine accord_f_set_devptr(to, from) bind(c)
      import
      type(c_devptr), intent(out) :: to
      type(c_ptr), intent(in) :: from
    end subroutine
  end interface
end module accord_devptr
