! An absent argument adds no operand, so this thread's first construct has none to translate.
! RUN: accord-fortran %s -o %t && %t | grep -x ok
program absent
  implicit none
  call count_given(3)
  print '(a)', 'ok'
contains
  subroutine count_given(n, values)
    integer, intent(in) :: n
    real, optional :: values(n)
    logical :: is_given
    is_given = present(values)
    !$acc serial firstprivate(values)
    if (is_given) print *, values(1)
    !$acc end serial
  end subroutine
end program
