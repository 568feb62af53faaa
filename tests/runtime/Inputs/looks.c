// Looks at the stand-in driver, as code that knows nothing of waits.
#include <assert.h>
#include <dlfcn.h>

int take_waits(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  assert(!*(int *)dlsym(driver, "stand_in_is_running"));
  int *waits = dlsym(driver, "stand_in_waits"), count = *waits;
  *waits = 0;
  return count;
}
