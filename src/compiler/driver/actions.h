// What a flag can do to the options. The rows of the table in flags.c name these.
#ifndef ACCORD_DRIVER_ACTIONS_H
#define ACCORD_DRIVER_ACTIONS_H

#include "driver/options.h"

// One flag on the command line.
typedef struct Use {
  Options *options;
  const char *word;  // as written
  const char *value; // the part after the flag's name, or the next word
  bool took_next;
  size_t number; // these two come from the table
  const char *text;
} Use;

void use_warn_no_effect(const Use *use, const char *reason);

typedef void Action(const Use *use);

Action action_pass;    // hands the flag on, to the scope `number`
Action action_enable;  // sets the bool at offset `number`
Action action_disable; // clears it
Action action_store;   // keeps the value in the string at offset `number`
Action action_nothing; // for what Accord does anyway
Action action_warn;    // says that the flag has no effect; `text` says why
Action action_refuse;  // an unknown item of a list; `text` names the known ones
Action action_goal, action_type, action_optimize, action_debug, action_standard, action_quiet;
Action action_include_folder, action_define, action_force_include, action_link_input;
Action action_depend, action_depend_target, action_side_files, action_instrument;
Action action_form, action_device, action_capability, action_registers;
Action action_fast_functions, action_fast_math, action_contract, action_link_kind;

// The `number` of action_depend.
enum { DEPEND_WANTED = 1, DEPEND_ONLY = 2, DEPEND_PHONY = 4 };

#endif
