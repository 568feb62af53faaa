! The openacc module takes integers of every kind, and acc_handle_kind holds a stream.
! RUN: accord-fortran %s -o %t && %t | grep -x ok
! RUN: accord-fortran -i8 %s -o %t && %t | grep -x ok
program kinds
  use openacc
  use iso_c_binding
  implicit none
  integer(1) :: tiny = 1
  integer(2) :: small = 0
  integer(8) :: long = 1
  integer :: plain = 0, device, a(4), queues(2)
  integer(acc_handle_kind) :: stream
  logical :: is_on_host
  type(c_devptr) :: memory

  device = acc_get_device_type()
  call acc_init(device)
  call acc_set_device_num(small, device)
  call acc_set_device_num(plain, int(device, 8))
  if (acc_get_device_num(device) /= 0 .or. acc_get_num_devices(device) < 1) error stop 1
  if (acc_get_property(plain, device, int(acc_property_memory)) <= 0) error stop 2
  stream = acc_get_cuda_stream(tiny)
  if (stream /= acc_get_cuda_stream(long)) error stop 3

  a = 7
  call acc_copyin_async(a, long)
  call acc_wait_async(tiny, 2_2)
  call acc_wait_device(long, small)
  a = 0
  call acc_update_self(a(2), int(storage_size(a) / 8, 1))
  if (any(a /= [0, 7, 0, 0])) error stop 4
  call acc_copyout_async(a(1), int(storage_size(a) / 2, 2), tiny)
  queues = [int(acc_async_sync), 1]
  if (acc_wait_any(2, queues) /= 2 .or. any(a /= 7)) error stop 5
  if (acc_wait_any_device(tiny, [1_2], small) /= 1 .or. .not. acc_async_test(long)) error stop 6
  call acc_set_default_async(3_8)
  if (acc_get_default_async() /= 3) error stop 7
  memory = acc_malloc(64_1)
  call acc_map_data(a, memory, 4_2)
  if (.not. acc_is_present(a, tiny)) error stop 8

  device = acc_device_host
  !$acc serial copyout(is_on_host)
  is_on_host = acc_on_device(device)
  !$acc end serial
  if (is_on_host) error stop 9
  print '(a)', 'ok'
end program
