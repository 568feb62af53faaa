// Keeps the private temporary folder and moves finished files out of it.
#include "driver/workspace.h"

#include "driver/words.h"
#include "support/arena.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { COPY_BYTES = 1 << 16, OPEN_FOLDERS = 8 };

static char *folder;
static pid_t owner;

static _Noreturn void cannot_create(const char *parent) {
  diagnose_error(NOWHERE, "cannot create a temporary folder in %s: %s", parent, strerror(errno));
  diagnose_help("set TMPDIR to a folder that you can write to");
  exit(EXIT_FAILURE);
}

const char *workspace_folder(void) {
  if (folder)
    return folder;
  const char *parent = getenv("TMPDIR");
  if (!parent || !*parent)
    parent = P_tmpdir;
  folder = mkdtemp(arena_format("%s/accord-XXXXXX", parent));
  if (!folder)
    cannot_create(parent);
  owner = getpid();
  atexit(workspace_remove);
  return folder;
}

const char *workspace_path(const char *name) {
  return path_join(workspace_folder(), name);
}

const char *workspace_new_folder(void) {
  const char *made = mkdtemp(arena_format("%s/XXXXXX", workspace_folder()));
  if (!made)
    cannot_create(workspace_folder());
  return made;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  remove(path);
  return 0;
}

void workspace_remove(void) {
  if (!folder || owner != getpid())
    return;
  nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
  folder = NULL;
}

static bool write_all(int output, const char *bytes, ssize_t count) {
  for (ssize_t written = 0; count > 0; bytes += written, count -= written) {
    written = write(output, bytes, (size_t)count);
    if (written < 0)
      return false;
  }
  return true;
}

// Closes `output`, which may be the -1 of a failed open.
static bool copy_into(const char *path, int output) {
  if (output < 0)
    return false;
  int input = open(path, O_RDONLY | O_CLOEXEC);
  ssize_t count = -1;
  if (input >= 0) {
    char bytes[COPY_BYTES];
    do
      count = read(input, bytes, sizeof bytes);
    while (count > 0 && write_all(output, bytes, count));
    close(input);
  }
  return close(output) == 0 && count == 0;
}

// A rename cannot cross file systems, so the copy is finished beside the destination first.
static bool replace_by_copy(const char *finished, const char *destination) {
  char *beside = arena_format("%s/.accord-XXXXXX", path_folder(destination));
  struct stat status;
  if (stat(finished, &status) == 0 && copy_into(finished, mkstemp(beside)) &&
      chmod(beside, status.st_mode) == 0 && rename(beside, destination) == 0)
    return true;
  int cause = errno;
  unlink(beside);
  errno = cause;
  return false;
}

static bool deliver(const char *finished, const char *destination) {
  if (text_equals(destination, "-") || text_equals(destination, "/dev/stdout"))
    return copy_into(finished, dup(STDOUT_FILENO));
  if (access(destination, F_OK) == 0 && !file_is_regular(destination))
    return copy_into(finished, open(destination, O_WRONLY | O_CLOEXEC));
  if (rename(finished, destination) == 0)
    return true;
  return errno == EXDEV && replace_by_copy(finished, destination);
}

bool workspace_publish(const char *finished, const char *destination) {
  assert(folder && starts_with(finished, folder));
  if (deliver(finished, destination))
    return true;
  if (errno != EPIPE) // a reader such as `head` has simply seen enough
    diagnose_error(NOWHERE, "cannot write %s: %s", destination, strerror(errno));
  return false;
}
