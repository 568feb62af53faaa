! The host's side of CUDA Fortran: its types and constants, and the calls of CUDA's runtime that
! runtime/cudafor carries out.

#define CALL(name, own, arguments, declarations) \
  public :: name; interface name; integer(4) function accord_cuda_##own arguments; \
    import; declarations; end function; end interface
#define ALIAS(name, own) public :: name; interface name; procedure accord_cuda_##own; end interface
#define ANY(name) class(*), intent(in) :: name
#define MAYBE(name) class(*), intent(in), optional :: name
#define NUMBER(name) integer(4), value :: name
#define RESULT(name) integer(4), intent(out) :: name
#define EVENT(name) type(cudaEvent), intent(in) :: name
#define NEW_EVENT type(cudaEvent), intent(out) :: event
#define NEW_STREAM integer(8), intent(out) :: stream
#define BUFFERS class(*) :: dst(..); ANY(src(..)); ANY(count)
#define RECTANGLES \
  class(*) :: dst(..); ANY(src(..)); ANY(dpitch); ANY(spitch); ANY(width); ANY(height); \
  MAYBE(kdir); MAYBE(stream)

module cudafor
  use, intrinsic :: iso_c_binding
  use accord_devptr
  use cudadevice, only: dim3
  implicit none

  integer(4), parameter :: cuda_stream_kind = 8, cuda_count_kind = 8, cuda_event_kind = 8
  integer(4), parameter :: cudaSuccess = 0, cudaErrorInvalidValue = 1
  integer(4), parameter :: cudaErrorMemoryAllocation = 2, cudaErrorInvalidConfiguration = 9
  integer(4), parameter :: cudaErrorNoDevice = 100, cudaErrorInvalidDevice = 101
  integer(4), parameter :: cudaErrorInvalidResourceHandle = 400, cudaErrorNotReady = 600
  integer(4), parameter :: cudaMemcpyHostToHost = 0, cudaMemcpyHostToDevice = 1
  integer(4), parameter :: cudaMemcpyDeviceToHost = 2, cudaMemcpyDeviceToDevice = 3
  integer(4), parameter :: cudaMemcpyDefault = 4
  integer(4), parameter :: cudaStreamDefault = 0, cudaStreamNonBlocking = 1
  integer(4), parameter :: cudaEventDefault = 0, cudaEventBlockingSync = 1
  integer(4), parameter :: cudaEventDisableTiming = 2
  integer(4), parameter :: cudaDevAttrMaxThreadsPerBlock = 1, cudaDevAttrMaxSharedMemoryPerBlock = 8
  integer(4), parameter :: cudaDevAttrWarpSize = 10, cudaDevAttrClockRate = 13
  integer(4), parameter :: cudaDevAttrMultiProcessorCount = 16, cudaDevAttrMemoryClockRate = 36
  integer(4), parameter :: cudaDevAttrGlobalMemoryBusWidth = 37, cudaDevAttrL2CacheSize = 38
  integer(4), parameter :: cudaDevAttrMaxThreadsPerMultiProcessor = 39
  integer(4), parameter :: cudaDevAttrComputeCapabilityMajor = 75
  integer(4), parameter :: cudaDevAttrComputeCapabilityMinor = 76

  type :: cudaEvent
    integer(8) :: handle
  end type

  ! The order is that of the tables in runtime/cudafor/properties.c.
  type :: cudaDeviceProp
    character(256) :: name
    integer(8) :: totalGlobalMem, sharedMemPerBlock, totalConstMem, memPitch, textureAlignment
    integer(8) :: sharedMemPerMultiprocessor
    integer(4) :: maxThreadsPerBlock, maxThreadsDim(3), maxGridSize(3), warpSize, regsPerBlock
    integer(4) :: clockRate, deviceOverlap, multiProcessorCount, kernelExecTimeoutEnabled
    integer(4) :: integrated, canMapHostMemory, computeMode, concurrentKernels, ECCEnabled
    integer(4) :: pciBusID, pciDeviceID, memoryClockRate, memoryBusWidth, l2CacheSize
    integer(4) :: maxThreadsPerMultiProcessor, asyncEngineCount, unifiedAddressing, pciDomainID
    integer(4) :: major, minor, regsPerMultiprocessor, managedMemory
    integer(4) :: singleToDoublePrecisionPerfRatio, cooperativeLaunch, maxBlocksPerMultiProcessor
  end type

  CALL(cudaGetLastError, last_error, (), )
  CALL(cudaPeekAtLastError, peek_at_error, (), )
  CALL(cudaGetDeviceCount, device_count, (numdev), RESULT(numdev))
  CALL(cudaGetDevice, get_device, (devnum), RESULT(devnum))
  CALL(cudaSetDevice, set_device, (devnum), NUMBER(devnum))
  CALL(cudaGetDeviceProperties, properties, (prop, dev), type(cudaDeviceProp) :: prop; NUMBER(dev))
  CALL(cudaDeviceGetAttribute, attribute, (val, attr, dev), RESULT(val); NUMBER(attr); NUMBER(dev))
  CALL(cudaMemGetInfo, memory_info, (free, total), integer(8) :: free; integer(8) :: total)
  CALL(cudaDriverGetVersion, version, (iversion), RESULT(iversion))
  ALIAS(cudaRuntimeGetVersion, version)

  CALL(cudaDeviceSynchronize, synchronize, (), )
  ALIAS(cudaThreadSynchronize, synchronize)
  ALIAS(cudaDeviceReset, synchronize)
  ALIAS(cudaThreadExit, synchronize)

  CALL(cudaStreamCreate, create_stream, (stream, flags), NEW_STREAM; MAYBE(flags))
  ALIAS(cudaStreamCreateWithFlags, create_stream)
  CALL(cudaStreamSynchronize, finish_stream, (stream), MAYBE(stream))
  ALIAS(cudaStreamQuery, finish_stream)
  ALIAS(cudaStreamDestroy, finish_stream)
  CALL(cudaStreamWaitEvent, await, (stream, event, flags), ANY(stream); EVENT(event); MAYBE(flags))

  CALL(cudaEventCreate, create_event, (event, flags), NEW_EVENT; MAYBE(flags))
  ALIAS(cudaEventCreateWithFlags, create_event)
  CALL(cudaEventRecord, record_event, (event, stream), EVENT(event); MAYBE(stream))
  CALL(cudaEventSynchronize, finish_event, (event), EVENT(event))
  ALIAS(cudaEventQuery, finish_event)
  CALL(cudaEventElapsedTime, elapsed, (time, start, end), real(4) :: time; EVENT(start); EVENT(end))
  CALL(cudaEventDestroy, destroy_event, (event), EVENT(event))

  CALL(cudaMemcpy, memcpy, (dst, src, count, kdir, stream), BUFFERS; MAYBE(kdir); MAYBE(stream))
  ALIAS(cudaMemcpyAsync, memcpy)
  CALL(cudaMemcpy2D, memcpy_2d, (dst, dpitch, src, spitch, width, height, kdir, stream), RECTANGLES)
  ALIAS(cudaMemcpy2DAsync, memcpy_2d)
  CALL(cudaMemset, memset, (dst, src, count, stream), BUFFERS; MAYBE(stream))
  ALIAS(cudaMemsetAsync, memset)

  ! On an allocatable these two have become `allocate` and `deallocate`.
  CALL(cudaMalloc, malloc, (devptr, count), type(c_devptr) :: devptr; ANY(count))
  CALL(cudaFree, free, (devptr), type(c_devptr) :: devptr)
  interface cudaMalloc
    integer(4) function accord_cuda_malloc_c(devptr, count)
      import
      type(c_ptr) :: devptr
      ANY(count)
    end function
  end interface
  interface cudaFree
    integer(4) function accord_cuda_free_c(devptr)
      import
      type(c_ptr) :: devptr
    end function
  end interface

  interface cudaGetErrorString
    character(80) function accord_cuda_error_string(errcode)
      NUMBER(errcode)
    end function
  end interface

  interface c_devloc
    type(c_devptr) function accord_cuda_address_of(x) bind(c)
      import
      type(*), intent(in) :: x(..)
    end function
  end interface
end module cudafor
