// Recognises the names that clang and the C++ libraries give to functions, variables and types.
#include "middle/clang.h"

#include <stdlib.h>
#include <string.h>

// ---- Functions ----

const char *clang_unqualified_name(const char *name) {
  const char *colon = strrchr(name, ':');
  return colon ? colon + 1 : name;
}

const char *clang_template_name(const char *name) {
  name = clang_unqualified_name(name);
  return arena_copy(name, strcspn(name, "<"));
}

bool clang_is_instance_of(const char *function, const char *name) {
  const char *rest = after_prefix(clang_unqualified_name(function), clang_unqualified_name(name));
  return rest && (*rest == '\0' || *rest == '<');
}

// ---- Variables ----

// C11, section 7.1.3.
bool clang_is_reserved_name(const char *name) {
  return starts_with(name, "__");
}

bool clang_is_this(const char *name) {
  return text_equals(name, "this") || text_equals(name, "__this");
}

bool clang_is_task_context(const char *name) {
  return text_equals(name, "__context");
}

bool clang_is_thread_number(const char *name) {
  return text_equals(name, ".global_tid.");
}

bool clang_is_array_extent(const char *name) {
  return text_equals(name, "vla");
}

// ---- Types ----

static bool name_starts_with(ShimType type, const char *start) {
  return type.name_length >= strlen(start) && memcmp(type.name, start, strlen(start)) == 0;
}

static bool has_name(ShimType type, const char *name) {
  return type.name_length == strlen(name) && name_starts_with(type, name);
}

// An instance of a template is named with its arguments, and without its namespace.
bool clang_is_named_complex(ShimType type) {
  return name_starts_with(type, "complex<");
}

bool clang_is_bfloat(ShimType type) {
  return has_name(type, "__bf16");
}

bool clang_is_long_double(ShimType type) {
  return has_name(type, "long double");
}

unsigned clang_stated_width(ShimType type) {
  if (!type.name_length)
    return 0;
  const char *width = strchr(arena_copy(type.name, type.name_length), '(');
  return width ? (unsigned)strtoul(width + 1, NULL, 10) : 0;
}
