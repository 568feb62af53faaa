// The keywords of a Fortran directive, when blanks do not set them apart. Blanks mean nothing in
// fixed form, and in both forms flang joins continuation lines without one.
#include "front/directives/fortran_words.h"

#include "front/directives/grammar.h"
#include "front/directives/token.h"
#include "support/arena.h"
#include "support/list.h"
#include "support/text.h"

#include <string.h>

enum { LONGEST_KEYWORD = sizeof "present_or_copyout" - 1 };

typedef enum Word { WORD_UNKNOWN, WORD_NEEDS_ARGUMENT, WORD_BARE } Word;

static Word word_of(const char *letters, size_t length) {
  Token token = {letters, (unsigned)length, 0, TOKEN_NAME, LANGUAGE_FORTRAN};
  for (DirectiveKind kind = 0; kind < DIRECTIVE_KIND_COUNT; kind++)
    if (token_is_any(&token, directive_spelling(kind)))
      return WORD_BARE;
  ClauseKind clause;
  if (clause_named(&token, ~0U, &clause))
    return clause_rule(clause)->flags & RULE_BARE ? WORD_BARE : WORD_NEEDS_ARGUMENT;
  return token_is(&token, "end") ? WORD_BARE : WORD_UNKNOWN;
}

// The length of the longest keyword that can stand at the start of `letters`, or 0.
static size_t first_word(const char *letters) {
  for (size_t length = strnlen(letters, LONGEST_KEYWORD); length > 0; length--) {
    Word word = word_of(letters, length);
    if (word == WORD_BARE || (word == WORD_NEEDS_ARGUMENT && !letters[length]))
      return length;
  }
  return 0;
}

// Null if they are keywords as they stand, or cannot be read as such.
static const char *separate(Span names) {
  Text joined = {0}, words = {0};
  bool are_known = true;
  for (const Token *name = names.first; name < names.end; name++) {
    are_known &= word_of(name->text, name->length) != WORD_UNKNOWN;
    text_add(&joined, name->text, name->length);
  }
  const char *at = text_finish(&joined);
  for (size_t length; !are_known && (length = first_word(at)); at += length)
    text_format(&words, " %.*s", (int)length, at);
  if (*at)
    return NULL;
  return text_finish(&words);
}

const char *fortran_words_separate(const char *directive) {
  Span tokens = tokens_of(directive, LANGUAGE_FORTRAN);
  Text text = {0};
  for (const Token *first = tokens.first, *end; first < tokens.end; first = end) {
    for (end = first; end->kind == TOKEN_NAME;)
      end++;
    if (end == first) {
      end = token_after(first);
      continue;
    }
    const char *words = separate((Span){first, end});
    if (words) {
      text_format(&text, "%.*s%s", (int)(first->text - directive), directive, words);
      directive = end[-1].text + end[-1].length;
    }
  }
  text_add_string(&text, directive);
  return text_finish(&text);
}
