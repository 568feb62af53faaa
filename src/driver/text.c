// Strings, lists of words, paths and whole files.
#include "driver/text.h"

#include "support/arena.h"
#include "support/list.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { READ_BYTES = 1 << 16 };

void words_extend(Words *words, const char *const *until_null) {
  for (; *until_null; until_null++)
    arrput(*words, *until_null);
}

void words_append(Words *words, Words more) {
  FOR_EACH (word, more)
    arrput(*words, word);
}

Words words_split(const char *text, const char *separators) {
  Words words = NULL;
  for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
    size_t length = strcspn(text, separators);
    arrput(words, arena_copy(text, length));
    text += length;
  }
  return words;
}

static bool needs_quotes(const char *word) {
  for (const char *at = word; *at; at++)
    if (!text_is_name_character(*at) && !strchr("-+=/.,:@%", *at))
      return true;
  return !*word;
}

static void append_quoted(char **line, const char *word) {
  bool quoted = needs_quotes(word);
  if (quoted)
    arrput(*line, '\'');
  for (; *word; word++) {
    // Both go outside the quotes: in a response file a backslash escapes even inside them.
    const char escaped[] = {'\'', '\\', *word, '\''};
    if (*word == '\'' || *word == '\\')
      memcpy(arraddnptr(*line, sizeof escaped), escaped, sizeof escaped);
    else
      arrput(*line, *word);
  }
  if (quoted)
    arrput(*line, '\'');
}

const char *words_quote(Words words) {
  char *line = NULL;
  FOR_EACH (word, words) {
    if (line)
      arrput(line, ' ');
    append_quoted(&line, word);
  }
  arrput(line, '\0');
  return line;
}

bool text_equals(const char *left, const char *right) {
  return strcmp(left, right) == 0;
}

bool text_starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_is_name_character(char character) {
  return isalnum((unsigned char)character) || character == '_';
}

const char *path_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char *path_folder(const char *path) {
  const char *slash = strrchr(path, '/');
  if (!slash)
    return ".";
  return slash == path ? "/" : arena_copy(path, (size_t)(slash - path));
}

const char *path_suffix(const char *path) {
  const char *dot = strrchr(path_name(path), '.');
  return dot ? dot : "";
}

const char *path_with_suffix(const char *path, const char *suffix) {
  return arena_format("%.*s%s", (int)(strlen(path) - strlen(path_suffix(path))), path, suffix);
}

const char *path_join(const char *folder, const char *name) {
  return name[0] == '/' || text_equals(folder, ".") ? name : arena_format("%s/%s", folder, name);
}

Words folder_list(const char *path) {
  struct dirent **entries = NULL;
  int count = scandir(path, &entries, NULL, alphasort);
  Words names = NULL;
  for (int i = 0; i < count; i++) {
    if (entries[i]->d_name[0] != '.')
      arrput(names, arena_format("%s", entries[i]->d_name));
    free(entries[i]);
  }
  free(entries);
  return names;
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

const char *file_read(const char *path, size_t *length) {
  FILE *stream = fopen(path, "re");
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

bool file_write(const char *path, const char *contents, size_t length) {
  FILE *stream = fopen(path, "we");
  bool written = stream && fwrite(contents, 1, length, stream) == length;
  if (stream && fclose(stream) != 0)
    written = false;
  if (!written)
    diagnose_error(NOWHERE, "cannot write %s: %s", path, strerror(errno));
  return written;
}
