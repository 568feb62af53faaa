! Waits are deferred through files without directives, if those are linked by a command that also
! compiles some with directives, or if a flag asks for it.
! RUN: rm -rf %t && mkdir %t && cd %t
! RUN: clang -c %S/Inputs/looks.c
! RUN: sed -n '/^module kernels/,/^end module/p' %s > kernels.f90
! RUN: sed '1,/^end module kernels/d' %s > drivers.f90
! RUN: accord-fortran -O2 -acc=gpu kernels.f90 drivers.f90 %S/Inputs/driving.c looks.o -o together
! RUN: %{on-idle-gpu} ./together | FileCheck %s --check-prefix ONE
! RUN: accord-fortran -acc=gpu -c kernels.f90
! RUN: accord-fortran -acc=defer -g -c drivers.f90 %S/Inputs/driving.c
! RUN: accord-fortran kernels.o drivers.o driving.o looks.o -o asked
! RUN: %{on-idle-gpu} ./asked | FileCheck %s --check-prefix ONE
! ONE: waits: 1
!
! Otherwise such a file stays as it is, and needs no runtime.
! RUN: accord-fortran -O2 -c drivers.f90 %S/Inputs/driving.c
! RUN: llvm-nm drivers.o driving.o | not grep accord_
! RUN: accord-fortran kernels.o drivers.o driving.o looks.o -o apart
! RUN: %{on-idle-gpu} ./apart | FileCheck %s --check-prefix EACH
! EACH: waits: 40
module kernels
  implicit none
  type grid
    real, allocatable :: a(:)
  end type
  type(grid) :: tiles(2)
contains
  subroutine start(tile)
    integer :: tile
    allocate (tiles(tile)%a(100))
    !$acc enter data copyin(tiles(tile)) create(tiles(tile)%a)
  end subroutine

  subroutine kernel(n, a)
    integer :: n, i
    real :: a(n)
    !$acc parallel loop present(a)
    do i = 1, n
      a(i) = i
    end do
  end subroutine

  ! The host reads the member's bounds, and needs no wait for that.
  subroutine clear(tile)
    type(grid) :: tile
    !$acc kernels present(tile)
    tile%a(:) = 0
    !$acc end kernels
  end subroutine
end module kernels

subroutine drive() bind(c)
  use kernels
  integer :: tile
  do tile = 1, size(tiles)
    call kernel(size(tiles(tile)%a), tiles(tile)%a)
    call clear(tiles(tile))
  end do
end subroutine

program time_loop
  use kernels
  interface
    subroutine drive_twice() bind(c)
    end subroutine
    integer function take_waits() bind(c)
    end function
  end interface
  integer :: step, waits
  call start(1)
  call start(2)
  call drive_twice()
  waits = take_waits()
  do step = 1, 5
    call drive_twice()
  end do
  waits = take_waits()
  print '(a, i0)', 'waits: ', waits
end program
