// Expands @FILE arguments.
#include "driver/response.h"

#include "support/list.h"

#include <errno.h>
#include <string.h>

enum { DEEPEST_NESTING = 32 };

static const char BLANKS[] = " \t\r\n\f\v";

// word: (character | \character | 'text' | "text")+
static const char *read_word(const char **cursor) {
  char *word = NULL;
  char quote = '\0';
  const char *at = *cursor;
  for (; *at && (quote || !strchr(BLANKS, *at)); at++) {
    if (*at == '\\' && at[1])
      arrput(word, *++at);
    else if (*at == quote)
      quote = '\0';
    else if (!quote && (*at == '\'' || *at == '"'))
      quote = *at;
    else
      arrput(word, *at);
  }
  arrput(word, '\0');
  *cursor = at;
  return word;
}

static bool expand(Words *expanded, const char *argument, unsigned depth) {
  if (argument[0] != '@') {
    arrput(*expanded, argument);
    return true;
  }
  const char *text = depth < DEEPEST_NESTING ? file_read(argument + 1, NULL) : NULL;
  if (!text) {
    diagnose_error(NOWHERE, "cannot read the response file %s: %s", argument + 1,
                   depth < DEEPEST_NESTING ? strerror(errno) : "it includes itself");
    return false;
  }
  for (text += strspn(text, BLANKS); *text; text += strspn(text, BLANKS))
    if (!expand(expanded, read_word(&text), depth + 1))
      return false;
  return true;
}

Words response_expand(Words arguments) {
  Words expanded = NULL;
  FOR_EACH (argument, arguments)
    expand(&expanded, argument, 0);
  return expanded;
}
