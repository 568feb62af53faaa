// A preprocessed C or C++ file: its tokens, where each came from, and edits that keep them there.
#include "front/c/source.h"

#include "front/c/columns.h"
#include "support/arena.h"
#include "support/list.h"
#include "support/text.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// Padding stops here, or many directives on one long line would make the output quadratic.
enum { WIDEST_KEPT_COLUMN = 1000, OCTAL = 8, DECIMAL = 10 };

struct Place {
  const char *file;
  unsigned line;
  unsigned indent;
  // Flag 3 of the line marker, which silences clang's warnings. It is only written back, and spares
  // such lines their alignment; the middle decides by its path what a system header is.
  bool has_quiet_flag;
};

struct Edit {
  const Token *token;
  bool after;
  ptrdiff_t sequence; // orders the edits on one side of a token
  const char *text;
};

typedef struct Reader {
  CSource *source;
  Language language;
  Token *tokens;
  Place place;
  const char *line_start;
  const char *hint; // the first of the loop hints since the last token, or null
  OriginalFile *originals;
} Reader;

// What follows `word` in a `#` line, or null. `at` may be null too, so that calls can be chained.
static const char *after_word(const char *at, const char *word) {
  if (!at)
    return NULL;
  const char *rest = after_prefix(skip_blanks(at), word);
  return rest && !is_name_character(*rest) ? rest : NULL;
}

static const char *after_sentinel(const char *hash) {
  return after_word(after_word(hash + 1, "pragma"), "acc");
}

static bool may_have_directive(const char *text) {
  for (const char *at = text; (at = strchr(at, '#')); at++)
    if (after_sentinel(at))
      return true;
  return false;
}

// hint: "pragma" ("GCC"? ("unroll" | "nounroll") | "clang" "loop")
static bool is_loop_hint(const char *hash) {
  const char *pragma = after_word(hash + 1, "pragma"), *gcc = after_word(pragma, "GCC");
  const char *name = gcc ? gcc : pragma;
  return after_word(name, "unroll") || after_word(name, "nounroll") ||
         after_word(after_word(pragma, "clang"), "loop");
}

static char read_escape(const char **at) {
  unsigned value = 0, digits = 0;
  for (; digits < 3 && is_digit(**at); digits++)
    value = (value * OCTAL) + (unsigned)(*(*at)++ - '0');
  if (digits > 0)
    return (char)value;
  char letter = *(*at)++;
  if (letter == 'n')
    return '\n';
  if (letter == 't')
    return '\t';
  return letter;
}

// line marker: "#" number (string flag*)?
static void read_line_marker(Reader *reader, const char *number, const char *end) {
  char *after;
  reader->place.line = (unsigned)strtoul(number, &after, DECIMAL) - 1;
  const char *at = skip_blanks(after);
  if (*at++ != '"')
    return;
  Text name = {0};
  while (at < end && *at != '"') {
    char character = *at++;
    if (character == '\\' && at < end)
      character = read_escape(&at);
    text_add(&name, &character, 1);
  }
  reader->place.file = text_finish(&name);
  reader->place.has_quiet_flag = memchr(at, '3', (size_t)(end - at));
}

static void add_token(Reader *reader, Token token) {
  reader->place.indent = (unsigned)(token.text - reader->line_start);
  reader->hint = NULL;
  arrput(reader->tokens, token);
  arrput(reader->source->places, reader->place);
}

static void blank(CSource *source, const char *from, const char *to) {
  for (char *at = source->text + (from - source->original); from < to; from++, at++)
    if (*at != '\n')
      *at = ' ';
}

// A hint such as `#pragma unroll` must touch its loop, and markers will stand in between.
static void drop_hints(Reader *reader, const char *directive) {
  for (const char *at = reader->hint; at && at < directive; at = skip_blanks(line_end(at) + 1))
    if (*at == '#' && is_loop_hint(at))
      blank(reader->source, at, line_end(at));
}

