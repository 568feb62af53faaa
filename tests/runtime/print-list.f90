! A function in an output list may run a construct that could print or stop, and output stays in order.
! RUN: rm -rf %t && mkdir %t && cd %t && accord-fortran %s
! RUN: ./a.out | FileCheck %s --match-full-lines --strict-whitespace
! RUN: env ACC_DEVICE_TYPE=multicore ./a.out | FileCheck %s --match-full-lines --strict-whitespace
! RUN: not ./a.out stop 2>&1 | FileCheck %s --check-prefix STOP --implicit-check-not=Recursive
! STOP: ERROR STOP: negative
module sums
contains
  integer function total(a)
    integer :: a(:), i
    total = 0
    !$acc parallel loop reduction(+:total) copyin(a)
    do i = 1, size(a)
      if (a(i) == 0) print *, 'from the device'
      if (a(i) < 0) error stop 'negative'
      total = total + a(i)
    end do
  end function
end module

program print_list
  use sums
  character(4) :: text
  !      CHECK:first  3  7
  print '(a,2i3)', 'first', total([1, 2]), total([3, 4])
  ! CHECK-NEXT: second 5 then
  print *, 'second', total([5]), 'then'
  ! CHECK-NEXT: from the device
  ! CHECK-NEXT:   6
  write (text, '(i4)') total([0, 6])
  print '(a)', text
  if (command_argument_count() > 0) print *, total([-1])
end program
