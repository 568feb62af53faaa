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

static bool cannot_read(const char *path, const char *reason) {
  diagnose_error(NOWHERE, "cannot read the response file %s: %s", path, reason);
  return false;
}

static bool expand(Words *expanded, const char *argument, unsigned depth) {
  if (argument[0] != '@') {
    arrput(*expanded, argument);
    return true;
  }
  const char *path = argument + 1;
  if (depth >= DEEPEST_NESTING)
    return cannot_read(path, "it includes itself");
  const char *text = file_read(path, NULL);
  if (!text)
    return cannot_read(path, strerror(errno));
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
