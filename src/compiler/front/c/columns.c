// The columns that tokens had in the user's file, before the preprocessor closed up its blanks.
#include "front/c/columns.h"

#include "support/arena.h"
#include "support/list.h"
#include "support/path.h"
#include "support/text.h"

#include <string.h>
#include <sys/param.h>

enum { LONGEST_ALIGNED_LINE = 1000 };

struct OriginalFile {
  const char *key;
  char **value; // list of its lines
};

static char **lines_of(char *text) {
  char **lines = NULL;
  for (char *rest = text; rest;) {
    char *line = strsep(&rest, "\n");
    arrput(lines, line);
  }
  return lines;
}

static const char *original_line(OriginalFile **files, Location where) {
  if (shgeti(*files, where.file) < 0) {
    char **lines = lines_of(file_text(where.file));
    shput(*files, where.file, lines);
  }
  char **lines = shget(*files, where.file);
  if (where.line - 1 >= arrlenu(lines) ||
      strnlen(lines[where.line - 1], LONGEST_ALIGNED_LINE) == LONGEST_ALIGNED_LINE)
    return "";
  return lines[where.line - 1];
}

static Token *tokens_without_comments(const char *line, Language language) {
  Token *tokens = NULL;
  for (const char *at = skip_blanks(line); *at && !after_prefix(at, "//"); at = skip_blanks(at)) {
    if (after_prefix(at, "/*")) {
      const char *end = strstr(at + 2, "*/");
      if (!end)
        break;
      at = end + 2;
      continue;
    }
    arrput(tokens, token_scan(at, language));
    at += arrlast(tokens).length;
  }
  return tokens;
}

// Macros change only a stretch of the line, so the tokens that both lines start with, and those
// that both end with, are taken to be the user's own.
int *c_original_offsets(OriginalFile **files, Location line, Span tokens) {
  const char *text = original_line(files, line);
  Token *original = tokens_without_comments(text, tokens.first->language);
  ptrdiff_t count = tokens.end - tokens.first, left = 0, right = 1, written = arrlen(original);
  ptrdiff_t shared = MIN(count, written);
  int *offsets = arena_allocate((size_t)count * sizeof(int));
  for (ptrdiff_t i = 0; i < count; i++)
    offsets[i] = -1;
  for (; left < shared && token_equals(tokens.first + left, &original[left]); left++)
    offsets[left] = (int)(original[left].text - text);
  for (; left + right <= shared && token_equals(tokens.end - right, &original[written - right]);
       right++)
    offsets[count - right] = (int)(original[written - right].text - text);
  arrfree(original);
  return offsets;
}
