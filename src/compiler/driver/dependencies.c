// Names the targets and files of make rules as gcc does, and writes Fortran's rules.
#include "driver/dependencies.h"

#include "support/arena.h"
#include "support/list.h"

#include <assert.h>
#include <string.h>

const char *dependencies_quote(const char *path) {
  char *quoted = NULL;
  for (; *path; path++) {
    if (*path == '$')
      arrput(quoted, '$');
    else if (strchr(" \t#", *path))
      arrput(quoted, '\\');
    arrput(quoted, *path);
  }
  arrput(quoted, '\0');
  return quoted;
}

static Words targets(const Options *options, const Source *source) {
  if (options->dependencies.targets)
    return options->dependencies.targets;
  const char *target = options->output;
  if (!target || options->goal == GOAL_PREPROCESS)
    target = path_with_suffix(path_name(source->name), ".o");
  Words words = NULL;
  arrput(words, dependencies_quote(target));
  return words;
}

Words dependencies_clang_flags(const Options *options, const Source *source, const char *path) {
  Words flags = NULL;
  if (!options->dependencies.wanted || source->language == LANGUAGE_FORTRAN)
    return flags;
  words_append(&flags, options->dependencies.flags);
  WORDS_ADD(&flags, "-MF", path);
  Words names = targets(options, source);
  FOR_EACH (target, names)
    WORDS_ADD(&flags, "-MT", target);
  return flags;
}

bool dependencies_write(const Options *options, const Source *source, Words files,
                        const char *path) {
  assert(source->language == LANGUAGE_FORTRAN && files[0] == source->path);
  Text rule = {0}, phony_rules = {0};
  Words names = targets(options, source);
  FOR_EACH (target, names)
    text_format(&rule, "%s%s", target_index ? " " : "", target);
  text_add_string(&rule, ":");
  FOR_EACH (file, files) {
    if (text_equals(source->name, "-") && file == source->path)
      continue;
    text_format(&rule, " \\\n  %s", dependencies_quote(file));
    if (options->dependencies.phony && file != source->path)
      text_format(&phony_rules, "%s:\n", dependencies_quote(file));
  }
  text_format(&rule, "\n%s", text_finish(&phony_rules));
  return file_write(path, text_finish(&rule), text_length(&rule));
}

const char *dependencies_destination(const Options *options, const Source *source) {
  if (options->dependencies.file)
    return options->dependencies.file;
  if (options->dependencies.only)
    return options->output ? options->output : "-";
  return path_with_suffix(options->output ? options->output : path_name(source->name), ".d");
}
