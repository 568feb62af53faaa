// A preprocessed Fortran file as a list of statements, with its `include` files read in.
//
// Flang's preprocessor has dropped the comments and joined the continued lines. It wraps them again
// in the form that both source forms share: `&` in column 73, and `&` in column 6 of the next line.
#include "front/fortran/source.h"

#include "front/directives/token.h"
#include "support/arena.h"
#include "support/list.h"
#include "support/path.h"
#include "support/text.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
  LABEL_COLUMNS = 5,
  STATEMENT_COLUMNS = 66,
  DEEPEST_INCLUDE = 32,
  LARGEST_LABEL = 99999,
  DECIMAL = 10,
};

typedef struct Reader {
  const FortranOptions *options;
  // A survey only asks whether the file concerns OpenACC, and saves preprocessing its includes.
  bool survey;
  bool concerns_openacc;
  Statement *statements;
  struct {
    const char *key;
    const char *value; // null while it is being read, and if that failed
  } *included;
  int depth;
} Reader;

static void read_text(Reader *reader, const char *text, const char *name);

// ---- Included files ----

static const char *find_include(const Reader *reader, const char *name, const char *including) {
  const char *path = path_join(path_folder(including), name);
  const char **folders = reader->options->include_folders;
  for (ptrdiff_t i = 0; i < arrlen(folders) && !file_is_regular(path); i++)
    path = path_join(folders[i], name);
  if (file_is_regular(path))
    return path;
  return file_is_regular(name) ? name : NULL;
}

static void survey_include(Reader *reader, const char *path) {
  if (shgeti(reader->included, path) >= 0)
    return;
  shput(reader->included, path, NULL);
  const char *text = file_text(path);
  reader->concerns_openacc |=
      strcasestr(text, "$acc") || strcasestr(text, "@acc") || strstr(text, "#include");
  read_text(reader, text, path);
}

static const char *preprocess(const FortranOptions *options, const char *path) {
  if (!options->preprocess)
    return NULL;
  size_t length = 0;
  const char *output = options->preprocess(options->context, path, &length);
  return output ? arena_copy(output, length) : NULL;
}

static void expand_include(Reader *reader, const char *path, Location location) {

  if (shgeti(reader->included, path) < 0)
    shput(reader->included, path, preprocess(reader->options, path));
  const char *text = shget(reader->included, path);
  if (!text) {
    diagnose_error(location, "`%s` includes itself, or cannot be preprocessed", path);
    return;
  }
  shput(reader->included, path, NULL);
  read_text(reader, text, path);
  shput(reader->included, path, text);
}

// False for any other statement, and for a file that only the compiler knows, such as omp_lib.h.
static bool read_include(Reader *reader, const Statement *statement) {
  const char *quoted = after_prefix(statement->squeezed, "include");
  if (!quoted)
    return false;
  size_t length = strlen(quoted);
  if (length < 3 || !strchr("'\"", *quoted) || quoted[length - 1] != *quoted)
    return false;
  Location location = statement->line.location;
  const char *path = find_include(reader, arena_copy(quoted + 1, length - 2), location.file);
  if (!path)
    return false;
  if (reader->depth++ >= DEEPEST_INCLUDE)
    diagnose_error(location, "`include` is nested more than %d deep", DEEPEST_INCLUDE);
  else if (reader->survey)
    survey_include(reader, path);
  else
    expand_include(reader, path, location);
  reader->depth--;
  return true;
}

// ---- Statements ----

// What may stand just before a Hollerith constant, in a statement that starts like this.
static const char *before_hollerith(const char *squeezed) {
  if (starts_with(squeezed, "format("))
    return "(,/:x'";
  if (starts_with(squeezed, "data") && strchr(squeezed, '/'))
    return ",/*";
  return "(,/=";
}

// The end of a string or Hollerith constant that starts at `at`, or null. `previous` is the last
// character before it that is not blank.
static const char *constant_end(const char *at, char previous, Text *squeezed) {
  if (*at == '\'' || *at == '"')
    return at + token_scan(at, LANGUAGE_FORTRAN).length;

  if (!is_digit(*at) || !previous || !strchr(before_hollerith(text_finish(squeezed)), previous))
    return NULL;
  char *letter;
  size_t count = strtoul(at, &letter, DECIMAL);
  if (*letter != 'h' && *letter != 'H')
    return NULL;
  return letter + 1 + strnlen(letter + 1, count);
}

