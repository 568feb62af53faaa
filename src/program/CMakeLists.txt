# What runs on the host, in the user's program.
include_directories(.)
add_subdirectory(runtime)
add_subdirectory(runtime/cudafor/modules)
add_subdirectory(checker)
add_subdirectory(blas)
