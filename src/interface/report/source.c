// Reads lines of the user's source.
#include "report/source.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void accord_source_close(AccordSource *source) {
  if (source->stream)
    fclose(source->stream);
  accord_text_free(&source->path);
  free(source->text);
  *source = (AccordSource){0};
}

// A #line directive may name a pipe or a device.
static FILE *open_plain_file(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return NULL;
  return fopen(path, "re");
}

static void move_before(AccordSource *source, AccordPlace place) {
  AccordText path = {0};
  if (place.folder && *place.folder && place.file[0] != '/')
    accord_text_add(&path, "%s/", place.folder);
  accord_text_add(&path, "%s", place.file);
  if (place.line >= source->line &&
      strcmp(accord_text_string(&path), accord_text_string(&source->path)) == 0) {
    accord_text_free(&path);
    return;
  }
  accord_source_close(source);
  source->path = path;
  source->stream = open_plain_file(accord_text_string(&path));
}

static bool read_line(AccordSource *source) {
  char *text = source->text;
  size_t capacity = source->capacity;
  bool has_line = getline(&text, &capacity, source->stream) >= 0;
  source->text = text;
  source->capacity = capacity;
  return has_line;
}

const char *accord_source_line(AccordSource *source, AccordPlace place) {
  if (!place.file || !place.line)
    return NULL;
  move_before(source, place);
  for (; source->line < place.line; source->line++)
    if (!source->stream || !read_line(source))
      return NULL;
  source->text[strcspn(source->text, "\r\n")] = '\0';
  return source->text;
}
