# Everything between the front end's IR and the object file.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS
     *.c ../middle/*.c ../instrument/*.c ../back/*.c ../llvm/*.c ../llvm/*.cpp)
add_library(accord_middle STATIC ${sources})
target_compile_options(accord_middle PRIVATE -Wno-missing-field-initializers
                       $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions>)
target_link_libraries(accord_middle PUBLIC accord_llvm accord_front accord_support)
