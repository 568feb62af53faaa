# Code that the compiler links into kernels, as bitcode in the library folder.
file(GLOB headers *.h ../interface/abi/*.h)

function(add_device_library name flags)
  set(parts "")
  foreach(source IN LISTS ARGN)
    set(part "${CMAKE_CURRENT_BINARY_DIR}/${source}.bc")
    add_custom_command(OUTPUT "${part}" DEPENDS ${source} ${headers} VERBATIM
      COMMAND "${ACCORD_CLANG}" -std=gnu11 -O2 -Wall -Wextra -Werror -fPIC -fno-math-errno
              -fno-vectorize -fno-slp-vectorize -fno-unroll-loops ${flags}
              "-I${PROJECT_SOURCE_DIR}/src/interface" -emit-llvm -c "${CMAKE_CURRENT_SOURCE_DIR}/${source}"
              -o "${part}")
    list(APPEND parts "${part}")
  endforeach()
  set(library "${ACCORD_LIBRARY_DIR}/device-${name}.bc")
  add_custom_command(OUTPUT "${library}" DEPENDS ${parts} VERBATIM
    COMMAND "${ACCORD_LLVM_TOOLS}/llvm-link" ${parts} -o "${library}")
  add_custom_target(device-${name} ALL DEPENDS "${library}")
endfunction()

add_device_library(cpu "" cpu.c cuda_cpu.c)
add_device_library(nvidia "--target=nvptx64-nvidia-cuda;-march=sm_70;--cuda-feature=+ptx78;-ffreestanding"
                   nvidia.c gpu_check.c cuda_nvidia.c)
# Left unoptimised until the sizes and operators are known.
add_device_library(reduce "-Xclang;-disable-llvm-passes" reduce.c)
add_device_library(library "-fno-builtin-printf;-fno-builtin-strlen;-fno-builtin-memcmp;-fno-builtin-bcmp"
                   libc.c complex.c fortran_allocation.c fortran_arrays.c fortran_forall.c
                   fortran_intrinsics.c fortran_output.c fortran_reductions.c fortran_strings.c
                   quad.c stack.c)
