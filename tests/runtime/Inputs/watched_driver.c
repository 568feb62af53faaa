// The stand-in driver, which also has libraries, and says what it loads and launches. Its GPUs are
// of capability 8.8. With REFUSE_MACHINE_CODE set it takes only PTX, and with SLOW set it takes its
// time over that. With BROKEN set it takes nothing.
#define cuModuleLoadDataEx quiet_load
#define cuModuleGetFunction quiet_get_function
#define cuLinkAddData_v2 quiet_add
#define cuLaunchKernel quiet_launch
#include "driver.c" // NOLINT(bugprone-suspicious-include): it is extended
#undef cuModuleLoadDataEx
#undef cuModuleGetFunction
#undef cuLinkAddData_v2
#undef cuLaunchKernel

#include <unistd.h>

enum { NO_BINARY_FOR_GPU = 209, SLOW_MICROSECONDS = 200000 };

_Atomic int stand_in_compilations; // that have begun

static void compile_slowly(void) {
  stand_in_compilations++;
  if (getenv("SLOW"))
    usleep(SLOW_MICROSECONDS);
  printf("compiles %s\n", gettid() == getpid() ? "at a launch" : "in the background");
}

int cuModuleLoadDataEx(void **module, const void *image, unsigned count, int *options,
                       void **values) {
  int error = failure(__func__, true);
  if (error)
    return error;
  bool is_elf = memcmp(image, "\177ELF", 4) == 0;
  if (is_elf && getenv("REFUSE_MACHINE_CODE"))
    return NO_BINARY_FOR_GPU;
  if (is_elf)
    puts("loads machine code");
  return quiet_load(module, getenv("BROKEN") ? "broken" : image, count, options, values);
}

int cuLinkAddData_v2(void *link, int type, const void *data, size_t bytes, const char *name,
                     unsigned count, int *options, void **values) {
  if (*name)
    printf("links %s\n", name);
  return quiet_add(link, type, data, bytes, name, count, options, values);
}

// NOLINTBEGIN(misc-unused-parameters)
int cuLibraryLoadData(void **library, const void *image, int *options, void **values,
                      unsigned count, int *library_options, void **library_values,
                      unsigned library_count) {
  compile_slowly();
  IN_CONTEXT(getenv("BROKEN") ? INVALID_PTX : create(library));
}
// NOLINTEND(misc-unused-parameters)

int cuLibraryGetModule(void **module, void *library) {
  IN_CONTEXT(*module = library, 0);
}

int cuLibraryUnload(void *library) {
  ANYWHERE(destroy(library));
}

int cuModuleGetFunction(void **function, void *module, const char *name) {
  printf("finds %s\n", name);
  return quiet_get_function(function, module, name);
}

int cuLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                   void *stream, void **parameters, void **extra) {
  puts("launches");
  return quiet_launch(function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes,
                      stream, parameters, extra);
}
