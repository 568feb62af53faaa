! The intrinsics of CUDA Fortran's device code. The middle replaces the four variables and the
! atomic functions; src/kernel has the rest.

#define ATOMIC(name, T, tag) \
  function accord_cuda_##name##_##tag(mem, value) result(old) bind(c); \
    T :: mem, old; T, value :: value; end function
#define SWAP(name, T, tag) \
  function accord_cuda_##name##_##tag(mem, comp, val) result(old) bind(c); \
    T :: mem, old; T, value :: comp, val; end function
#define SHUFFLE(name, T, tag) \
  function accord_cuda_##name##_##tag(var, lane, width) result(other) bind(c); \
    T, value :: var; integer(4), value :: lane; integer(4), intent(in), optional :: width; \
    T :: other; end function
#define INTEGERS(form, name) form(name, integer(4), i4); form(name, integer(8), i8)
#define NUMBERS(form, name) INTEGERS(form, name); form(name, real(4), r4); form(name, real(8), r8)
#define GENERIC(name, specifics) public :: name; interface name; specifics; end interface

#define ACTION(name) subroutine accord_cuda_##name() bind(c); end subroutine
#define VOTE(name, R, T, tag) \
  R function accord_cuda_##name##_##tag(predicate) bind(c); T, value :: predicate; end function
#define VOTES(name, R) VOTE(name, R, integer(4), i4); VOTE(name, R, logical(4), l4)

module cudadevice
  implicit none
  private

  type, public :: dim3
    integer(4) :: x, y, z
  end type

  type(dim3), public, protected :: threadIdx, blockDim, blockIdx, gridDim
  integer(4), parameter, public :: warpSize = 32

  GENERIC(atomicAdd, NUMBERS(ATOMIC, atomic_add))
  GENERIC(atomicSub, NUMBERS(ATOMIC, atomic_sub))
  GENERIC(atomicMax, NUMBERS(ATOMIC, atomic_max))
  GENERIC(atomicMin, NUMBERS(ATOMIC, atomic_min))
  GENERIC(atomicExch, NUMBERS(ATOMIC, atomic_exch))
  GENERIC(atomicAnd, INTEGERS(ATOMIC, atomic_and))
  GENERIC(atomicOr, INTEGERS(ATOMIC, atomic_or))
  GENERIC(atomicXor, INTEGERS(ATOMIC, atomic_xor))
  GENERIC(atomicInc, INTEGERS(ATOMIC, atomic_inc))
  GENERIC(atomicDec, INTEGERS(ATOMIC, atomic_dec))
  GENERIC(atomicCAS, NUMBERS(SWAP, atomic_cas))

  GENERIC(__shfl, NUMBERS(SHUFFLE, sync_shuffle_from))
  GENERIC(__shfl_up, NUMBERS(SHUFFLE, sync_shuffle_up))
  GENERIC(__shfl_down, NUMBERS(SHUFFLE, sync_shuffle_down))
  GENERIC(__shfl_xor, NUMBERS(SHUFFLE, sync_shuffle_xor))

  GENERIC(syncthreads, ACTION(sync_block))
  GENERIC(threadfence, ACTION(fence))
  GENERIC(threadfence_block, ACTION(fence_block))
  GENERIC(threadfence_system, ACTION(fence_system))

  GENERIC(syncthreads_count, VOTES(sync_count, integer(4)))
  GENERIC(syncthreads_and, VOTES(sync_and, integer(4)))
  GENERIC(syncthreads_or, VOTES(sync_or, integer(4)))
  GENERIC(ballot, VOTES(sync_ballot, integer(4)))
  GENERIC(anyThread, VOTES(sync_any, logical(4)))
  GENERIC(allThreads, VOTES(sync_all, logical(4)))

  public :: syncwarp
  interface syncwarp
    subroutine accord_cuda_sync_warp(mask) bind(c)
      integer(4), intent(in), optional :: mask
    end subroutine
  end interface
end module cudadevice
