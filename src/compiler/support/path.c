// Paths and whole files.
#include "support/path.h"

#include "support/arena.h"
#include "support/diagnostic.h"
#include "support/list.h"
#include "support/text.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { READ_BYTES = 1 << 16 };

const char *path_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char *path_folder(const char *path) {
  const char *slash = strrchr(path, '/');
  if (!slash)
    return ".";
  if (slash == path)
    return "/";
  return arena_copy(path, (size_t)(slash - path));
}

const char *path_suffix(const char *path) {
  const char *dot = strrchr(path_name(path), '.');
  return dot ? dot : "";
}

const char *path_with_suffix(const char *path, const char *suffix) {
  return arena_format("%.*s%s", (int)(strlen(path) - strlen(path_suffix(path))), path, suffix);
}

const char *path_join(const char *folder, const char *name) {
  if (name[0] == '/' || text_equals(folder, "."))
    return name;
  return arena_format("%s/%s", folder, name);
}

bool file_is_regular(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool file_is_same(const char *left, const char *right) {
  struct stat first, second;
  return stat(left, &first) == 0 && stat(right, &second) == 0 && S_ISREG(first.st_mode) &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

char *file_read(const char *path, size_t *length) {
  return stream_read(fopen(path, "re"), length);
}

char *stream_read(FILE *stream, size_t *length) {
  if (!stream)
    return NULL;
  char *contents = NULL;
  size_t total = 0;
  do {
    arrsetcap(contents, total + READ_BYTES + 1);
    total += fread(contents + total, 1, READ_BYTES, stream);
  } while (!feof(stream) && !ferror(stream));
  bool failed = ferror(stream);
  fclose(stream);
  contents[total] = '\0';
  if (length)
    *length = total;
  return failed ? NULL : contents;
}

char *file_text(const char *path) {
  if (!file_is_regular(path))
    return arena_copy("", 0);
  char *text = file_read(path, NULL);
  return text ? text : arena_copy("", 0);
}

bool file_write(const char *path, const char *contents, size_t length) {
  FILE *stream = fopen(path, "we");
  bool written = stream && fwrite(contents, 1, length, stream) == length;
  if (stream && fclose(stream) != 0)
    written = false;
  if (!written)
    diagnose_error(NOWHERE, "cannot write %s: %s", path, strerror(errno));
  return written;
}
