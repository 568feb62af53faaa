// How a finding speaks of an operand of a directive.
#ifndef ACCORD_CHECKER_WORDS_OPERANDS_H
#define ACCORD_CHECKER_WORDS_OPERANDS_H

#include "runtime/constructs/construct.h"
#include "runtime/explanations/wording.h"

static inline AccordCause accord_item_cause(const AccordConstruct *construct,
                                            const AccordItem *item) {
  return accord_item_request(construct, item).cause;
}

// As it was written, in backquotes. The data of a routine may have no text.
static inline AccordPhrase accord_item_title(const AccordItem *item) {
  if (item->operand->text)
    return accord_phrase("`%s`", item->operand->text);
  return accord_phrase("this range");
}

#endif
