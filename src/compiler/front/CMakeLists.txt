file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(accord_front STATIC ${sources})
target_link_libraries(accord_front PUBLIC accord_support)
