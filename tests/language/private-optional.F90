! Optional arguments in private, firstprivate and reduction clauses, present and absent.
! RUN: %{check} accord-fortran %s
#include "Inputs/expect.fh"
module optionals
  implicit none
  integer, parameter :: n = 100
contains
  integer function given(shaped, sized, single)
    !$acc routine seq
    real(8), optional :: shaped(:), sized(3), single
    given = count([present(shaped), present(sized), present(single)])
  end function

  subroutine in_routine(total, shaped, single)
    !$acc routine vector
    real(8) :: total
    real(8), optional :: shaped(:), single
    integer :: i
    !$acc loop vector private(shaped) reduction(+:total, single)
    do i = 1, n
      if (present(shaped)) shaped = 2
      if (present(shaped)) total = total + shaped(2)
      if (present(single)) single = single + 1
    end do
  end subroutine

  subroutine clauses(expected, shaped, sized, single)
    integer :: expected, out(n), i
    real(8), optional :: shaped(0:), sized(0:2), single
    real(8) :: totals(2)
    !$acc parallel loop private(shaped, sized, single)
    do i = 1, n
      out(i) = given(shaped, sized, single)
      if (present(shaped)) then
        shaped = i
        sized = i
        single = i
        out(i) = out(i) + nint(sum(shaped) + shaped(0) - sum(sized) - single)
      end if
    end do
    EXPECT(all(out == expected))
    !$acc parallel loop gang firstprivate(shaped, sized, single)
    do i = 1, n
      out(i) = given(shaped, sized, single)
      if (present(shaped)) then
        shaped(0) = 0
        sized(1) = 0
        out(i) = out(i) * nint(sum(shaped) + sum(sized) - 3 * single)
      end if
    end do
    EXPECT(all(out == expected))
    !$acc parallel loop reduction(+:shaped, sized, single)
    do i = 1, n
      if (present(shaped)) shaped = shaped + 1
      if (present(sized)) sized(2) = sized(2) + 1
      if (present(single)) single = single + 1
    end do
    !$acc kernels loop reduction(+:sized, single)
    do i = 1, n
      if (present(sized)) sized(2) = sized(2) + 1
      if (present(single)) single = single + 1
    end do
    totals = 0
    !$acc parallel loop gang
    do i = 1, 2
      call in_routine(totals(i))
    end do
    call in_routine(totals(1), shaped, single)
    EXPECT(totals(1) == merge(200, 0, present(shaped)) .and. totals(2) == 0)
  end subroutine
end module

program private_optional
  use optionals
  implicit none
  real(8) :: table(2, 3) = 1, sized(3) = 1, single = 1
  call clauses(3, table(2, :), sized, single)
  EXPECT(all(table(1, :) == 1) .and. all(table(2, :) == 101))
  EXPECT(all(sized == [1, 1, 201]) .and. single == 301)
  call clauses(0)
  print '(a)', 'ok'
end program
