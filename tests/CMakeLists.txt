# Points lit at this build, and adds each folder below that has programs of its own to build.
file(CONFIGURE OUTPUT lit.site.cfg.py @ONLY CONTENT [[
config.accord_build = r"@PROJECT_BINARY_DIR@"
config.llvm_tools = r"@ACCORD_LLVM_TOOLS@"
lit_config.load_config(config, r"@CMAKE_CURRENT_SOURCE_DIR@/lit.cfg.py")
]])

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt */unit/CMakeLists.txt unit/*/CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
