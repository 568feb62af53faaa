! What lowered CUDA Fortran calls. The middle takes out the marks; the runtime has the rest.
module accord_cuda
  implicit none
  private
  public :: accord_cuda_mark_kernel, accord_cuda_mark_shared, accord_cuda_configure
  public :: accord_cuda_launched, accord_cuda_assign, accord_cuda_fetch, accord_cuda_send
  public :: accord_cuda_allocate, accord_cuda_release, accord_cuda_mark_device
  public :: accord_cuda_mark_shadow

  interface
    pure subroutine accord_cuda_mark_kernel(signature) bind(c)
      character, intent(in) :: signature(*)
    end subroutine

    pure subroutine accord_cuda_mark_device() bind(c)
    end subroutine

    pure subroutine accord_cuda_mark_shared(variable, is_assumed_size) bind(c)
      !dir$ ignore_tkr variable
      integer(1), intent(in) :: variable(*)
      integer(4), value :: is_assumed_size
    end subroutine

    pure subroutine accord_cuda_mark_shadow(variable) bind(c)
      !dir$ ignore_tkr variable
      integer(1), intent(in) :: variable(*)
    end subroutine

    ! Gives the shape of a launch to the kernel's stub, which is called next.
    subroutine accord_cuda_configure(grid, block, bytes, stream)
      class(*), intent(in) :: grid, block
      class(*), intent(in), optional :: bytes, stream
    end subroutine

    subroutine accord_cuda_launched()
    end subroutine

    ! Gives 0, having done nothing, where it takes Fortran to convert or to allocate.
    integer(4) function accord_cuda_assign(to, from, sides)
      class(*), optional :: to(..)
      class(*), intent(in), optional :: from(..)
      integer(4), value :: sides
    end function

    ! Gives a shadow the device's values. With no intent, it also takes dummies of intent(in).
    subroutine accord_cuda_fetch(variable)
      class(*), optional :: variable(..)
    end subroutine

    subroutine accord_cuda_send(variable)
      class(*), intent(in), optional :: variable(..)
    end subroutine

    subroutine accord_cuda_allocate(variable)
      class(*), intent(in), optional :: variable(..)
    end subroutine

    subroutine accord_cuda_release(variable)
      class(*), intent(in), optional :: variable(..)
    end subroutine
  end interface
end module accord_cuda
