// Lists of words, such as the arguments of a command.
#include "driver/words.h"

#include "support/arena.h"
#include "support/list.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

void words_extend(Words *words, const char *const *until_null) {
  for (; *until_null; until_null++)
    arrput(*words, *until_null);
}

void words_append(Words *words, Words more) {
  FOR_EACH (word, more)
    arrput(*words, word);
}

Words words_split(const char *text, const char *separators) {
  Words words = NULL;
  for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
    size_t length = strcspn(text, separators);
    arrput(words, arena_copy(text, length));
    text += length;
  }
  return words;
}

static bool needs_quotes(const char *word) {
  for (const char *at = word; *at; at++)
    if (!isalnum((unsigned char)*at) && !strchr("_-+=/.,:@%", *at))
      return true;
  return !*word;
}

static void append_quoted(char **line, const char *word) {
  bool quoted = needs_quotes(word);
  if (quoted)
    arrput(*line, '\'');
  for (; *word; word++) {
    // Both go outside the quotes: in a response file a backslash escapes even inside them.
    const char escaped[] = {'\'', '\\', *word, '\''};
    if (*word == '\'' || *word == '\\')
      memcpy(arraddnptr(*line, sizeof escaped), escaped, sizeof escaped);
    else
      arrput(*line, *word);
  }
  if (quoted)
    arrput(*line, '\'');
}

const char *words_quote(Words words) {
  char *line = NULL;
  FOR_EACH (word, words) {
    if (line)
      arrput(line, ' ');
    append_quoted(&line, word);
  }
  arrput(line, '\0');
  return line;
}

Words folder_list(const char *path) {
  struct dirent **entries = NULL;
  int count = scandir(path, &entries, NULL, alphasort);
  Words names = NULL;
  for (int i = 0; i < count; i++) {
    if (entries[i]->d_name[0] != '.')
      arrput(names, arena_format("%s", entries[i]->d_name));
    free(entries[i]);
  }
  free(entries);
  return names;
}
