// Searches a source and the files that it includes for text that could be a directive.
#include "driver/scan.h"

#include "support/arena.h"
#include "support/list.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

typedef struct SeenFile {
  ino_t key;
  dev_t value;
} SeenFile;

typedef struct Scanner {
  const Options *options;
  bool is_fortran, is_fixed_form;
  SeenFile *seen; // a hash map
  Scan result;
} Scanner;

// Macros can build a pragma from pieces, so any word `acc` counts unless an operator follows.
static bool suspects_c(const char *text, size_t length) {
  const char *end = text + length;
  for (const char *at = text; (at = memmem(at, (size_t)(end - at), "acc", 3)); at += 3) {
    bool is_word = (at == text || !is_name_character(at[-1])) && !is_name_character(at[3]);
    char following = at[3 + strspn(at + 3, " \t")];
    if (is_word && (!following || !strchr("=+-*[.;<>|&^", following)))
      return true;
  }
  return false;
}

// Sentinels are $acc and @acc. In fixed form blanks may stand anywhere, but not inside these.
static bool suspects_fortran(const char *text, size_t length) {
  for (const char *at = text; at < text + length; at++)
    if ((*at == '$' || *at == '@') && strncasecmp(at + 1, "acc", 3) == 0)
      return true;
  return false;
}

static bool is_new_file(Scanner *scanner, const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return false;
  ptrdiff_t index = hmgeti(scanner->seen, status.st_ino);
  if (index >= 0 && scanner->seen[index].value == status.st_dev)
    return false;
  hmput(scanner->seen, status.st_ino, status.st_dev);
  return true;
}

static void add_included(Scanner *scanner, const char *includer, const char *name) {
  Words folders = NULL;
  WORDS_ADD(&folders, path_folder(includer));
  words_append(&folders, scanner->options->include_folders);
  WORDS_ADD(&folders, path_folder(scanner->result.files[0]), ".");
  FOR_EACH (folder, folders) {
    const char *path = path_join(folder, name);
    if (is_new_file(scanner, path))
      arrput(scanner->result.files, path);
  }
}

// Fixed form allows blanks inside the word. Gives the text after it, or null.
static const char *skip_include_keyword(const char *at) {
  for (const char *letter = "include"; *letter; letter++, at++) {
    at += strspn(at, " \t");
    if (tolower((unsigned char)*at) != *letter)
      return NULL;
  }
  return at + strspn(at, " \t");
}

// line: ['#' | '!$'] 'include' ('"' name '"' | "'" name "'" | '<' name '>' | macro)
static void scan_line(Scanner *scanner, const char *path, const char *line) {
  line += strspn(line, " \t\xEF\xBB\xBF");
  bool has_hash = line[0] == '#';
  if (!has_hash && !scanner->is_fortran)
    return;
  if (has_hash)
    line++;
  else if (starts_with(line, "!$"))
    line += strlen("!$");
  const char *name = skip_include_keyword(line);
  if (!name)
    return;
  if (*name && strchr("\"'<", *name))
    add_included(scanner, path, arena_copy(name + 1, strcspn(name + 1, "\"'>\n")));
  else if (has_hash && scanner->is_fortran)
    scanner->result.suspect = true; // only the preprocessor knows which file that is
}

// Flang's preprocessor would drop such a line without a word.
static bool continues_conditional_line(const char *line) {
  enum { SENTINEL = 5 };
  return *line && strchr("!cC*", *line) && strncasecmp(line + 1, "@acc", SENTINEL - 1) == 0 &&
         line[SENTINEL] && !strchr(" \t\r\n0", line[SENTINEL]) &&
         !isalpha((unsigned char)line[SENTINEL]);
}

static void scan_file(Scanner *scanner, const char *path) {
  size_t length;
  const char *text = file_read(path, &length);
  if (!text)
    return;
  if (scanner->is_fortran && strchr(text, '\r') && !strchr(text, '\n'))
    diagnose_error((Location){path, 0, 0}, "its lines end in CR alone, and flang needs LF or CRLF");
  if (scanner->is_fortran)
    scanner->result.suspect |= suspects_fortran(text, length);
  else
    scanner->result.suspect |= suspects_c(text, length);
  Location place = {path, 1, 0};
  for (const char *line = text; line < text + length; line = line_end(line) + 1, place.line++) {
    scan_line(scanner, path, line);
    if (scanner->is_fixed_form && continues_conditional_line(line)) {
      diagnose_error(place, "in fixed form, an `@acc` line cannot be a continuation line");
      diagnose_help("put the statement between `#ifdef _OPENACC` and `#endif`");
    }
  }
}

Scan scan_source(const Options *options, const Source *source) {
  Scanner scanner = {.options = options, .is_fortran = source->language == LANGUAGE_FORTRAN};
  scanner.is_fixed_form = scanner.is_fortran && source->is_fixed_form;
  scanner.result.suspect = options->hides_text;
  is_new_file(&scanner, source->path);
  arrput(scanner.result.files, source->path);
  FOR_EACH (path, scanner.result.files) {
    if (scanner.is_fortran || !scanner.result.suspect) // Fortran's list also serves -MD
      scan_file(&scanner, path);
  }
  return scanner.result;
}

// Clang drops the leading slash of a label, so a label may stand for either of two files.
static bool suspects_label(const char *label) {
  const char *paths[] = {label, arena_format("/%s", label)};
  bool was_read = false;
  for (size_t i = 0; i < COUNT_OF(paths); i++) {
    if (!file_is_regular(paths[i]))
      continue;
    size_t length;
    char *text = file_read(paths[i], &length);
    if (text && suspects_c(text, length))
      return true;
    was_read |= text != NULL;
    arrfree(text);
  }
  return !was_read;
}

bool scan_suspects_header_in(const char *graph) {
  static const char LABEL[] = "label=\"";
  const char *at = file_read(graph, NULL);
  if (!at)
    return true;
  while ((at = strstr(at, LABEL))) {
    at += strlen(LABEL);
    if (suspects_label(arena_copy(at, strcspn(at, "\""))))
      return true;
  }
  return false;
}