// Squeezes the statement at `at`, and returns its end.
static const char *squeeze(const char *at, Text *squeezed) {
  char previous = 0;
  while (*at && *at != ';') {
    const char *end = constant_end(at, previous, squeezed);
    if (end) {
      text_add(squeezed, at, (size_t)(end - at));
      previous = '\'';
      at = end;
      continue;
    }
    if (!is_blank(*at)) {
      previous = (char)tolower((unsigned char)*at);
      text_add(squeezed, &previous, 1);
    }
    at++;
  }
  return at;
}

static const char *read_label(const char *at, unsigned *label) {
  for (at = skip_blanks(at); is_digit(*at) && *label <= LARGEST_LABEL / DECIMAL;
       at = skip_blanks(at + 1))
    *label = (*label * DECIMAL) + (unsigned)(*at - '0');
  return at;
}

static void read_statements(Reader *reader, const char *at, Location location) {
  while (*at) {
    Statement statement = {.line.location = location};
    const char *start = read_label(at, &statement.line.label);
    Text squeezed = {0};
    at = squeeze(start, &squeezed);
    statement.line.text = arena_copy(start, (size_t)(at - start));
    statement.squeezed = text_finish(&squeezed);
    at += *at == ';';
    if ((*statement.squeezed || statement.line.label) && !read_include(reader, &statement))
      arrput(reader->statements, statement);
  }
}

// ---- Lines ----

// line marker: "#line" ('"' file '"')? number. Nothing in the file's name is escaped.
static void read_line_marker(const char *line, Location *next) {
  const char *open = strchr(line, '"'), *close = strrchr(line, '"');
  if (open != close) {
    const char *name = open + 1;
    if (starts_with(name, "./"))
      name += strlen("./");
    assert(name <= close);
    next->file = arena_copy(name, (size_t)(close - name));
  }
  const char *number = close ? close + 1 : line + strlen("#line");
  next->line = (unsigned)strtoul(number, NULL, DECIMAL);
}

static const char *after_sentinel(const char *line, const char *sentinel) {
  size_t length = strlen(sentinel);
  return strncasecmp(line, sentinel, length) == 0 ? line + length : NULL;
}

// The code in a line that is compiled only with OpenACC, OpenMP or CUDA, or null. Flang has dropped
// those that are comments in this build, but has not joined the rest with their continuations.
static const char *conditional_code(const Reader *reader, const char *line) {
  const char *code = after_sentinel(line, "!@acc");
  if (!code && reader->options->cuda)
    code = after_sentinel(line, "!@cuf");
  if (!code)
    code = after_sentinel(line, "!$ ");
  return code;
}

// Where the statement goes on in `line`, or null if it does not.
static const char *continuation(const Reader *reader, const char *line, bool has_ampersand,
                                bool is_code) {
  const char *code = conditional_code(reader, line);
  bool is_marked = strcspn(line, "&\n") == LABEL_COLUMNS && line[LABEL_COLUMNS] == '&';
  if (is_marked && (has_ampersand || reader->options->fixed_form))
    return line + LABEL_COLUMNS + 1;
  if (!has_ampersand || !is_code || (!code && strchr("!#", *line)))
    return NULL;
  if (!code)
    code = line;
  return *skip_blanks(code) == '&' ? skip_blanks(code) + 1 : code;
}

// The next line after `end` that is no marker and not empty, as comments have become.
static const char *skip_to_code(const char *end, Location *next) {
  for (; *end; end = line_end(end + 1)) {
    if (starts_with(end + 1, "#line"))
      read_line_marker(arena_copy(end + 1, strcspn(end + 1, "\n")), next);
    else if (end[1] == '\n')
      next->line++;
    else
      return end + 1;
  }
  return end;
}

// Joins a line and its continuations, and returns the end of the last.
static const char *join_lines(const Reader *reader, const char *at, Text *joined, Location *next) {
  bool is_code = !strchr("!#", *at) || conditional_code(reader, at);
  while (true) {
    next->line++;
    const char *end = line_end(at);
    bool has_ampersand = end > at && end[-1] == '&';
    Location further = *next;
    const char *line = end + (*end != '\0');
    if (is_code && end > at)
      line = skip_to_code(end, &further);
    const char *rest = continuation(reader, line, has_ampersand, is_code);
    text_add(joined, at, (size_t)(end - at) - (rest && has_ampersand));
    if (!rest)
      return end;
    at = rest;
    *next = further;
  }
}

// In fixed form, blanks may stand inside the names and numbers of a clause's argument, and a
// zero in column 6 is a blank.
static const char *close_up_arguments(const char *directive) {
  Text text = {0};
  int depth = 0;
  for (const char *at = directive + (*directive == '0'); *at; at++) {
    depth += (*at == '(') - (*at == ')');
    if (depth <= 0 || !is_blank(*at))
      text_add(&text, at, 1);
  }
  return text_finish(&text);
}

