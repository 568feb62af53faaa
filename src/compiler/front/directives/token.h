// Tokens of C, C++ and Fortran, with their brackets paired.
#ifndef ACCORD_FRONT_DIRECTIVES_TOKEN_H
#define ACCORD_FRONT_DIRECTIVES_TOKEN_H

#include "front/directives/directive.h"

typedef enum TokenKind {
  TOKEN_EDGE, // stands before the first token and after the last, so neighbours always exist
  TOKEN_NAME,
  TOKEN_NUMBER,
  TOKEN_STRING,
  TOKEN_OPEN_STRING, // one that its line does not close
  TOKEN_PUNCTUATION,
  TOKEN_DIRECTIVE, // a whole `#pragma acc` line
} TokenKind;

typedef struct Token {
  const char *text;
  unsigned length;
  int partner; // for a bracket, how many tokens away its partner is; otherwise 0
  TokenKind kind;
  Language language;
} Token;

// The tokens from `first` up to, but without, `end`.
typedef struct Span {
  const Token *first, *end;
} Span;

// What follows the characters of a name at `at`, if there are any.
const char *skip_name(const char *at);
// The token that starts at `at`, which is not the end of the string. It is never empty.
Token token_scan(const char *at, Language language);
// Closes a list with an edge, and pairs its brackets.
// Needs: a list that starts with an edge.
// Spoils: pointers into the list, which may move.
Span tokens_finish(Token *tokens);
Span tokens_of(const char *string, Language language);

// In Fortran, letter case is ignored.
bool token_is(const Token *token, const char *spelling);
// `spellings` are separated by blanks.
bool token_is_any(const Token *token, const char *spellings);
bool token_equals(const Token *left, const Token *right);
bool token_opens(const Token *token, const char *bracket);
// The next token, or if this one opens a group, the token after the group.
const Token *token_after(const Token *token);
// The previous token, or if that closes a group, the group's opener.
const Token *token_before(const Token *token);
// The token after the template arguments that `less` opens, or null if they do not end by `end`.
const Token *token_after_angles(const Token *less, const Token *end);
// As token_after, but C++'s `name<...>` before `(`, `[`, `{` or `::` is passed over too.
const Token *token_after_term(const Token *token, const Token *end);
// Takes an opening bracket that has a partner.
Span token_contents(const Token *opener);
const char *token_text(const Token *token);
// The same, but in lower case in Fortran.
const char *token_name(const Token *token);

bool span_is_empty(Span span);
bool span_is(Span span, const char *spelling);
bool span_equals(Span left, Span right);
// Null for an empty span.
const char *span_text(Span span);
// The same, but as token_name gives it if there is one token.
const char *span_name(Span span);
// The tokens on one line, without the line markers that may stand between them.
const char *span_joined(Span span);
// The first of `spellings` that stands outside all brackets, or null.
const Token *span_find(Span span, const char *spellings);
// The first colon outside all brackets that does not belong to a `?`, or null.
const Token *span_find_colon(Span span);
// What follows the first separator outside all brackets; the whole span if there is none.
Span span_after(Span span, const char *separator);
// Takes `word:` from the front of a span, and says whether it stood there.
bool span_take_keyword(Span *span, const char *word);
// A list of the parts between the separators outside all brackets. An empty span has one part.
Span *span_split(Span span, const char *separator);
Span span_without_parentheses(Span span);

#endif
