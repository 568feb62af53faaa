// Names each object after all that it is made from: the units, whose identities cover their
// options, and the tools. An object comes into the folder in one step, so links may share it.
#include "driver/cache.h"

#include "driver/installation.h"
#include "driver/module.h"
#include "driver/ptxas.h"
#include "driver/words.h"
#include "driver/workspace.h"
#include "support/arena.h"
#include "support/list.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// FNV-1a.
static const uint64_t hash_start = 0xcbf29ce484222325, hash_prime = 0x100000001b3;

static void add_number(uint64_t *hash, uint64_t number) {
  for (size_t i = 0; i < sizeof number; i++)
    *hash = (*hash ^ (uint8_t)(number >> (8 * i))) * hash_prime;
}

static void add_tool(uint64_t *hash, const char *path) {
  struct stat status = {0};
  if (path)
    stat(path, &status);
  add_number(hash, status.st_size);
  add_number(hash, status.st_mtime);
}

const char *cache_path(const Inlining *inlining) {
  const char *folder = getenv("ACCORD_CACHE");
  if (!folder || !*folder)
    return NULL;
  uint64_t hash = hash_start;
  FOR_EACH (unit, inlining->units)
    add_number(&hash, unit->identity);
  add_tool(&hash, installation_path(MODULE_LIBRARY));
  add_tool(&hash, ptxas_path());
  return arena_format("%s/%016" PRIx64 "%016" PRIx64 ".o", folder, inlining->importer->identity,
                      hash);
}

const char *cache_keep(const char *object, const char *path) {
  mkdir(path_folder(path), ACCESSPERMS);
  if (access(path_folder(path), W_OK) != 0) {
    diagnose_warning(NOWHERE, "ACCORD_CACHE names %s, which cannot be written to",
                     path_folder(path));
    return object;
  }
  return workspace_publish(object, path) ? path : object;
}