static const char *read_hash_line(Reader *reader, const char *hash) {
  const char *end = line_end(hash), *first = skip_blanks(hash + 1);
  if (is_digit(*first))
    read_line_marker(reader, first, end);
  else if (after_sentinel(hash)) {
    drop_hints(reader, hash);
    add_token(reader, (Token){hash, (unsigned)(end - hash), 0, TOKEN_DIRECTIVE, reader->language});
  } else if (!reader->hint && is_loop_hint(hash))
    reader->hint = hash;
  return end;
}

static const char *read_token(Reader *reader, const char *at) {
  Token token = token_scan(at, reader->language);
  add_token(reader, token);
  for (unsigned i = 0; token.kind == TOKEN_STRING && i < token.length; i++)
    if (at[i] == '\n') {
      reader->place.line++;
      reader->line_start = at + i + 1;
    }
  return at + token.length;
}

static const char *read_line(Reader *reader, const char *start) {
  reader->line_start = start;
  reader->place.line++;
  const char *at = skip_blanks(start);
  if (*at == '#')
    return read_hash_line(reader, at);
  while (*at && *at != '\n')
    at = skip_blanks(read_token(reader, at));
  return at;
}

// Moves the tokens of one line back to the columns that they had in the user's file.
static void align_line(Reader *reader, Span line) {
  CSource *source = reader->source;
  Place *places = &source->places[line.first - source->tokens.first];
  Location location = c_source_location(source, line.first);
  int *offsets = c_original_offsets(&reader->originals, location, line), shift = 0;
  for (ptrdiff_t i = 0; i < line.end - line.first; i++) {
    const Token *token = line.first + i;
    int wanted = offsets[i] - (int)places[i].indent;
    bool may_break = i == 0 || is_blank(token->text[-1]) || token_is_any(token, "( ) , ; ]");
    if (offsets[i] >= 0 && wanted != shift && may_break) {
      c_insert_before(source, token, "");
      shift = wanted;
    }
    places[i].indent += (unsigned)shift;
  }
  arena_free(offsets);
}

static void align_lines(Reader *reader) {
  Span tokens = reader->source->tokens;
  const Place *places = reader->source->places;
  for (const Token *first = tokens.first, *end = first; first < tokens.end; first = end) {
    do
      end++;
    while (end < tokens.end && !memchr(end[-1].text, '\n', (size_t)(end->text - end[-1].text)));
    if (first->kind != TOKEN_DIRECTIVE && !places[first - tokens.first].has_quiet_flag)
      align_line(reader, (Span){first, end});
  }
}

static void read_tokens(CSource *source, const char *name, Language language) {
  Reader reader = {.source = source, .language = language, .place = {.file = name}};
  arrput(reader.tokens, ((Token){.text = ""}));
  for (const char *at = read_line(&reader, source->original); *at;)
    at = read_line(&reader, at + 1);
  arrput(source->places, reader.place);
  source->tokens = tokens_finish(reader.tokens);
  assert(arrlen(source->places) == source->tokens.end - source->tokens.first + 1);
  align_lines(&reader);
}

bool c_holds_directive(Span span) {
  for (const Token *at = span.first; at < span.end; at++)
    if (at->kind == TOKEN_DIRECTIVE)
      return true;
  return false;
}

CSource *c_source_read(const char *text, size_t length, const char *name, Language language) {
  const char *original = arena_copy(text, length);
  if (!may_have_directive(original))
    return NULL;
  CSource *source = ARENA_NEW(CSource);
  *source = (CSource){.original = original, .text = arena_copy(text, length)};
  read_tokens(source, name, language);
  return c_holds_directive(source->tokens) ? source : NULL;
}

static Place place_of(const CSource *source, const Token *token) {
  assert(token >= source->tokens.first && token <= source->tokens.end);
  return source->places[token - source->tokens.first];
}

