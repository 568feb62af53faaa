! Directives in the wrong place, or without their statements and `end` directives.
! RUN: not %{lower} %s 2>&1 | FileCheck %s --implicit-check-not=error:
module faulty
  !$acc wait
! CHECK: :[[@LINE-1]]: error: `wait` must stand among executable statements
contains
subroutine faults(n, x)
  n = 1
  !$acc declare create(x)
! CHECK: :[[@LINE-1]]: error: `declare` must stand among the declarations
  !$acc end kernels
! CHECK: :[[@LINE-1]]: error: `end kernels` has no `kernels` to close
  !$acc end update
! CHECK: :[[@LINE-1]]: error: `update` has no `end` directive
  !$acc data copy(x)
  !$acc end data copy(x)
! CHECK: :[[@LINE-1]]: error: nothing may follow `end data`
  !$acc update self(/nowhere/)
! CHECK: :[[@LINE-1]]: error: no `common` statement for `/nowhere/` comes before this
  !$acc parallel loop
  x = 1
  !$acc end parallel loop
! CHECK: :[[@LINE-3]]: error: a loop must follow this directive
  !$acc loop collapse(2)
  do i = 1, n
  end do
! CHECK: :[[@LINE-3]]: error: `collapse` needs 2 nested loops, but there is only 1
  !$acc loop collapse(2)
  do j = 1, n
  x = 0
  do i = 1, n
  end do
  end do
! CHECK: :[[@LINE-6]]: error: the loops of `collapse` must be tightly nested
  !$acc kernels
  !$acc update self(x)
  !$acc end kernels
! CHECK: :[[@LINE-2]]: error: `update` cannot stand inside a compute construct
  if (n > 0) then
  !$acc data copy(x)
  end if
  !$acc end data
! CHECK: :[[@LINE-3]]: error: `data` has no `end data`
! CHECK: note: it must end before this
  !$acc atomic read
  n = x + 1
! CHECK: :[[@LINE-2]]: error: `atomic read` must be followed by `v = x`
  !$acc serial
end subroutine
! CHECK: :[[@LINE-2]]: error: `serial` has no `end serial`
end module
program main
  !$acc routine seq
! CHECK: :[[@LINE-1]]: error: `routine` must stand in a subroutine or a function
end program
