! Interpolates a finite-element solution from nodes to quadrature points, one chunk of elements
! at a time: gather, matrix product, scatter. The pieces are small, so launch cost dominates.

include 'common/support.f90'

module element_fields
  use bench_support, only: dp, noise
#ifdef _OPENACC
  use cublas
#endif
  implicit none
  private
  public :: solution, chunk_length, initialise, interpolate, solution_checksum

  integer, parameter :: chunk_length = 256

  type :: solution
    integer :: nodes = 27, points = 64, fields = 5
    integer :: elements = 0
    integer, allocatable :: schedule(:)          ! the order in which elements are processed
    real(dp), allocatable :: at_nodes(:, :, :)   ! (node, field, element)
    real(dp), allocatable :: at_points(:, :, :)  ! (point, field, element)
  end type solution

contains

  subroutine initialise(state, basis, chunks)
    type(solution), intent(out) :: state
    real(dp), allocatable, intent(out) :: basis(:, :)
    integer, intent(in) :: chunks
    integer :: i, f, e, q, item

    state%elements = chunks*chunk_length
    allocate (state%schedule(state%elements))
    allocate (state%at_nodes(state%nodes, state%fields, state%elements))
    allocate (state%at_points(state%points, state%fields, state%elements))
    allocate (basis(state%points, state%nodes))

    item = 0
    do e = 1, state%elements
      ! The stride is coprime to the element count, so this is a permutation.
      state%schedule(e) = 1 + mod(1031*(e - 1), state%elements)
      do f = 1, state%fields
        do i = 1, state%nodes
          state%at_nodes(i, f, e) = 0.5_dp + noise(item, 1)
          item = item + 1
        end do
      end do
    end do

    item = 0
    do i = 1, state%nodes
      do q = 1, state%points
        basis(q, i) = (0.5_dp + noise(item, 2))/state%nodes
        item = item + 1
      end do
    end do
  end subroutine initialise

  subroutine interpolate(state, basis, gathered, evaluated)
    type(solution), intent(inout) :: state
    real(dp), intent(in) :: basis(state%points, state%nodes)
    real(dp), intent(out) :: gathered(state%nodes, state%fields*chunk_length)
    real(dp), intent(out) :: evaluated(state%points, state%fields*chunk_length)
    integer :: nodes, points, fields, first, e, f, i

    nodes = state%nodes
    points = state%points
    fields = state%fields

    do first = 0, state%elements - 1, chunk_length
      !$omp parallel do
      !$acc parallel loop collapse(3) present(state, gathered)
      do e = 1, chunk_length
        do f = 1, fields
          do i = 1, nodes
            gathered(i, f + fields*(e - 1)) = state%at_nodes(i, f, state%schedule(first + e))
          end do
        end do
      end do

      !$acc host_data use_device(basis, gathered, evaluated)
      call dgemm('N', 'N', points, fields*chunk_length, nodes, 1.0_dp, basis, points, &
                 gathered, nodes, 0.0_dp, evaluated, points)
      !$acc end host_data

      !$omp parallel do
      !$acc parallel loop collapse(3) present(state, evaluated)
      do e = 1, chunk_length
        do f = 1, fields
          do i = 1, points
            state%at_points(i, f, state%schedule(first + e)) = evaluated(i, f + fields*(e - 1))
          end do
        end do
      end do
    end do
  end subroutine interpolate

  real(dp) function solution_checksum(state) result(checksum)
    type(solution), intent(in) :: state
    integer :: q, f, e, item

    checksum = 0.0_dp
    item = 0
    do e = 1, state%elements
      do f = 1, state%fields
        do q = 1, state%points
          checksum = checksum + (1 + mod(item, 7))*state%at_points(q, f, e)
          item = item + 1
        end do
      end do
    end do
  end function solution_checksum

end module element_fields

program interp
  use bench_support
  use element_fields
  implicit none

  type(solution) :: state
  real(dp), allocatable :: basis(:, :), gathered(:, :), evaluated(:, :)
  real(dp) :: times(1 - warmup_steps:timed_steps), start
  integer :: step

  call initialise(state, basis, pick_size(4, 320, 512))
  allocate (gathered(state%nodes, state%fields*chunk_length))
  allocate (evaluated(state%points, state%fields*chunk_length))

  !$acc enter data copyin(state)
  !$acc enter data copyin(state%schedule, state%at_nodes) create(state%at_points)
  !$acc enter data copyin(basis) create(gathered, evaluated)

  do step = 1 - warmup_steps, timed_steps
    start = now_ms()
    call interpolate(state, basis, gathered, evaluated)
    times(step) = now_ms() - start
  end do

  !$acc exit data delete(basis, gathered, evaluated)
  !$acc exit data copyout(state%at_points) delete(state%schedule, state%at_nodes)
  !$acc exit data delete(state)

  call report('interp', times(1:), solution_checksum(state))
end program interp
