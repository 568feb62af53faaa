// A tool for ACC_PROFLIB that copies the program which loads it, with its arguments and
// environment, to a new folder in ACCORD_RECORDINGS.
#include "runtime/include/acc_callback.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void acc_register_library(acc_prof_reg reg, acc_prof_reg unreg, acc_prof_lookup_func lookup) {
  (void)reg, (void)unreg, (void)lookup;
  char script[] = "to=$(mktemp -d \"$0/run.XXXXXXXX\") && cd /proc/$PPID && "
                  "cp exe cmdline environ maps \"$to\"";
  char *command[] = {"sh", "-c", script, getenv("ACCORD_RECORDINGS"), NULL};
  pid_t child = 0;
  int status = 0;
  if (posix_spawnp(&child, *command, NULL, NULL, command, environ) ||
      waitpid(child, &status, 0) != child || status) {
    fputs("recorder: the program cannot be copied\n", stderr);
    _exit(EXIT_FAILURE);
  }
}
