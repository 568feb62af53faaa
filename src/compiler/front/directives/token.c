// Tokens of C, C++ and Fortran, with their brackets paired.
#include "front/directives/token.h"

#include "support/arena.h"
#include "support/list.h"
#include "support/text.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

enum { LONGEST_RAW_DELIMITER = 16, LONGEST_TEMPLATE_ARGUMENTS = 500 };

static const char *const c_operators[] = {"<<=", ">>=", "<=>", "->*", "...", "::", "->", "++", "--",
                                          "<<",  ">>",  "<=",  ">=",  "==",  "!=", "&&", "||", "+=",
                                          "-=",  "*=",  "/=",  "%=",  "&=",  "|=", "^=", NULL};
static const char *const fortran_operators[] = {"::", "=>", "==", "/=", "<=", ">=", "**", NULL};

const char *skip_name(const char *at) {
  while (is_name_character(*at))
    at++;
  return at;
}

// The end of a Fortran operator such as `.and.`, or null.
static const char *scan_dotted(const char *at) {
  if (*at != '.')
    return NULL;
  const char *end = at + 1;
  while (isalpha((unsigned char)*end))
    end++;
  return end > at + 1 && *end == '.' ? end + 1 : NULL;
}

static const char *scan_number(const char *at, Language language) {
  bool fortran = language == LANGUAGE_FORTRAN;
  for (at++; *at; at++) {
    bool sign = (*at == '+' || *at == '-') && strchr(fortran ? "eEdD" : "eEpP", at[-1]);
    bool separator = *at == '\'' && !fortran && is_name_character(at[1]);
    bool point = *at == '.' && !(fortran && scan_dotted(at));
    if (!is_name_character(*at) && !sign && !separator && !point)
      break;
  }
  return at;
}

// Null if the line ends first. Fortran's doubled quote makes two strings side by side, and
// once preprocessed it has escapes as C does.
static const char *scan_string(const char *quote) {
  for (const char *at = quote + 1; *at && *at != '\n'; at++) {
    if (*at == *quote)
      return at + 1;
    if (*at == '\\' && at[1] && at[1] != '\n')
      at++;
  }
  return NULL;
}

static const char *scan_raw_string(const char *quote) {
  size_t length = strcspn(quote + 1, "( \n\"");
  if (length > LONGEST_RAW_DELIMITER || quote[length + 1] != '(')
    return NULL;
  const char *end = strstr(quote, arena_format(")%.*s\"", (int)length, quote + 1));
  return end ? end + length + 2 : quote + strlen(quote);
}

static const char *scan_operator(const char *at, const char *const *operators) {
  for (; *operators; operators++)
    if (**operators == *at && starts_with(at, *operators))
      return at + strlen(*operators);
  return at + 1;
}

static const char *scan_punctuation(const char *at, Language language) {
  if (language != LANGUAGE_FORTRAN)
    return scan_operator(at, c_operators);
  const char *dotted = scan_dotted(at);
  return dotted ? dotted : scan_operator(at, fortran_operators);
}

static Token make_token(TokenKind kind, const char *at, const char *end, Language language) {
  return (Token){.text = at, .length = (unsigned)(end - at), .kind = kind, .language = language};
}

static Token scan_literal(const char *at, const char *quote, Language language) {
  const char *end = NULL;
  if (quote > at && quote[-1] == 'R')
    end = scan_raw_string(quote);
  if (!end)
    end = scan_string(quote);
  if (!end)
    return make_token(TOKEN_OPEN_STRING, at, line_end(at), language);
  if (language == LANGUAGE_CXX)
    end = skip_name(end); // the suffix of a user-defined literal
  return make_token(TOKEN_STRING, at, end, language);
}

Token token_scan(const char *at, Language language) {
  assert(*at);
  if (is_digit(*at) || (*at == '.' && is_digit(at[1])))
    return make_token(TOKEN_NUMBER, at, scan_number(at, language), language);
  Token name = make_token(TOKEN_NAME, at, skip_name(at), language);
  const char *next = at + name.length;
  if ((*next == '"' || *next == '\'') &&
      (next == at ||
       (language != LANGUAGE_FORTRAN && token_is_any(&name, "L u U u8 R LR uR UR u8R"))))
    return scan_literal(at, next, language);
  if (next > at)
    return name;
  return make_token(TOKEN_PUNCTUATION, at, scan_punctuation(at, language), language);
}

static bool closes(const Token *opener, const Token *closer) {
  static const char pairs[] = "()[]{}";
  return *closer->text == strchr(pairs, *opener->text)[1];
}

// A closer pairs only with the innermost open bracket, so pairs never cross: a walk by token_after
// cannot jump over the end of the group that it starts in.
Span tokens_finish(Token *tokens) {
  assert(arrlen(tokens) > 0 && tokens[0].kind == TOKEN_EDGE);
  arrput(tokens, ((Token){.text = ""}));
  Token **open = NULL;
  for (Token *token = tokens + 1; token->kind != TOKEN_EDGE; token++) {
    if (token->kind != TOKEN_PUNCTUATION)
      continue;
    if (strchr("([{", *token->text))
      arrput(open, token);
    else if (arrlen(open) > 0 && closes(arrlast(open), token)) {
      Token *opener = arrpop(open);
      opener->partner = (int)(token - opener);
      token->partner = -opener->partner;
    }
  }
  arrfree(open);
  return (Span){tokens + 1, &arrlast(tokens)};
}

