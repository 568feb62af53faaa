# Findings and their rendering. The objects become part of the compiler and of the runtime library.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(accord_report OBJECT ${sources})
set_target_properties(accord_report PROPERTIES C_VISIBILITY_PRESET hidden)
