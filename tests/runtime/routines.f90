! The openacc module reaches the runtime with every form of argument.
! Not on a GPU: it expects sim's properties.
! RUN: flang -I%{library}/include %s %{library}/libaccord.a -o %t
! RUN: %t
program routines
  use openacc
  use iso_c_binding
  implicit none
  type :: mesh
    real(8), allocatable :: u(:)
  end type mesh
  type(mesh), target :: host
  integer :: grid(4, 3), queues(2), i
  integer(c_intptr_t) :: base
  character(40) :: name
  type(c_ptr) :: memory
  type(c_devptr) :: vendors

  grid = reshape([(i, i = 1, 12)], [4, 3])
  call acc_copyin(grid)
  if (.not. (acc_is_present(grid(2, :)) .and. acc_is_present(grid(1, 1), 48))) error stop 1
  if (acc_is_present(grid(2, 1), 48_8) .or. acc_is_present(host%u)) error stop 2
  grid = 0
  call acc_update_self_async(grid(2, 3:1:-1), 7)
  queues = [acc_async_sync, 7]
  if (acc_wait_any(2, queues) /= 2) error stop 3
  if (any(grid(2, :) /= [2, 6, 10]) .or. sum(grid) /= 18) error stop 4
  call acc_copyout_finalize(grid(1, 1), 48)
  if (sum(grid) /= 78) error stop 5

  allocate (host%u(5))
  call acc_copyin(host)
  call acc_create(host%u)
  call acc_attach(host%u)
  call acc_memcpy_from_device(base, acc_deviceptr(host), 8)
  if (base /= transfer(acc_deviceptr(host%u), base)) error stop 6
  call acc_detach(host%u)
  call acc_memcpy_from_device(base, acc_deviceptr(host), 8_8)
  if (base /= transfer(c_loc(host%u), base)) error stop 7

  memory = acc_malloc(48)
  call acc_map_data(grid, memory, 48)
  if (.not. c_associated(acc_deviceptr(grid), memory)) error stop 8
  call acc_unmap_data(grid)
  call acc_free(memory)
  vendors = acc_malloc(48)
  call acc_map_data(grid, vendors, 48_8)
  if (.not. c_associated(acc_deviceptr(grid), vendors%cptr)) error stop 11
  call acc_unmap_data(grid)
  call acc_free(vendors)

  call acc_get_property_string(0, acc_device_nvidia, acc_property_vendor, name)
  if (name /= 'Accord' .or. acc_get_device_type() /= acc_device_sim) error stop 9
  if (acc_on_device(acc_device_not_host) .or. .not. acc_on_device(acc_device_host)) error stop 10
end program routines
