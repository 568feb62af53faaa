// Builds text in memory and writes it out.
#include "report/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool reserve(AccordText *text, size_t more) {
  size_t needed = text->length + more + 1;
  if (needed <= text->capacity)
    return true;
  char *characters = realloc(text->characters, 2 * needed);
  if (!characters)
    return false;
  text->characters = characters;
  text->capacity = 2 * needed;
  return true;
}

void accord_text_add_list(AccordText *text, const char *format, va_list arguments) {
  va_list copy;
  va_copy(copy, arguments);
  int length = vsnprintf(NULL, 0, format, copy);
  va_end(copy);
  if (length >= 0 && reserve(text, length))
    text->length += vsnprintf(text->characters + text->length, length + 1, format, arguments);
}

void accord_text_add(AccordText *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  accord_text_add_list(text, format, arguments);
  va_end(arguments);
}

// The length of the well-formed sequence of several bytes that starts here, or 0.
static int sequence_length(const unsigned char *bytes) {
  unsigned lead = bytes[0];
  if (lead < 0xC2 || lead > 0xF4)
    return 0;
  int length = 2 + (lead >= 0xE0) + (lead >= 0xF0);
  for (int i = 1; i < length; i++)
    if ((bytes[i] & 0xC0) != 0x80)
      return 0;
  bool is_overlong = (lead == 0xE0 && bytes[1] < 0xA0) || (lead == 0xF0 && bytes[1] < 0x90);
  bool is_unassigned = (lead == 0xED && bytes[1] > 0x9F) || (lead == 0xF4 && bytes[1] > 0x8F);
  return is_overlong || is_unassigned ? 0 : length;
}

void accord_text_add_json(AccordText *text, const char *string) {
  accord_text_add(text, "\"");
  for (const unsigned char *at = (const unsigned char *)string; at && *at;) {
    int length = sequence_length(at);
    if (length)
      accord_text_add(text, "%.*s", length, at);
    else if (*at < ' ' || *at > '~')
      accord_text_add(text, "\\u%04x", *at);
    else
      accord_text_add(text, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    at += length ? length : 1;
  }
  accord_text_add(text, "\"");
}

const char *accord_text_string(const AccordText *text) {
  return text->characters ? text->characters : "";
}

void accord_text_free(AccordText *text) {
  free(text->characters);
  *text = (AccordText){0};
}

bool accord_text_write(AccordText *text, int descriptor) {
  size_t done = 0, length = text->length;
  while (done < length) {
    ssize_t written = write(descriptor, text->characters + done, text->length - done);
    if (written > 0)
      done += written;
    else if (written == 0 || errno != EINTR)
      break;
  }
  accord_text_free(text);
  return done == length;
}

AccordSize accord_text_size(uint64_t bytes) {
  static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  AccordSize size;
  int unit = -1;
  double scaled = (double)bytes;
  for (; scaled >= (unit < 0 ? 10000 : 1024); unit++)
    scaled /= 1024;
  if (unit < 0)
    snprintf(size.text, sizeof size.text, "%d byte%s", (int)bytes, bytes == 1 ? "" : "s");
  else
    snprintf(size.text, sizeof size.text, "%.1f %s", scaled, units[unit]);
  return size;
}

int accord_rank(void) {
  static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", NULL};
  for (const char *const *name = variables; *name; name++) {
    const char *value = getenv(*name);
    if (value && *value)
      return (int)strtol(value, NULL, 10);
  }
  return -1;
}
