# What runs in the compiler.
add_subdirectory(support)
add_subdirectory(front)
add_subdirectory(pipeline)
add_subdirectory(driver)
