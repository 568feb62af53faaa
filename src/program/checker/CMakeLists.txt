# The library that -acc=check links beside the runtime, its header, and the pages of `accord explain`.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(accord_check STATIC ${sources})
set_target_properties(accord_check PROPERTIES
  OUTPUT_NAME accord-check C_VISIBILITY_PRESET hidden
  ARCHIVE_OUTPUT_DIRECTORY ${ACCORD_LIBRARY_DIR})
target_compile_options(accord_check PRIVATE -ftls-model=initial-exec)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/findings/*.md)
foreach(page IN LISTS pages)
  cmake_path(GET page FILENAME name)
  configure_file(${page} ${ACCORD_LIBRARY_DIR}/explain/${name} COPYONLY)
endforeach()
