! Fluxes of a gas mixture: private arrays and short loops whose size is known only at run time,
! an array of derived types that hold the fields, and a routine from another file.

include 'common/support.f90'

program mixture
  use bench_support
  use gases
  implicit none
  type field
    real(dp), allocatable :: values(:)
  end type field
  type(field), allocatable :: mass(:), flux(:)
  real(dp) :: times(1 - warmup_steps:timed_steps), start, checksum
  integer :: n, i, s, step

  n = pick_size(5000, 4000000, 16000000)
  call choose_gases(pick_size(3, 5, 5))
  allocate (mass(species), flux(species))
  !$acc enter data copyin(mass, flux)
  do s = 1, species
    allocate (mass(s)%values(0:n + 2), flux(s)%values(n))
    mass(s)%values(:) = [(0.5_dp + noise(i, s), i = 0, n + 2)]
    !$acc enter data copyin(mass(s)%values) create(flux(s)%values)
  end do

  do step = 1 - warmup_steps, timed_steps
    start = now_ms()
    call face_fluxes()
    times(step) = now_ms() - start
  end do

  checksum = 0
  do s = 1, species
    !$acc update self(flux(s)%values)
    checksum = checksum + s*sum(flux(s)%values)
  end do
  call report('mixture', times(1:), checksum)
contains
  subroutine face_fluxes()
    real(dp) :: left(species), right(species), speed
    integer :: i, s

    !$omp parallel do private(left, right, speed)
    !$acc parallel loop gang vector default(present) private(left, right, speed)
    do i = 1, n
      !$acc loop seq
      do s = 1, species
        left(s) = mass(s)%values(i) + 0.25_dp*(mass(s)%values(i + 1) - mass(s)%values(i - 1))
        right(s) = mass(s)%values(i + 1) - 0.25_dp*(mass(s)%values(i + 2) - mass(s)%values(i))
      end do
      speed = max(mixed_capacity(left), mixed_capacity(right))
      !$acc loop seq
      do s = 1, species
        flux(s)%values(i) = 0.5_dp*(left(s) + right(s)) - 0.05_dp*speed*(right(s) - left(s))
      end do
    end do
  end subroutine face_fluxes
end program mixture
