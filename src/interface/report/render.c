// Renders a finding as the text that people, editors and CI read.
#include "report/render.h"

#include <string.h>

typedef struct Palette {
  const char *bold, *error, *warning, *note, *help, *plain;
} Palette;

static const Palette coloured = {"\033[1m",    "\033[1;31m", "\033[1;35m",
                                 "\033[1;36m", "\033[1;32m", "\033[0m"};
static const Palette colourless = {"", "", "", "", "", ""};

static const Palette *palette_of(const AccordRenderer *renderer) {
  return renderer->has_colour ? &coloured : &colourless;
}

static void add_label(AccordText *text, const Palette *palette, AccordPlace place,
                      const char *colour, const char *label) {
  accord_text_add(text, "%s", palette->bold);
  accord_place_add(text, place);
  accord_text_add(text, ": %s%s:%s ", colour, label, palette->plain);
}

void accord_render_headline(const AccordRenderer *renderer, AccordText *text,
                            const AccordFinding *finding) {
  const Palette *palette = palette_of(renderer);
  if (finding->is_warning)
    add_label(text, palette, finding->place, palette->warning, "warning");
  else
    add_label(text, palette, finding->place, palette->error, "error");
  if (renderer->names_rank && accord_rank() >= 0)
    accord_text_add(text, "rank %d: ", accord_rank());
  accord_text_add(text, "%s%s", palette->bold, accord_text_string(&finding->headline));
  if (finding->kind != ACCORD_FINDING_PLAIN)
    accord_text_add(text, " [%s]", accord_finding_name(finding->kind));
  accord_text_add(text, "%s\n", palette->plain);
}

// Columns count bytes, and the later bytes of a UTF-8 character take no room.
static void add_caret(AccordText *text, const Palette *palette, const char *line, size_t column) {
  accord_text_add(text, "      | ");
  for (size_t i = 0; i + 1 < column; i++)
    if ((line[i] & 0xC0) != 0x80)
      accord_text_add(text, line[i] == '\t' ? "\t" : " ");
  accord_text_add(text, "%s^%s\n", palette->help, palette->plain);
}

void accord_render_quote(AccordRenderer *renderer, AccordText *text, AccordPlace place) {
  const char *line = accord_source_line(&renderer->source, place);
  if (!line)
    return;
  size_t shown = renderer->longest_quote ? strnlen(line, renderer->longest_quote) : strlen(line);
  accord_text_add(text, "%5u | %.*s%s\n", place.line, (int)shown, line, line[shown] ? " ..." : "");
  if (place.column && place.column <= shown + 1)
    add_caret(text, palette_of(renderer), line, place.column);
}

static void add_indented(AccordText *text, const char *line) {
  for (;;) {
    int length = (int)strcspn(line, "\n");
    accord_text_add(text, "%.*s\n", length, line);
    line += length;
    if (!*line || !*++line)
      return;
    accord_text_add(text, "  ");
  }
}

void accord_render_remark(AccordRenderer *renderer, AccordText *text, const AccordRemark *remark) {
  const Palette *palette = palette_of(renderer);
  if (remark->kind == ACCORD_REMARK_NOTE)
    add_label(text, palette, remark->place, palette->note, "note");
  else if (remark->kind == ACCORD_REMARK_HELP)
    accord_text_add(text, "  %shelp:%s ", palette->help, palette->plain);
  else
    accord_text_add(text, "  ");
  add_indented(text, accord_text_string(&remark->text));
  if (renderer->quotes_notes)
    accord_render_quote(renderer, text, remark->place);
}

void accord_render_finding(AccordRenderer *renderer, AccordText *text,
                           const AccordFinding *finding) {
  accord_render_headline(renderer, text, finding);
  accord_render_quote(renderer, text, finding->place);
  for (size_t i = 0; i < finding->remark_count; i++)
    accord_render_remark(renderer, text, &finding->remarks[i]);
}
