! The host goes by the bounds that the device has: those that were attached, or that a kernel set.
! RUN: %{check} accord-fortran %s
! RUN: accord-fortran -acc=sim -DREPOINT %s -o %t.repoints
! RUN: env ACC_DEVICE_TYPE=sim %t.repoints | grep -x ok
program bounds
  implicit none
  type :: window
    integer, pointer :: p(:)
  end type
  type(window) :: w
  integer, target :: a(100)
  integer :: i, first
  a = [(i, i = 1, 100)]
  w%p => a(1:10)
  !$acc data copy(a) copyin(w)
  !$acc enter data attach(w%p)
  call reverse
  w%p => a(11:40)
  !$acc enter data attach(w%p)
  call reverse
  first = 41
#ifdef REPOINT
  !$acc serial
  w%p => a(41:100)
  !$acc end serial
  call reverse
  first = 100
#endif
  !$acc end data
  if (a(1) == 10 .and. a(11) == 40 .and. a(41) == first) print '(a)', 'ok'
contains
  subroutine reverse
    !$acc kernels
    w%p = w%p(size(w%p):1:-1)
    !$acc end kernels
  end subroutine
end program
