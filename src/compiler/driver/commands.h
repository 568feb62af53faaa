// What each command does. All give an exit status.
#ifndef ACCORD_DRIVER_COMMANDS_H
#define ACCORD_DRIVER_COMMANDS_H

#include "driver/options.h"

// accord-cc, accord-c++ and accord-fortran, called as `name`.
int command_compile(const char *name, Language personality, Words arguments);

// The subcommands of accord.
int command_run(Words arguments);
int command_check(Words arguments);
int command_devices(Words arguments);
int command_flags(Words arguments);
int command_explain(Words arguments);
int command_version(Words arguments);

#endif
