// Directives in constructors and destructors, and a library that is unloaded with data still
// mapped.
// RUN: %{cc} -DLIBRARY -shared -fPIC %s -L%{library} -laccord -o %t.so
// RUN: %{cc} %s -L%{library} -Wl,-rpath,%{library} -laccord -o %t
// RUN: %t %t.so 2>&1 | FileCheck %s
// CHECK: has 1 mapping:
// CHECK: (unnamed) {{.*}} (unloaded library)
// CHECK: value 4
#include "harness.h"

#include <dlfcn.h>
#include <stdio.h>

static int value;

#ifdef LIBRARY

__attribute__((constructor)) static void load(void) {
  accord_register_module(&module);
  DIRECTIVE(DECLARE_GLOBAL, WHOLE(c, CREATE, value));
}

__attribute__((destructor)) static void unload(void) {
  accord_unregister_module(&module);
}

void work(int *data) {
  DIRECTIVE(ENTER_DATA, SECTION(c, COPYIN, data, 0, 1));
  add_one(data, 1, 1);
}

#else

__attribute__((constructor)) static void before(void) {
  add_one(&value, 1, acc_async_sync);
}

__attribute__((destructor)) static void after(void) {
  add_one(&value, 1, acc_async_sync);
  acc_copyout_finalize(&value, sizeof value);
  printf("value %d\n", value);
}

int main(int count, char **arguments) {
  for (int i = 0; i < 2; i++) {
    void *library = dlopen(arguments[count - 1], RTLD_NOW);
    ((void (*)(int *))dlsym(library, "work"))(&value);
    dlclose(library);
  }
  acc_present_dump();
}

#endif
