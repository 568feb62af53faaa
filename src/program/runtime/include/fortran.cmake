# Writes openacc_lib.h, the Fortran interface of the runtime, to OUTPUT. The text is valid in both
# source forms, and every routine binds to a C function, so the module needs no object code.

# How each dummy argument is declared. Integers ignore their kind, and are converted at the call.
set(integers dev_type dev_num dev_num_dest dev_num_src property wait_arg async_arg async_arg_src
             count)
foreach(name ${integers})
  set(declare_${name} "integer(4), value")
endforeach()
foreach(name bytes stream)
  set(declare_${name} "integer(8), value")
  list(APPEND integers ${name})
endforeach()
foreach(name data_dev data_dev_dest data_dev_src)
  set(declare_${name} "type(c_ptr), value")
endforeach()
# Buffers ignore their declared type, because type(*) refuses types with bound procedures.
set(buffers data_arg data_arg_dest data_arg_src data_host_src data_host_dest)
foreach(name ${buffers})
  set(declare_${name} "integer(1), dimension(..)")
endforeach()
set(declare_string "character(*)")

set(text "! The OpenACC 3.3 runtime library for Fortran. Written by fortran.cmake.\n")

macro(line content)
  string(APPEND text "      ${content}\n")
endmacro()

# Continues the last line: an ampersand in column 73, and another in column 6.
macro(continued content)
  string(REGEX MATCH "[^\n]*\n$" last "${text}")
  string(LENGTH "${last}" length)
  math(EXPR padding "73 - ${length}")
  string(REPEAT " " ${padding} spaces)
  string(REGEX REPLACE "\n$" "${spaces}&\n     &${content}\n" text "${text}")
endmacro()

macro(constants)
  foreach(definition ${ARGN})
    line("integer(4), parameter :: ${definition}")
  endforeach()
endmacro()

# An interface body. RESULT is a type, or `-` for a subroutine.
macro(body result name symbol)
  string(REPLACE ";" "," arguments "${ARGN}")
  if("${result}" STREQUAL "-")
    set(form subroutine)
    line("subroutine ${name}")
  else()
    set(form function)
    line("${result} function ${name}")
  endif()
  string(REPLACE ",dev_num_dest" ";,dev_num_dest" pieces "(${arguments})")
  foreach(piece ${pieces})
    continued("${piece}")
  endforeach()
  continued("bind(c, name='${symbol}')")
  if("${result} ${arguments}" MATCHES "c_ptr|data_dev")
    line("use, intrinsic :: iso_c_binding, only: c_ptr")
  endif()
  foreach(argument ${ARGN})
    line("${declare_${argument}} :: ${argument}")
    if(";${buffers};" MATCHES ";${argument};")
      string(APPEND text "!dir$ ignore_tkr(tk) ${argument}\n")
    elseif(";${integers};" MATCHES ";${argument};")
      string(APPEND text "!dir$ ignore_tkr(k) ${argument}\n")
    endif()
  endforeach()
  line("end ${form}")
endmacro()

# A routine that is the C routine of the same name.
macro(direct result name)
  line("interface")
  body("${result}" acc_${name} acc_${name} ${ARGN})
  line("end interface")
endmacro()

# A routine that takes descriptors, and so has a C function of its own.
macro(wrapped result name)
  line("interface")
  body("${result}" acc_${name} accord_f_${name} ${ARGN})
  line("end interface")
endmacro()

# A routine that takes `bytes`. It is generic, so that the module can add to it.
macro(sized result name)
  line("interface acc_${name}")
  body("${result}" accord_f_${name}_sized accord_f_${name}_sized ${ARGN})
  line("end interface")
endmacro()

# A routine on data_arg whose `bytes` may also be left out.
macro(on_data result name)
  line("interface acc_${name}")
  body("${result}" accord_f_${name} accord_f_${name} data_arg ${ARGN})
  body("${result}" accord_f_${name}_sized accord_f_${name}_sized data_arg bytes ${ARGN})
  line("end interface")
endmacro()

# A routine on ptr_addr. Only a pointer or allocatable dummy of the actual's own type receives the
# actual's descriptor and not a copy, so there is a specific for each.
macro(on_holder name)
  line("interface acc_${name}")
  set(number 0)
  foreach(type "integer(1)" "integer(2)" "integer(4)" "integer(8)" "real(4)" "real(8)" "complex(4)"
               "complex(8)" "logical(4)")
    foreach(attribute pointer allocatable)
      math(EXPR number "${number} + 1")
      set(declare_ptr_addr "${type}, ${attribute}, dimension(..)")
      body(- accord_f_${name}_${number} accord_f_${name}_${number} ptr_addr ${ARGN})
    endforeach()
  endforeach()
  line("end interface")
