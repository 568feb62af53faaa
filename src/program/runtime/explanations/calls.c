// Finds the place of a call in the running program.
#include "runtime/explanations/calls.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct KnownCall {
  const void *return_address;
  uint32_t line;
  struct KnownCall *next;
  char file[1024];
} KnownCall;

static pthread_mutex_t known_lock = PTHREAD_MUTEX_INITIALIZER;
static KnownCall *known_calls;

// Runs a program, and leaves the first line that it prints in `line`.
static bool read_first_line(char *const arguments[], char *line, size_t capacity) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC))
    return false;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  char *const no_environment[] = {NULL};
  pid_t child;
  bool has_started = !posix_spawnp(&child, arguments[0], &actions, NULL, arguments, no_environment);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  // NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): reports may wait for each other
  ssize_t length = has_started ? read(ends[0], line, capacity - 1) : 0;
  close(ends[0]);
  if (has_started)
    waitpid(child, NULL, 0);
  line[length > 0 ? length : 0] = '\0';
  line[strcspn(line, "\n")] = '\0';
  return length > 0;
}

static bool ask_for_line(KnownCall *call, char *tool, char *object, char *offset) {
  char *const arguments[] = {tool, "-e", object, offset, NULL};
  char *colon = NULL;
  if (read_first_line(arguments, call->file, sizeof call->file))
    colon = strrchr(call->file, ':');
  if (!colon)
    return false;
  *colon = '\0';
  call->line = strtoul(colon + 1, NULL, 10);
  return call->line > 0;
}

static void look_up(KnownCall *call) {
  Dl_info information;
  struct link_map *object = NULL;
  if (!dladdr1(call->return_address, &information, (void **)&object, RTLD_DL_LINKMAP)) {
    snprintf(call->file, sizeof call->file, "%p", call->return_address);
    return;
  }
  char offset[32], program[64];
  snprintf(offset, sizeof offset, "%#lx", (uintptr_t)call->return_address - 1 - object->l_addr);
  snprintf(program, sizeof program, "/proc/%d/exe", getpid());
  char *path = *object->l_name ? object->l_name : program;
  if (!ask_for_line(call, "llvm-addr2line-22", path, offset) &&
      !ask_for_line(call, "addr2line", path, offset))
    snprintf(call->file, sizeof call->file, "%s+%s",
             *object->l_name ? basename(object->l_name) : program_invocation_short_name, offset);
}

AccordPlace accord_place_of_call(const void *return_address) {
  pthread_mutex_lock(&known_lock);
  KnownCall *call = known_calls;
  while (call && call->return_address != return_address)
    call = call->next;
  if (!call && (call = calloc(1, sizeof *call))) {
    call->return_address = return_address;
    call->next = known_calls;
    known_calls = call;
    look_up(call);
  }
  pthread_mutex_unlock(&known_lock);
  return call ? (AccordPlace){.file = call->file, .line = call->line} : (AccordPlace){0};
}
