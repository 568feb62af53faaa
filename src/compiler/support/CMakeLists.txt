file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(accord_support STATIC ${sources})
target_include_directories(accord_support PUBLIC ..)
