! The stages of a wave solver, each a subroutine with a construct or two.
module stages
  implicit none
  integer, parameter, private :: dp = kind(1d0)
contains
  subroutine wrap(n, a)
    integer, intent(in) :: n
    real(dp), intent(inout) :: a(0:n + 1, 0:n + 1)
    !$acc kernels present(a)
    a(0, 1:n) = a(n, 1:n)
    a(n + 1, 1:n) = a(1, 1:n)
    a(1:n, 0) = a(1:n, n)
    a(1:n, n + 1) = a(1:n, 1)
    !$acc end kernels
  end subroutine wrap

  subroutine accelerate(n, height, speed)
    integer, intent(in) :: n
    real(dp), intent(in) :: height(0:n + 1, 0:n + 1)
    real(dp), intent(inout) :: speed(n, n)
    integer :: i, j
    !$omp parallel do
    !$acc parallel loop collapse(2) present(height, speed)
    do j = 1, n
      do i = 1, n
        speed(i, j) = speed(i, j) + 0.1_dp*(height(i - 1, j) + height(i + 1, j) + &
                                            height(i, j - 1) + height(i, j + 1) - 4*height(i, j))
      end do
    end do
  end subroutine accelerate

  subroutine move(n, height, speed)
    integer, intent(in) :: n
    real(dp), intent(inout) :: height(0:n + 1, 0:n + 1), speed(n, n)
    !$omp parallel workshare
    !$acc kernels present(height, speed)
    speed = 0.999_dp*speed
    height(1:n, 1:n) = height(1:n, 1:n) + speed
    !$acc end kernels
    !$omp end parallel workshare
  end subroutine move
end module stages