Location c_source_location(const CSource *source, const Token *token) {
  Place place = place_of(source, token);
  return (Location){place.file, place.line, 0};
}

// Where statements end cannot be told otherwise, so every other message would be a guess.
bool c_source_check_brackets(const CSource *source) {
  for (const Token *at = source->tokens.end - 1; at >= source->tokens.first; at--)
    if (at->kind == TOKEN_PUNCTUATION && !at->partner && strchr("([{", *at->text)) {
      diagnose_error(c_source_location(source, at), "this `%c` is never closed", *at->text);
      return false;
    }
  return true;
}

const char *c_directive_text(const Token *directive) {
  assert(directive->kind == TOKEN_DIRECTIVE);
  return after_sentinel(token_text(directive));
}

static void add_line_marker(Text *text, Place place) {
  text_format(text, "\n# %u \"", place.line);
  for (const char *at = place.file; *at; at++) {
    if (*at == '"' || *at == '\\' || !isprint((unsigned char)*at))
      text_format(text, "\\%03o", (unsigned char)*at);
    else
      text_add(text, at, 1);
  }
  int indent = place.indent > WIDEST_KEPT_COLUMN ? 0 : (int)place.indent;
  text_format(text, "\"%s\n%*s", place.has_quiet_flag ? " 3" : "", indent, "");
}

const char *c_line_marker(Location location) {
  Text text = {0};
  add_line_marker(&text, (Place){.file = location.file, .line = location.line});
  return text_finish(&text);
}

static void add_edit(CSource *source, Edit edit) {
  assert(edit.token >= source->tokens.first && edit.token < source->tokens.end);
  arrput(source->edits, edit);
}

void c_insert_before(CSource *source, const Token *token, const char *text) {
  add_edit(source, (Edit){.token = token, .sequence = arrlen(source->edits), .text = text});
}

void c_insert_after(CSource *source, const Token *token, const char *text) {
  add_edit(source,
           (Edit){.token = token, .after = true, .sequence = -arrlen(source->edits), .text = text});
}

void c_erase(CSource *source, Span span) {
  for (const Token *at = span.first; at < span.end; at++)
    blank(source, at->text, at->text + at->length);
}

static int compare_edits(const void *one, const void *other) {
  const Edit *left = one, *right = other;
  if (left->token != right->token)
    return left->token < right->token ? -1 : 1;
  if (left->after != right->after)
    return left->after - right->after;
  return (left->sequence > right->sequence) - (left->sequence < right->sequence);
}

// The first line marker names the file for the debug info, so the prologue follows a copy of it.
static void write_prologue(Text *output, const CSource *source, const char *prologue) {
  const char *text = source->text;
  if (*text == '#' && is_digit(*skip_blanks(text + 1)))
    text_format(output, "%.*s\n%s\n", (int)(line_end(text) - text), text, prologue);
  else
    text_format(output, "%s%s", prologue, c_line_marker((Location){source->places->file, 1, 0}));
}

// Erasing moves nothing, and each insertion ends in a line marker and an indent that put the next
// character back in its place. So clang's lines and columns stay those of the user's file.
char *c_source_write(CSource *source, const char *prologue, size_t *length) {
  Text output = {0};
  write_prologue(&output, source, prologue);
  if (source->edits)
    qsort(source->edits, arrlenu(source->edits), sizeof(Edit), compare_edits);
  size_t written = 0;
  FOR_EACH (edit, source->edits) {
    unsigned width = edit.after ? edit.token->length : 0;
    size_t offset = (size_t)(edit.token->text - source->original) + width;
    assert(offset >= written);
    text_add(&output, source->text + written, offset - written);
    text_add_string(&output, edit.text);
    Place resume = place_of(source, edit.token);
    resume.indent += width;
    add_line_marker(&output, resume);
    written = offset;
  }
  text_add_string(&output, source->text + written);
  *length = text_length(&output);
  return text_finish(&output);
}
