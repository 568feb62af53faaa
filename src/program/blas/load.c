// Loads cuBLAS and the host's BLAS, so that a program needs only the one that it comes to use.
#include "blas/load.h"

#include "runtime/routines/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_FILES = 4 };

typedef struct Library {
  const char *title, *variable, *package;
  const char *files[MOST_FILES + 1];
  bool is_in_toolkit;
  void *_Atomic handle;
} Library;

static Library cublas = {
    "cuBLAS", "ACCORD_CUBLAS", "the CUDA toolkit",
    .files = {"libcublas.so.13", "libcublas.so.12", "libcublas.so.11", "libcublas.so"},
    .is_in_toolkit = true};
static Library host_blas = {"the host's BLAS", "ACCORD_BLAS", "OpenBLAS",
                            .files = {"libopenblas.so.0", "libopenblas.so", "libblas.so.3"}};

static void *open_in(const Library *library, const char *toolkit) {
  void *handle = NULL;
  for (const char *const *file = library->files; *file && !handle; file++) {
    char path[PATH_MAX];
    if (toolkit)
      snprintf(path, sizeof path, "%s/lib64/%s", toolkit, *file);
    else
      snprintf(path, sizeof path, "%s", *file);
    handle = dlopen(path, RTLD_LAZY);
  }
  return handle;
}

static void *search(const Library *library) {
  const char *toolkits[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda"};
  void *handle = open_in(library, NULL);
  for (size_t i = 0; i < sizeof toolkits / sizeof *toolkits && library->is_in_toolkit; i++)
    if (!handle && toolkits[i])
      handle = open_in(library, toolkits[i]);
  return handle;
}

static void *function(Library *library, const char *symbol, const AccordCause *cause) {
  const char *named = getenv(library->variable);
  if (!library->handle)
    library->handle = named && *named ? dlopen(named, RTLD_LAZY) : search(library);
  if (!library->handle)
    accord_library_fail(cause,
                        "%s cannot be loaded (%s)\n  help: install %s, or set %s to its file",
                        library->title, dlerror(), library->package, library->variable);
  void *found = dlsym(library->handle, symbol);
  if (!found)
    accord_library_fail(cause, "%s lacks %s\n  help: install %s, or set %s to its file",
                        library->title, symbol, library->package, library->variable);
  return found;
}

void *accord_blas_gpu_function(const char *symbol, const AccordCause *cause) {
  return function(&cublas, symbol, cause);
}

void *accord_blas_cpu_function(const char *symbol, const AccordCause *cause) {
  return function(&host_blas, symbol, cause);
}
