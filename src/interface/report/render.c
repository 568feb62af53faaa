// Renders a finding as the text that people, editors and CI read.
#include "report/finding.h"

#include <string.h>

typedef struct Palette {
  const char *bold, *error, *warning, *note, *help, *plain;
} Palette;

static const Palette coloured = {"\033[1m",    "\033[1;31m", "\033[1;35m",
                                 "\033[1;36m", "\033[1;32m", "\033[0m"};
static const Palette colourless = {"", "", "", "", "", ""};

static void add_label(AccordText *text, const Palette *palette, AccordPlace place,
                      const char *colour, const char *label) {
  accord_text_add(text, "%s", palette->bold);
  accord_place_add(text, place);
  accord_text_add(text, ": %s%s:%s ", colour, label, palette->plain);
}

static void add_headline(AccordText *text, const Palette *palette, const AccordFinding *finding) {
  if (finding->is_warning)
    add_label(text, palette, finding->place, palette->warning, "warning");
  else
    add_label(text, palette, finding->place, palette->error, "error");
  if (accord_rank() >= 0)
    accord_text_add(text, "rank %d: ", accord_rank());
  accord_text_add(text, "%s%s [%s]%s\n", palette->bold, accord_text_string(&finding->headline),
                  accord_finding_name(finding->kind), palette->plain);
}

static void add_caret(AccordText *text, const Palette *palette, const char *line, size_t column) {
  accord_text_add(text, "      | ");
  for (size_t i = 0; i + 1 < column; i++)
    if ((line[i] & 0xC0) != 0x80)
      accord_text_add(text, line[i] == '\t' ? "\t" : " ");
  accord_text_add(text, "%s^%s\n", palette->help, palette->plain);
}

static void add_source(AccordText *text, const Palette *palette, AccordPlace place) {
  AccordText line = {0};
  if (accord_place_add_source(&line, place)) {
    accord_text_add(text, "%5u | %s\n", place.line, accord_text_string(&line));
    if (place.column && place.column <= line.length)
      add_caret(text, palette, line.characters, place.column);
  }
  accord_text_free(&line);
}

static void add_remark(AccordText *text, const Palette *palette, const AccordRemark *remark) {
  if (remark->kind == ACCORD_REMARK_NOTE)
    add_label(text, palette, remark->place, palette->note, "note");
  else if (remark->kind == ACCORD_REMARK_HELP)
    accord_text_add(text, "  %shelp:%s ", palette->help, palette->plain);
  else
    accord_text_add(text, "  ");
  for (const char *line = accord_text_string(&remark->text);;) {
    int length = (int)strcspn(line, "\n");
    accord_text_add(text, "%.*s\n", length, line);
    line += length;
    if (!*line || !*++line)
      return;
    accord_text_add(text, "  ");
  }
}

void accord_finding_render(AccordText *text, const AccordFinding *finding, bool has_colour) {
  const Palette *palette = has_colour ? &coloured : &colourless;
  add_headline(text, palette, finding);
  add_source(text, palette, finding->place);
  for (size_t i = 0; i < finding->remark_count; i++)
    add_remark(text, palette, &finding->remarks[i]);
}