Span tokens_of(const char *string, Language language) {
  Token *tokens = NULL;
  arrput(tokens, ((Token){.text = ""}));
  for (const char *at = skip_blanks(string); *at; at = skip_blanks(at + arrlast(tokens).length))
    arrput(tokens, token_scan(at, language));
  return tokens_finish(tokens);
}

static bool token_spells(const Token *token, const char *spelling, size_t length) {
  if (token->length != length)
    return false;
  if (token->language == LANGUAGE_FORTRAN && token->kind != TOKEN_STRING)
    return strncasecmp(token->text, spelling, length) == 0;
  return memcmp(token->text, spelling, length) == 0;
}

bool token_is(const Token *token, const char *spelling) {
  return token_spells(token, spelling, strlen(spelling));
}

bool token_is_any(const Token *token, const char *spellings) {
  for (const char *at = spellings; *at;) {
    const char *end = strchrnul(at, ' ');
    if (token_spells(token, at, (size_t)(end - at)))
      return true;
    at = *end ? end + 1 : end;
  }
  return false;
}

bool token_equals(const Token *left, const Token *right) {
  return token_spells(left, right->text, right->length);
}

bool token_opens(const Token *token, const char *bracket) {
  return token->partner > 0 && *token->text == *bracket;
}

const Token *token_after(const Token *token) {
  return token + MAX(token->partner, 0) + 1;
}

const Token *token_before(const Token *token) {
  return token - 1 + MIN(token[-1].partner, 0);
}

const Token *token_after_angles(const Token *less, const Token *end) {
  int depth = 0, budget = LONGEST_TEMPLATE_ARGUMENTS;
  for (const Token *at = less; at < end && budget-- > 0 && at->partner >= 0; at = token_after(at)) {
    depth += token_is(at, "<") - token_is(at, ">") - (2 * token_is(at, ">>"));
    if (depth <= 0)
      return at > less ? at + 1 : NULL;
  }
  return NULL;
}

const Token *token_after_term(const Token *token, const Token *end) {
  if (token->language == LANGUAGE_CXX && token->kind == TOKEN_NAME && token_is(token + 1, "<")) {
    const Token *after = token_after_angles(token + 1, end);
    if (after && (after == end || token_is_any(after, "( [ { ::")))
      return after;
  }
  return token_after(token);
}

Span token_contents(const Token *opener) {
  assert(opener->partner > 0);
  return (Span){opener + 1, opener + opener->partner};
}

const char *token_text(const Token *token) {
  return arena_copy(token->text, token->length);
}

const char *token_name(const Token *token) {
  return token->language == LANGUAGE_FORTRAN ? lower_case(token_text(token)) : token_text(token);
}

bool span_is_empty(Span span) {
  return span.first >= span.end;
}

bool span_is(Span span, const char *spelling) {
  return span.first + 1 == span.end && token_is(span.first, spelling);
}

bool span_equals(Span left, Span right) {
  if (left.end - left.first != right.end - right.first)
    return false;
  for (const Token *one = left.first, *other = right.first; one < left.end; one++, other++)
    if (!token_equals(one, other))
      return false;
  return true;
}

const char *span_text(Span span) {
  if (span_is_empty(span))
    return NULL;
  const Token *last = span.end - 1;
  return arena_copy(span.first->text, (size_t)(last->text - span.first->text) + last->length);
}

const char *span_name(Span span) {
  return span.first + 1 == span.end ? token_name(span.first) : span_text(span);
}

const char *span_joined(Span span) {
  Text text = {0};
  for (const Token *at = span.first; at < span.end; at++)
    text_format(&text, "%s%.*s", at > span.first ? " " : "", (int)at->length, at->text);
  return text_finish(&text);
}

const Token *span_find(Span span, const char *spellings) {
  for (const Token *at = span.first; at < span.end; at = token_after_term(at, span.end))
    if (token_is_any(at, spellings))
      return at;
  return NULL;
}

const Token *span_find_colon(Span span) {
  int questions = 0;
  for (const Token *at = span.first; at < span.end; at = token_after(at)) {
    questions += token_is(at, "?");
    if (token_is(at, ":") && questions-- == 0)
      return at;
  }
  return NULL;
}

Span span_after(Span span, const char *separator) {
  const Token *found = span_find(span, separator);
  if (found)
    span.first = found + 1;
  return span;
}

bool span_take_keyword(Span *span, const char *word) {
  if (span->end - span->first < 2 || !token_is(span->first, word) ||
      !token_is(span->first + 1, ":"))
    return false;
  span->first += 2;
  return true;
}

Span *span_split(Span span, const char *separator) {
  Span *parts = NULL;
  for (const Token *found; (found = span_find(span, separator)); span.first = found + 1)
    arrput(parts, ((Span){span.first, found}));
  arrput(parts, span);
  return parts;
}

Span span_without_parentheses(Span span) {
  while (!span_is_empty(span) && token_opens(span.first, "(") &&
         token_after(span.first) == span.end)
    span = token_contents(span.first);
  return span;
}
