// Looks for shared libraries in every folder that a link mentions.
//
// Not every linker can say which files it has read, so this is a guess. A wrong one costs only
// speed: the runtime refuses code that was inlined from a library which is not the one loaded.
#include "driver/libraries.h"

#include "support/list.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SYSTEM_FOLDERS                                                                             \
  "/usr/local/lib64:/usr/local/lib:/usr/lib/x86_64-linux-gnu:/usr/lib64:/usr/lib"

static void add_folder_of(Words *folders, const char *word) {
  const char *path = starts_with(word, "-L") ? word + strlen("-L") : word;
  struct stat status;
  if (stat(path, &status) != 0)
    return;
  if (S_ISDIR(status.st_mode))
    arrput(*folders, path);
  else if (strstr(path_name(path), ".so"))
    arrput(*folders, path_folder(path));
}

static Words folders_to_search(Words arguments) {
  Words folders = NULL;
  FOR_EACH (word, arguments)
    if (starts_with(word, "-Wl,"))
      FOR_EACH_OF (piece, words_split(word, ",=:"))
        add_folder_of(&folders, piece);
    else
      add_folder_of(&folders, word);
  const char *lists[] = {getenv("LIBRARY_PATH"), getenv("LD_LIBRARY_PATH"), SYSTEM_FOLDERS};
  for (size_t i = 0; i < COUNT_OF(lists); i++)
    if (lists[i])
      words_append(&folders, words_split(lists[i], ":"));
  return folders;
}

// A library that has no name of its own goes by the path that the linker was given.
static const char *find_library(const char *name, Words folders) {
  if (strchr(name, '/'))
    return name;
  FOR_EACH (folder, folders)
    if (file_is_regular(path_join(folder, name)))
      return path_join(folder, name);
  return NULL;
}

Words libraries_find(Words names, Words arguments) {
  Words paths = NULL, folders = folders_to_search(arguments);
  FOR_EACH (name, names) {
    const char *path = find_library(name, folders);
    if (path)
      arrput(paths, path);
  }
  return paths;
}
