! Variables that an internal procedure has from its host, and associate names.
! RUN: %{check} accord-fortran -O2 %s
#include "Inputs/expect.fh"
module hosts
  implicit none
  integer, parameter :: n = 100
contains
  subroutine host(shaped, sized, assumed, single)
    integer, optional :: shaped(:), sized(-2:6), single
    integer :: assumed(-2:*), local(-2:1), out(n), i, j
    local = 0
    call optionals
    call assumed_size
    call atomic_element
  contains
    subroutine optionals
      !$acc parallel loop reduction(+:shaped(2), sized(4:4)) copy(shaped, sized)
      do i = 1, n
        shaped(2) = shaped(2) + shaped(1)
        sized(4) = sized(4) + sized(0)
      end do
      EXPECT(shaped(2) == n + 1 .and. sized(4) == n + 1)
    end subroutine

    subroutine assumed_size
      !$acc parallel loop private(assumed(-2:0))
      do i = 1, n
        assumed(-2:0) = i
        out(i) = assumed(mod(i, 3) - 2)
      end do
      EXPECT(all(out == [(i, i = 1, n)]))
    end subroutine

    subroutine atomic_element
      !$acc parallel loop gang private(local(0), single)
      do i = 1, n
        local(0) = i
        single = 0
        !$acc loop vector
        do j = 1, n
          !$acc atomic
          local(0) = local(0) + 1
          !$acc atomic
          single = single + 1
        end do
        out(i) = local(0) + single
      end do
      EXPECT(all(out == [(i + 2 * n, i = 1, n)]))
    end subroutine
  end subroutine
end module

! The atomic's address is the object's own, which the host's code needs again.
subroutine first_element()
  type holder
    integer :: cells(4)
  end type
  type(holder) :: object
  object%cells = 1
  call count_in(object)
contains
  subroutine count_in(self)
    class(holder) :: self
    !$acc serial copy(self)
    !$acc atomic
    self%cells(1) = self%cells(1) + 1
    !$acc end serial
    EXPECT(self%cells(1) == 2)
  end subroutine
end subroutine

subroutine two_arrays(first, second, n)
  integer :: n, first(n), second(n), out(n), i
  !$acc parallel loop
  do i = 1, n
    out(i) = both(i)
  end do
  EXPECT(all(out == first + second))
contains
  integer function both(k)
    !$acc routine seq
    integer :: k
    both = first(k) + second(k)
  end function
end subroutine

! The assignment reaches the scalar through a descriptor.
subroutine assigned_under_other_name()
  integer, allocatable :: count
  integer :: i
  count = 1
  associate (alias => count)
    !$acc kernels copy(count)
    do i = 1, 3
      count = 2 * alias
    end do
    !$acc end kernels
  end associate
  EXPECT(count == 8)
end subroutine

program main
  use hosts
  integer :: shaped(3) = 1, sized(9) = 1, assumed(3), single
  call host(shaped, sized, assumed, single)
  call first_element()
  call two_arrays(shaped, sized, 3)
  call assigned_under_other_name()
  print '(a)', 'ok'
end program