static void add_directive(Reader *reader, LineKind kind, Location location, const char *text) {
  Text squeezed = {0};
  squeeze(text, &squeezed);
  Statement statement = {kind, {location, 0, text}, text_finish(&squeezed), NULL, NULL};
  arrput(reader->statements, statement);
}

static const char *read_line(Reader *reader, const char *at, Location *next) {
  Location location = *next;
  Text joined = {0};
  const char *end = join_lines(reader, at, &joined, next);
  const char *line = skip_blanks(text_finish(&joined));
  const char *directive = after_sentinel(line, "!$acc"), *code = conditional_code(reader, line);
  reader->concerns_openacc |= directive || after_sentinel(line, "!@acc") || reader->options->cuda;
  if (directive && reader->options->fixed_form)
    directive = close_up_arguments(directive);
  if (after_prefix(line, "#line"))
    read_line_marker(line, next);
  else if (directive)
    add_directive(reader, LINE_OPENACC, location, directive);
  else if (code)
    read_statements(reader, code, location);
  else if (after_sentinel(line, "!$cuf") && reader->options->cuda)
    add_directive(reader, LINE_FOREIGN, location, line);
  else if (*line == '!' || *line == '#')
    add_directive(reader, LINE_FOREIGN, location, arena_copy(at, (size_t)(end - at)));
  else
    read_statements(reader, line, location);
  return end;
}

static void read_text(Reader *reader, const char *text, const char *name) {
  Location next = {name, 1, 0};
  for (const char *at = read_line(reader, text, &next); *at;)
    at = read_line(reader, at + 1, &next);
}

Statement *fortran_source_read(const char *text, size_t length, const char *name,
                               const FortranOptions *options) {
  text = arena_copy(text, length);
  Reader survey = {.options = options, .survey = true}, reader = {.options = options};
  read_text(&survey, text, name);
  if (!survey.concerns_openacc)
    return NULL;
  if (!survey.included)
    return survey.statements;
  read_text(&reader, text, name);
  if (!reader.concerns_openacc) // the mention was in a comment, or in text that is switched off
    return NULL;
  return reader.statements;
}

Statement *fortran_source_parse(const char *line, Location location) {
  Reader reader = {.options = &(FortranOptions){0}};
  read_line(&reader, line, &location);
  return reader.statements;
}

void statement_move_label(Statement *statement, Line **lines) {
  if (statement->line.label)
    arrput(*lines, ((Line){statement->line.location, statement->line.label, "continue"}));
  statement->line.label = 0;
}

// ---- Writing ----

typedef struct Writer {
  Text text;
  Location next;
} Writer;

static void move_to(Writer *writer, Location location) {
  if (writer->next.file == location.file && writer->next.line == location.line)
    return;
  text_format(&writer->text, "#line %u \"", location.line);
  for (const char *at = location.file; *at; at++) {
    text_add(&writer->text, at, 1);
    if (*at == '"')
      text_add(&writer->text, at, 1);
  }
  text_add_string(&writer->text, "\"\n");
  writer->next = location;
}

static void write_line(Writer *writer, Line line) {
  assert(line.label <= LARGEST_LABEL); // or it would reach the column that marks a continuation
  move_to(writer, line.location);
  text_format(&writer->text, "%-*.0u ", LABEL_COLUMNS, line.label);
  const char *at = line.text;
  for (size_t left = strlen(at); left > STATEMENT_COLUMNS; left -= STATEMENT_COLUMNS) {
    text_add(&writer->text, at, STATEMENT_COLUMNS);
    text_add_string(&writer->text, "&\n");
    writer->next.line++;
    move_to(writer, line.location); // or messages and debug info would name the lines after it
    text_format(&writer->text, "%*s&", LABEL_COLUMNS, "");
    at += STATEMENT_COLUMNS;
  }
  text_format(&writer->text, "%s\n", at);
  writer->next.line++;
}

static void write_foreign(Writer *writer, Line line) {
  move_to(writer, line.location);
  text_format(&writer->text, "%s\n", line.text);
  writer->next.file = "";
}

char *fortran_source_write(const Statement *statements, size_t *length) {
  Writer writer = {.next.file = ""};
  for (const Statement *each = statements; each < statements + arrlen(statements); each++) {
    FOR_EACH (line, each->before)
      write_line(&writer, line);
    if (each->kind == LINE_CODE)
      write_line(&writer, each->line);
    else if (each->kind == LINE_FOREIGN)
      write_foreign(&writer, each->line);
    FOR_EACH (line, each->after)
      write_line(&writer, line);
  }
  *length = text_length(&writer.text);
  return text_finish(&writer.text);
}
