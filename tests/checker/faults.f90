! Faults in Fortran's own terms: bounds, derived types, array syntax, intrinsics and output.
! RUN: %{expect} %s
module faults
  implicit none
  integer, parameter :: n = 40
  type :: grid
    real(8), allocatable :: u(:, :)
    real(8), pointer :: old(:) => null(), new(:) => null()
  end type grid
  real(8) :: gain = 1
  !$acc declare copyin(gain)
  real(8), allocatable :: table(:)
  !$acc declare create(table)
  real(8), volatile :: sink
contains
  subroutine halo(a, nx, ny)
    integer, intent(in) :: nx, ny
    real(8), intent(inout) :: a(0:nx, ny)
    real(8) :: total
    integer :: i, j
    total = 0
    !$acc parallel loop collapse(2) copyin(a) reduction(+:total)
    do j = 1, ny
      do i = 0, nx
        total = total + a(i + 1, j) ! EXPECT error out-of-bounds: `a(41,1)`, outside `a(0:40,1:3)`
      end do
    end do
    !$acc kernels copy(a(:, 1:2))
    a(:, 3) = 1 ! EXPECT error out-of-bounds: widen `a(:, 1:2)`
    !$acc end kernels
  end subroutine halo

  subroutine members()
    type(grid) :: mesh
    real(8), pointer :: spare(:)
    integer :: i
    allocate (mesh%u(-1:n, 3), mesh%old(n), mesh%new(n))
    mesh%u = 0
    mesh%old = 1
    mesh%new = 2
    !$acc enter data copyin(mesh)
    !$acc enter data copyin(mesh%u, mesh%old, mesh%new)
    mesh%u(3, 2) = 7
    !$acc parallel loop present(mesh)
    do i = 1, n
      mesh%new(i) = 2*mesh%u(i, 2) ! EXPECT error stale-device: `mesh%u(3,2)`
    end do
    spare => mesh%old
    mesh%old => mesh%new
    mesh%new => spare
    !$acc parallel loop present(mesh)
    do i = 1, n
      mesh%u(i, 1) = 2*mesh%old(i) ! EXPECT error stale-device: attach(mesh%old)
    end do
    !$acc exit data delete(mesh%u, mesh%old, mesh%new)
    !$acc exit data delete(mesh)
  end subroutine members

  subroutine host_reads()
    real(8), allocatable :: a(:), b(:)
    character(len=2000) :: line
    allocate (a(n))
    a = 1
    !$acc data copy(a)
    !$acc kernels
    a = 2*a
    !$acc end kernels
    sink = sum(a) ! EXPECT error stale-host: update self(a)
    write (line, *) a(1:n:2) ! EXPECT error stale-host: `a`
    b = a ! EXPECT error stale-host: `a
    !$acc end data
  end subroutine host_reads

  real(8) function scaled(i)
    !$acc routine seq
    integer, value :: i
    scaled = gain*i ! EXPECT error stale-device: `scaled` is called here
  end function scaled

  subroutine declared()
    real(8) :: a(n)
    integer :: i
    allocate (table(n))
    !$acc update device(gain)
    table = 3
    gain = 2
    !$acc parallel loop copyout(a)
    do i = 1, n
      a(i) = scaled(i)
      a(i) = a(i) + table(i) ! EXPECT error uninitialized: update device(table)
    end do
    deallocate (table)
  end subroutine declared

  subroutine races()
    real(8) :: a(n, n), column(n), best
    integer :: i, j, where
    a = 1
    !$acc kernels loop independent
    do j = 2, n
      a(:, j) = a(:, j - 1) + 1 ! EXPECT error race: iteration j = 2
    end do
    !$acc parallel loop
    do j = 1, n
      column = a(:, j) ! EXPECT error race: private(column)
      a(1, j) = sum(column)
    end do
    best = 0
    !$acc parallel loop copy(where) reduction(max:best)
    do i = 1, n
      best = max(best, a(i, 1))
      where = i ! EXPECT error race: `where`
    end do
  end subroutine races

  subroutine left_behind()
    real(8), save :: kept(n) = 0
    !$acc enter data copyin(kept) ! EXPECT warning use-after-free: when the program ends
  end subroutine left_behind
end module faults

program main
  use faults
  implicit none
  real(8) :: a(0:n, 3)
  a = 1
  call halo(a, n, 3)
  call members()
  call host_reads()
  call declared()
  call races()
  call left_behind()
end program main
