// The arguments that the driver hands on to clang and flang, and which run gets which.
#include "driver/options.h"

#include "support/list.h"

void options_add(Options *options, const char *word, unsigned scope) {
  arrput(options->arguments, ((Argument){word, scope, NULL}));
}

Words options_select(const Options *options, Language language, Stage stage) {
  Words words = NULL;
  FOR_EACH (argument, options->arguments) {
    if ((argument.scope & (1U << language)) && (argument.scope & stage))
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
