// Renders a finding as the text that people, editors and CI read.
#ifndef ACCORD_REPORT_RENDER_H
#define ACCORD_REPORT_RENDER_H

#include "report/finding.h"
#include "report/source.h"

typedef struct AccordRenderer {
  bool has_colour;
  bool names_rank;      // under MPI
  bool quotes_notes;    // as it does the line of the finding itself
  size_t longest_quote; // or 0 for no limit
  AccordSource source;  // for the owner to close
} AccordRenderer;

// Each adds whole lines.
void accord_render_finding(AccordRenderer *renderer, AccordText *text,
                           const AccordFinding *finding);
void accord_render_remark(AccordRenderer *renderer, AccordText *text, const AccordRemark *remark);
// The first line of a finding.
void accord_render_headline(const AccordRenderer *renderer, AccordText *text,
                            const AccordFinding *finding);
void accord_render_quote(AccordRenderer *renderer, AccordText *text, AccordPlace place);

#endif
