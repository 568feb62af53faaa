// Explains a scalar that iterations hand on although they are declared independent.
#include "middle/loops/carried.h"

#include "middle/hooks.h"
#include "middle/intrinsics.h"
#include "middle/loops/choices.h"

Value carried_last_change(const Loop *loop, Value phi) {
  Value *pending = NULL;
  Set *seen = NULL;
  arrput(pending, ir_incoming(phi, loop->latch));
  FOR_EACH (value, pending) {
    if (!LLVMIsAInstruction(value) || !loop_has(loop, value) || value == phi ||
        !set_add(&seen, value))
      continue;
    if (intrinsic_of(value) == INTRINSIC_FOLD)
      arrput(pending, LLVMGetOperand(value, 3));
    else if (ir_is_choice(value))
      for (int i = choice_first_operand(value); i < LLVMGetNumOperands(value); i++)
        arrput(pending, LLVMGetOperand(value, i));
    else
      return value;
  }
  return NULL;
}

// The lines that set or read the scalar, but for the one that the finding is about.
static void note_other_uses(AccordFinding *finding, const Loop *loop, Value phi, Value told) {
  Value change = carried_last_change(loop, phi), first = NULL;
  unsigned line = location_of(told).line, change_line = change ? location_of(change).line : 0;
  if (change_line && change_line != line)
    accord_finding_note(finding, diagnostic_place(location_of(change)),
                        "it gets its next value here");
  FOR_EACH_OF (user, ir_users(phi)) {
    if (!loop_has(loop, user) || ir_is(user, LLVMPHI))
      continue;
    unsigned own = location_of(user).line;
    if (own && own != line && own != change_line && (!first || own < location_of(first).line))
      first = user;
  }
  if (first)
    accord_finding_note(finding, diagnostic_place(location_of(first)), "it is also read here");
}

void carried_report(const Forest *forest, const Recurrence *recurrence) {
  const Loop *loop = recurrence->loop;
  Value reader = recurrence->reader, start = ir_incoming(recurrence->phi, loop->preheader);
  // A temporary that is set and read under the same condition only seems to be carried.
  if (!reader || !loop_always_runs(forest, loop, ir_block_of(reader)) || LLVMIsUndef(start))
    return;
  const char *name = recurrence_name(recurrence);
  AccordFinding finding = accord_finding_start(
      ACCORD_FINDING_RACE, diagnostic_place(location_of(reader)),
      "`%s` carries its value from one iteration to the next, but the iterations are "
      "declared independent",
      name);
  finding.is_warning = !unit_hooks->is_race_an_error;
  note_other_uses(&finding, loop, recurrence->phi, reader);
  accord_finding_note(&finding, diagnostic_place(loop->directive->location),
                      "this loop runs in parallel, and each lane has its own `%s`", name);
  accord_finding_help(&finding,
                      "set `%s` afresh in each iteration, as from the loop index; name it in a "
                      "`reduction` clause; or mark the loop `seq`",
                      name);
  diagnose_finding(&finding);
}
