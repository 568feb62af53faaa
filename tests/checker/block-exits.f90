! An automatic array of a block construct ends at each way out of it, and only once.
! RUN: %{expect} %s
subroutine leave(n, is_early)
  integer :: n
  logical :: is_early
  block
    real :: work(n)
    work = 1
    !$acc enter data copyin(work)
    if (is_early) then
      !$acc exit data delete(work)
      return
    end if
  end block ! EXPECT warning use-after-free: `work` goes out of scope
end subroutine

program main
  call leave(100, .true.)
  call leave(100, .false.)
end program
