// Parses what follows `acc` in each line of the input, in each language.
#include "check.h"

#include "front/directives/parse.h"
#include "support/arena.h"

#include <string.h>

// `n` is a constant, and `loop` one that is defined by itself.
static const char *find_name(void *context, const char *name) {
  (void)context;
  return *name == '/' ? "a,b" : strcmp(name, "n") == 0 ? "2" : *name == 'l' ? "loop+loop" : NULL;
}

static void parse_in_each_language(const char *text) {
  for (Language language = LANGUAGE_C; language <= LANGUAGE_FORTRAN; language++) {
    diagnostic_reset();
    Parsed parsed =
        parse_directive(text, (Location){"input", 1, 0}, language, &(Names){find_name, NULL});
    check_directive(parsed.directive);
    check_directive(parsed.loop);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  for (char *rest = arena_copy((const char *)data, size); rest;) {
    const char *sentinel = strstr(strsep(&rest, "\n"), "acc");
    if (sentinel)
      parse_in_each_language(sentinel + strlen("acc"));
  }
  finish_run();
  return 0;
}
