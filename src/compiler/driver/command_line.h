// From the words of a command line to its options.
#ifndef ACCORD_DRIVER_COMMAND_LINE_H
#define ACCORD_DRIVER_COMMAND_LINE_H

#include "driver/options.h"

// Fills `options`. Reports what is wrong, and then gives false.
// Needs: no error reported so far.
// Spoils: whether warnings are shown, which -w turns off for the whole process.
bool command_line_parse(Options *options, Language personality, Words arguments);

#endif
