file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(accord_support STATIC ${sources} $<TARGET_OBJECTS:accord_report>)
target_include_directories(accord_support PUBLIC ..)
