// Strings in the arena: building and reading them, and comparing words.
#include "support/text.h"

#include "support/arena.h"
#include "support/list.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

void text_add(Text *text, const char *characters, size_t length) {
  if (length > 0)
    memcpy(arraddnptr(text->characters, length), characters, length);
}

void text_add_string(Text *text, const char *string) {
  text_add(text, string, strlen(string));
}

void text_format(Text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *formatted = arena_format_list(format, arguments);
  va_end(arguments);
  text_add_string(text, formatted);
  arena_free(formatted);
}

size_t text_length(const Text *text) {
  return arrlenu(text->characters);
}

char *text_finish(Text *text) {
  arrput(text->characters, '\0');
  (void)arrpop(text->characters);
  return text->characters;
}

bool is_name_character(char character) {
  unsigned char byte = (unsigned char)character;
  return !isascii(byte) || isalnum(byte) || byte == '_' || byte == '$';
}

bool is_digit(char character) {
  return character >= '0' && character <= '9';
}

bool is_blank(char character) {
  return character != '\n' && isspace((unsigned char)character);
}

const char *skip_blanks(const char *at) {
  while (is_blank(*at))
    at++;
  return at;
}

bool text_equals(const char *left, const char *right) {
  return strcmp(left, right) == 0;
}

bool starts_with(const char *string, const char *prefix) {
  return strncmp(string, prefix, strlen(prefix)) == 0;
}

const char *after_prefix(const char *string, const char *prefix) {
  return starts_with(string, prefix) ? string + strlen(prefix) : NULL;
}

char *lower_case(const char *string) {
  char *copy = arena_copy(string, strlen(string));
  for (char *at = copy; *at; at++)
    *at = (char)tolower((unsigned char)*at);
  return copy;
}

const char *line_end(const char *at) {
  return strchrnul(at, '\n');
}
