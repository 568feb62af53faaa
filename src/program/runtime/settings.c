// Reads the environment variables.
#include "runtime/settings.h"

#include "runtime/explanations/fail.h"

#include <ctype.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static AccordSettings settings = {.device_number = -1};

static const char *const standard[] = {"ACC_", NULL};
static const char *const own[] = {"ACCORD_", NULL};
static const char *const vendors[] = {"ACCORD_", "NVCOMPILER_ACC_", "NV_ACC_", "PGI_ACC_", NULL};

static const struct Variable {
  const char *const *prefixes; // the first that is set wins
  const char *name;
  const char **text;
  int64_t *number;
} variables[] = {
    {standard, "DEVICE_TYPE", &settings.device_type, NULL},
    {standard, "DEVICE_NUM", NULL, &settings.device_number},
    {standard, "PROFLIB", &settings.profiling_libraries, NULL},
    {standard, "NUM_CORES", NULL, &settings.cores},
    {vendors, "TIME", NULL, &settings.time},
    {vendors, "NOTIFY", NULL, &settings.notify},
    {vendors, "SYNCHRONOUS", NULL, &settings.synchronous},
    {vendors, "CUDA_HEAPSIZE", NULL, &settings.heap_bytes},
    {vendors, "CUDA_STACKSIZE", NULL, &settings.stack_bytes},
    {own, "TRACE", &settings.trace, NULL},
    {own, "OVERSUBSCRIBE", NULL, &settings.oversubscribes},
    {own, "SIM_DEVICES", NULL, &settings.sim_devices},
    {own, "SIM_SEED", NULL, &settings.sim_seed},
    {own, "SIM_MEMORY", NULL, &settings.sim_bytes},
};

// 0 for a letter that is no unit.
static int unit_shift(char letter) {
  static const char units[] = "KMGT";
  for (int i = 0; units[i]; i++)
    if (units[i] == toupper((unsigned char)letter))
      return 10 * (i + 1);
  return 0;
}

// number: (digits | "0x" hex-digits) [("K" | "M" | "G" | "T") ["B" | "iB"] | "B"]. Else -1.
static int64_t parse_number(const char *text) {
  char *end;
  errno = 0;
  int64_t number = strtoll(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
  if (end == text || errno || number < 0)
    return -1;
  end += strspn(end, " ");
  int shift = unit_shift(*end);
  if (shift)
    end++;
  bool has_ended = !*end || !strcasecmp(end, "B") || !strcasecmp(end, "iB");
  if (!has_ended || number > INT64_MAX >> shift)
    return -1;
  return number << shift;
}

static void read_variable(const struct Variable *variable) {
  for (const char *const *prefix = variable->prefixes; *prefix; prefix++) {
    char name[64];
    snprintf(name, sizeof name, "%s%s", *prefix, variable->name);
    const char *value = getenv(name);
    if (!value || !*value)
      continue;
    if (variable->text)
      *variable->text = strdup(value);
    else if ((*variable->number = parse_number(value)) < 0)
      accord_fail(NULL, acc_error_invalid_argument,
                  "%s is `%s`, which is not a number such as 2 or a size such as 64MB", name,
                  value);
    return;
  }
}

static void read_variables(void) {
  for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
    read_variable(&variables[i]);
}

const AccordSettings *accord_settings(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  // A bad value ends the program from within the reading, and exit handlers come back here.
  if (!accord_is_failing)
    pthread_once(&once, read_variables);
  return &settings;
}
