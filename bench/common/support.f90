! The size, input, timing and report of a workload in Fortran.
module bench_support
  use, intrinsic :: iso_fortran_env, only: error_unit, int64, real64
  implicit none
  private
  public :: dp, warmup_steps, timed_steps, pick_size, noise, now_ms, report

  integer, parameter :: dp = real64
  integer, parameter :: warmup_steps = 2, timed_steps = 9

contains

  integer function pick_size(small, medium, large)
    integer, intent(in) :: small, medium, large
    character(len=32) :: word

    word = 'large'
    if (command_argument_count() > 0) call get_command_argument(1, word)
    select case (word)
    case ('small')
      pick_size = small
    case ('medium')
      pick_size = medium
    case ('large')
      pick_size = large
    case default
      write (error_unit, '(a)') 'the size must be small, medium or large'
      stop 2
    end select
  end function pick_size

  ! Reproducible value in [0, 1) for an index and a stream number.
  pure real(dp) function noise(item, stream)
    integer, intent(in) :: item, stream
    integer(int64), parameter :: prime = 2147483647_int64
    integer(int64) :: h

    h = mod(item*48271_int64 + stream*1000003_int64, prime)
    noise = real(mod(h*h + 12345_int64, prime), dp)/real(prime, dp)
  end function noise

  real(dp) function now_ms()
    integer(int64) :: ticks, rate

    call system_clock(ticks, rate)
    now_ms = 1000.0_dp*real(ticks, dp)/real(rate, dp)
  end function now_ms

  pure real(dp) function median(values)
    real(dp), intent(in) :: values(:)
    integer :: i

    median = values(1)
    do i = 1, size(values)
      if (2*count(values < values(i)) < size(values) .and. &
          2*count(values > values(i)) < size(values)) median = values(i)
    end do
  end function median

  subroutine report(name, times, checksum)
    character(len=*), intent(in) :: name
    real(dp), intent(in) :: times(:), checksum
    character(len=24) :: time_text, sum_text
    integer :: mark

    write (time_text, '(f24.4)') median(times)
    write (sum_text, '(es24.10e2)') checksum
    mark = index(sum_text, 'E')
    if (mark > 0) sum_text(mark:mark) = 'e'
    write (*, '(5a)') name, ' ', trim(adjustl(time_text)), ' ms checksum ', trim(adjustl(sum_text))
  end subroutine report

end module bench_support
