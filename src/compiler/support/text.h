// Strings in the arena: building and reading them, and comparing words.
#ifndef ACCORD_SUPPORT_TEXT_H
#define ACCORD_SUPPORT_TEXT_H

#include <stdbool.h>
#include <stddef.h>

typedef struct Text {
  char *characters; // a list
} Text;

void text_add(Text *text, const char *characters, size_t length);
void text_add_string(Text *text, const char *string);
__attribute__((format(printf, 2, 3))) void text_format(Text *text, const char *format, ...);
size_t text_length(const Text *text);
// What was added, with a null character after it.
char *text_finish(Text *text);

bool is_name_character(char character);
bool is_digit(char character);
bool is_blank(char character);
const char *skip_blanks(const char *at);
bool text_equals(const char *left, const char *right);
bool starts_with(const char *string, const char *prefix);
// What follows `prefix`, or null if `string` does not start with it.
const char *after_prefix(const char *string, const char *prefix);
char *lower_case(const char *string);
// The end of the line that `at` is in.
const char *line_end(const char *at);

#endif
