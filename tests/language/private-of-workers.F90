! Each worker has its own descriptor of a private allocatable, where that stays in memory.
! RUN: %{check} accord-fortran -O2 %s
#include "Inputs/expect.fh"
program main
  implicit none
  integer, parameter :: n = 40
  character(len=5), allocatable :: word
  integer :: out(4, n), i, j
  allocate(word)
  !$acc parallel loop gang worker private(word) num_workers(4)
  do i = 1, n
    word = 'ab' // achar(i + 40)
    !$acc loop vector
    do j = 1, 4
      out(j, i) = iachar(word(3:3)) + len_trim(word)
    end do
  end do
  EXPECT(all(out(4, :) == [(i + 43, i = 1, n)]))
  print '(a)', 'ok'
end program