endmacro()

constants("openacc_version = 202211" "acc_device_kind = 4" "acc_handle_kind = 8"
  "acc_device_property_kind = 4" "acc_device_property = 4"
  "acc_device_none = 0" "acc_device_default = 1" "acc_device_host = 2" "acc_device_not_host = 3"
  "acc_device_nvidia = 4" "acc_device_multicore = 5" "acc_device_sim = 6" "acc_device_current = 7"
  "acc_device_radeon = 8"
  "acc_property_memory = 1" "acc_property_free_memory = 2" "acc_property_shared_memory_support = 3"
  "acc_property_name = 65537" "acc_property_vendor = 65538" "acc_property_driver = 65539"
  "acc_async_noval = -1" "acc_async_sync = -2" "acc_async_default = -3")

direct("integer(4)" get_num_devices dev_type)
direct(- set_device_type dev_type)
direct("integer(4)" get_device_type)
direct(- set_device_num dev_num dev_type)
direct("integer(4)" get_device_num dev_type)
direct("integer(8)" get_property dev_num dev_type property)
wrapped(- get_property_string dev_num dev_type property string)
direct(- init dev_type)
direct(- init_device dev_num dev_type)
direct(- shutdown dev_type)
direct(- shutdown_device dev_num dev_type)
direct("pure logical(4)" on_device dev_type)

direct("logical(4)" async_test wait_arg)
direct("logical(4)" async_test_device wait_arg dev_num)
direct("logical(4)" async_test_all)
direct("logical(4)" async_test_all_device dev_num)
direct(- wait wait_arg)
direct(- wait_device wait_arg dev_num)
direct(- wait_all)
direct(- wait_all_device dev_num)
direct(- wait_async wait_arg async_arg)
direct(- wait_device_async wait_arg async_arg dev_num)
direct(- wait_all_async async_arg)
direct(- wait_all_device_async async_arg dev_num)
direct(- async_wait wait_arg)
direct(- async_wait_all)
direct("integer(4)" get_default_async)
direct(- set_default_async async_arg)
direct("integer(8)" get_cuda_stream async_arg)
direct(- set_cuda_stream async_arg stream)
direct(- present_dump)
line("interface acc_free") # generic, so that the module can add to it
body(- acc_free acc_free data_dev)
line("end interface")
direct("type(c_ptr)" hostptr data_dev)

foreach(name copyin create copyout delete copyout_finalize delete_finalize update_device
             update_self)
  on_data(- ${name})
  on_data(- ${name}_async async_arg)
endforeach()
foreach(name pcopyin present_or_copyin pcreate present_or_create)
  on_data(- ${name})
endforeach()
on_data("logical(4)" is_present)
foreach(name attach detach detach_finalize)
  on_holder(${name})
  on_holder(${name}_async async_arg)
endforeach()
wrapped("type(c_ptr)" deviceptr data_arg)
wrapped(- unmap_data data_arg)
sized(- map_data data_arg data_dev bytes)
sized("type(c_ptr)" malloc bytes)
sized(- memcpy_to_device data_dev_dest data_host_src bytes)
sized(- memcpy_to_device_async data_dev_dest data_host_src bytes async_arg)
sized(- memcpy_from_device data_host_dest data_dev_src bytes)
sized(- memcpy_from_device_async data_host_dest data_dev_src bytes async_arg)
sized(- memcpy_device data_dev_dest data_dev_src bytes)
sized(- memcpy_device_async data_dev_dest data_dev_src bytes async_arg)
sized(- memcpy_d2d data_arg_dest data_arg_src bytes dev_num_dest dev_num_src)
sized(- memcpy_d2d_async data_arg_dest data_arg_src bytes dev_num_dest dev_num_src async_arg_src)

# An array is not converted, so each kind of it has a specific.
macro(on_queues name)
  line("interface acc_${name}")
  foreach(kind 1 2 4 8)
    set(declare_wait_arg "integer(${kind}), dimension(*)")
    body("integer(4)" accord_f_${name}_${kind} accord_f_${name}_${kind} count wait_arg ${ARGN})
  endforeach()
  line("end interface")
endmacro()

list(REMOVE_ITEM integers wait_arg)
on_queues(wait_any)
on_queues(wait_any_device dev_num)

file(WRITE "${OUTPUT}" "${text}")
