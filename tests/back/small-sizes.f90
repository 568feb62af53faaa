! Private arrays of a size that is known only at run time live in registers while that is small, and
! are right at every size, whichever version runs.
! RUN: %{check} accord-fortran -O1 -Minfo %s 2> %t.info
! RUN: FileCheck %s --implicit-check-not 'in registers' < %t.info
module gas
  implicit none
  type field
    real(8), allocatable :: values(:)
  end type
  type settings
    integer :: fluids
  end type
  integer :: species
  type(settings) :: deck
  !$acc declare create(species, deck)
contains
  real(8) function spread_of(x)
    !$acc routine seq
    real(8), intent(in) :: x
    real(8) :: powers(species)
    integer :: s
    do s = 1, species
      powers(s) = x + s
    end do
    spread_of = 0
    do s = species, 1, -1
      spread_of = 2*spread_of + powers(s)
    end do
  end function
end module

module cases
  use gas
  implicit none
  integer, parameter :: cells = 70
contains
  ! The host's variable sizes the array, and the loops read the device's.
  ! CHECK-LABEL: members:
  ! CHECK: Keeping private arrays in registers for each size up to 8
  ! CHECK: Interleaving the lanes' private arrays
  subroutine members(from, to)
    type(field) :: from(:), to(:)
    real(8) :: own(species)
    integer :: i, s
    !$acc parallel loop gang vector private(own) default(present)
    do i = 1, cells
      do s = 1, species
        own(s) = from(s)%values(i)
      end do
      do s = 1, species
        to(s)%values(i) = own(species + 1 - s)
      end do
    end do
  end subroutine

  ! CHECK-LABEL: automatic:
  ! CHECK: Keeping private arrays in registers for each size up to 8
  subroutine automatic(total)
    real(8) :: total
    integer :: i
    total = 0
    !$acc parallel loop reduction(+:total)
    do i = 1, cells
      total = total + spread_of(1d0*i)
    end do
  end subroutine

  ! CHECK-LABEL: matrix:
  ! CHECK: Keeping private arrays in registers for each size up to {{[5-7]}}
  subroutine matrix(n, out)
    integer :: n, i, j, k
    real(8) :: out(cells), a(n, 0:n)
    !$acc kernels loop independent gang vector private(a)
    do i = 1, cells
      a = i
      do j = 1, n
        do k = 0, j - 1
          a(j, k) = a(j, k + 1) + k
        end do
      end do
      out(i) = sum(a)
    end do
  end subroutine

  ! CHECK-LABEL: several:
  ! CHECK: Keeping private arrays in registers if their loops have at most 8 iterations
  subroutine several(n, out)
    integer :: n, i, s
    real(8) :: out(cells)
    real :: declared(40)
    integer, allocatable :: counts(:)
    allocate (counts(n + 1))
    !$acc parallel loop gang vector private(declared, counts)
    do i = 1, cells
      counts = i
      do s = 1, deck%fluids
        declared(s) = s*i
      end do
      out(i) = sum(counts)
      do s = 1, deck%fluids, 2
        out(i) = out(i) + declared(s)
      end do
    end do
  end subroutine

  ! A size that the kernel changes is no constant.
  subroutine changing(out)
    real(8) :: out(cells), own(40)
    integer :: i, s
    !$acc serial private(own)
    do i = 1, 3
      do s = 1, species
        own(s) = s
      end do
      out(i) = sum(own(:species))
      species = species + 1
    end do
    !$acc end serial
  end subroutine
end module

program main
  use cases
  implicit none
  type(field) :: from(33), to(33)
  real(8) :: out(cells), total
  integer :: sizes(8) = [0, 1, 2, 5, 7, 8, 9, 33], n, i, s, trial

  !$acc enter data copyin(from, to)
  do s = 1, size(from)
    from(s)%values = [(100d0*s + i, i = 1, cells)]
    to(s)%values = from(s)%values
    !$acc enter data copyin(from(s)%values, to(s)%values)
  end do
  do trial = 1, size(sizes)
    n = sizes(trial)
    call try_members(n, n)
    call try_members(n, n/2)
    call set_species(n)
    call automatic(total)
    if (total /= sum([(spread_of(1d0*i), i = 1, cells)])) stop 1
    call matrix(n, out)
    if (any(out /= [(n*(n + 1)*i + (n - 1)*n*(n + 1)/6, i = 1, cells)])) stop 2
    deck%fluids = sizes(1 + mod(3*trial, size(sizes)))
    !$acc update device(deck)
    call several(n, out)
    if (any(out /= [((n + 1)*i + ((deck%fluids + 1)/2)**2*i, i = 1, cells)])) stop 3
    call changing(out)
    if (any(out(:3) /= [(s*(s + 1)/2, s = n, n + 2)])) stop 4
  end do
  print '(a)', 'ok'
contains
  subroutine set_species(n)
    integer :: n
    species = n
    !$acc update device(species)
  end subroutine

  ! Where there is one memory, the device's value is the host's.
  subroutine try_members(on_host, on_device)
    integer :: on_host, on_device, used, s
    call set_species(on_device)
    species = on_host
    !$acc serial copyout(used)
    used = species
    !$acc end serial
    call members(from, to)
    do s = 1, used
      !$acc update self(to(s)%values)
      if (any(to(s)%values /= from(used + 1 - s)%values)) stop 5
    end do
  end subroutine
end program
