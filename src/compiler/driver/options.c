// The arguments that the driver hands on to clang and flang, and which run gets which.
#include "driver/options.h"

#include "support/list.h"

#include <assert.h>

void options_add(Options *options, const char *word, unsigned scope) {
  assert((scope & IN_ANY) && (scope & TO_ALL)); // or no command would get it
  arrput(options->arguments, ((Argument){word, scope, NULL}));
}

Words options_select(const Options *options, Language language, Stage stage) {
  Words words = NULL;
  FOR_EACH (argument, options->arguments) {
    if (!(argument.scope & (1U << language)) || !(argument.scope & stage))
      continue;
    assert(!argument.source || argument.source->object);
    arrput(words, argument.source ? argument.source->object : argument.text);
  }
  return words;
}

bool options_uses_language(const Options *options, Language language) {
  FOR_EACH (source, options->sources) {
    if (source->language == language)
      return true;
  }
  return options->personality == language;
}
