// Finds Accord's own files and the CUDA toolkit's.
#include "driver/installation.h"

#include "driver/words.h"
#include "support/arena.h"
#include "support/list.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

// The folder above the one that holds `program` once links are followed, or null.
static const char *prefix_of(const char *program) {
  char resolved[PATH_MAX];
  if (!realpath(program, resolved))
    return NULL;
  return path_folder(path_folder(resolved));
}

const char *installation_folder(void) {
  const char *prefix = prefix_of("/proc/self/exe");
  if (!prefix) {
    diagnose_error(NOWHERE, "cannot find Accord's files from /proc/self/exe: %s", strerror(errno));
    exit(EXIT_FAILURE);
  }
  return arena_format("%s/lib/accord", prefix);
}

const char *installation_path(const char *name) {
  return path_join(installation_folder(), name);
}

void *installation_function(const char *library, const char *name) {
  void *handle = dlopen(installation_path(library), RTLD_LAZY);
  void *function = handle ? dlsym(handle, name) : NULL;
  if (!function)
    diagnose_error(NOWHERE, "the installation is incomplete: %s", dlerror());
  return function;
}

static const char *toolkit_on_path(void) {
  const char *search_path = getenv("PATH");
  if (!search_path)
    return NULL;
  Words folders = words_split(search_path, ":");
  FOR_EACH (folder, folders) {
    const char *prefix = prefix_of(path_join(folder, "nvcc"));
    if (prefix)
      return prefix;
  }
  return NULL;
}

const char *installation_toolkit_file(const char *name) {
  const char *toolkits[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), toolkit_on_path(),
                            "/usr/local/cuda"};
  for (size_t i = 0; i < COUNT_OF(toolkits); i++) {
    if (!toolkits[i])
      continue;
    const char *path = path_join(toolkits[i], name);
    if (file_is_regular(path))
      return path;
  }
  return NULL;
}

const char *installation_libdevice(void) {
  return installation_toolkit_file("nvvm/libdevice/libdevice.10.bc");
}
