// Runs the toolkit's ptxas. Without its code a program still runs, since the driver compiles PTX.
#include "driver/ptxas.h"

#include "driver/installation.h"
#include "driver/process.h"
#include "driver/workspace.h"
#include "support/arena.h"
#include "support/list.h"

#include <string.h>

struct Assembly {
  const char *source, *output;
  unsigned capability;
  Child child;
};

const char *ptxas_path(void) {
  return installation_toolkit_file("bin/ptxas");
}

static Assembly *start(const CompileOptions *options, const char *ptx, unsigned capability) {
  const char *tool = ptxas_path();
  if (!tool)
    return NULL;
  const char *input = path_join(workspace_new_folder(), "code.ptx");
  if (!file_write(input, ptx, strlen(ptx)))
    return NULL;
  Assembly *assembly = ARENA_NEW(Assembly);
  *assembly = (Assembly){.source = options->source,
                         .output = path_with_suffix(input, ".cubin"),
                         .capability = capability};
  Words command = NULL;
  WORDS_ADD(&command, tool, arena_format("-arch=sm_%u", capability), input, "-o", assembly->output);
  if (options->max_registers)
    WORDS_ADD(&command, arena_format("-maxrregcount=%u", options->max_registers));
  if (options->debug_info || options->line_info)
    WORDS_ADD(&command, "-lineinfo");
  assembly->child = process_start_tool(command, NULL);
  return assembly;
}

// Each release of the toolkit knows only some GPUs, and only the PTX of its time.
static bool is_of_another_age(const char *messages) {
  return strstr(messages, "option 'gpu-name'") || strstr(messages, "Unsupported .version");
}

static Bytes finish(Assembly *assembly) {
  Outcome outcome = process_await(assembly->child);
  Bytes elf = {0};
  if (outcome.status == 0) {
    elf.start = file_read(assembly->output, &elf.count);
  } else if (!is_of_another_age(outcome.messages)) {
    diagnose_warning((Location){assembly->source, 0, 0},
                     "ptxas has made no code for cc%u, so that is left to the GPU's driver",
                     assembly->capability);
    process_show(outcome);
  }
  return elf.start ? elf : (Bytes){0};
}

const Assembler ptxas = {start, finish};
