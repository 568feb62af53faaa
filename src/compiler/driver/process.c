// Starts child processes, waits for them and passes signals on.
#include "driver/process.h"

#include "driver/workspace.h"
#include "support/arena.h"
#include "support/list.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

// Beyond this the arguments go into a response file, well before the kernel would refuse them.
enum { LONGEST_COMMAND = 100000 };

static volatile sig_atomic_t interruption, child, is_isolated;
static bool prints_commands;

static void end_by(int number) {
  signal(number, SIG_DFL);
  raise(number);
}

static void on_interruption(int number) {
  interruption = number;
  if (child > 0)
    kill(child, number);
  else if (is_isolated)
    end_by(number);
}

// Lets the write fail with an error code. Unlike SIG_IGN, children do not inherit a handler.
static void on_failed_write(int number) {
  (void)number;
}

static void handle(int number, void (*handler)(int)) {
  struct sigaction previous;
  sigaction(number, NULL, &previous);
  if (previous.sa_handler != SIG_IGN) // as under nohup
    sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL);
}

void process_start(void) {
  const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
  for (size_t i = 0; i < COUNT_OF(endings); i++)
    handle(endings[i], on_interruption);
  handle(SIGPIPE, on_failed_write);
  handle(SIGXFSZ, on_failed_write);
  signal(SIGCHLD, SIG_DFL);
}

void process_finish(int status) {
  bool flushed = fflush(stdout) == 0;
  workspace_remove();
  if (interruption)
    end_by(interruption);
  exit(flushed ? status : EXIT_FAILURE);
}

void process_print_commands(void) {
  prints_commands = true;
}

// No signal is lost: one that comes before `child` is set is passed on here, and a later one by the
// handler.
static int wait_for(pid_t started) {
  assert(!child);
  child = started;
  if (interruption)
    kill(started, interruption);
  int status = 0;
  while (waitpid(started, &status, 0) < 0 && errno == EINTR)
    continue;
  child = 0;
  if (interruption)
    process_finish(EXIT_FAILURE);
  if (WIFSIGNALED(status))
    return STATUS_SIGNALLED + WTERMSIG(status);
  return WEXITSTATUS(status);
}

static int spawn(Words command, const posix_spawn_file_actions_t *streams, char **environment) {
  Words terminated = NULL;
  words_append(&terminated, command);
  arrput(terminated, NULL);
  pid_t started;
  int error = posix_spawn(&started, command[0], streams, NULL, (char **)terminated, environment);
  if (!error)
    return wait_for(started);
  diagnose_error(NOWHERE, "cannot run %s: %s", command[0], strerror(error));
  process_finish(EXIT_FAILURE);
}

static char **tool_environment(void) {
  char **environment = NULL;
  for (char **entry = environ; *entry; entry++)
    if (!starts_with(*entry, "TMPDIR="))
      arrput(environment, *entry);
  arrput(environment, arena_format("TMPDIR=%s", workspace_folder()));
  arrput(environment, NULL);
  return environment;
}

static Words with_response_file(Words command) {
  const char *path = workspace_path("arguments");
  const char *tool = command[0];
  arrdel(command, 0);
  const char *line = words_quote(command);
  if (!file_write(path, line, strlen(line)))
    process_finish(EXIT_FAILURE);
  Words shorter = NULL;
  WORDS_ADD(&shorter, tool, arena_format("@%s", path));
  return shorter;
}

static Words announce(Words command) {
  const char *line = words_quote(command);
  if (prints_commands)
    fprintf(stderr, "accord: %s\n", line);
  if (strlen(line) > LONGEST_COMMAND)
    return with_response_file(command);
  return command;
}

// Messages are kept in memory, so that "no space left on device" can still be told.
Outcome process_run_tool(Words command, const char *input) {
  int messages = memfd_create("messages", MFD_CLOEXEC);
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, messages, STDERR_FILENO);
  if (input)
    posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, input, O_RDONLY, 0);
  const char *tool = command[0];
  int status = spawn(announce(command), &streams, tool_environment());
  posix_spawn_file_actions_destroy(&streams);
  lseek(messages, 0, SEEK_SET);
  const char *text = stream_read(fdopen(messages, "r"), NULL);
  if (!text)
    text = "";
  if (status <= STATUS_SIGNALLED || status > STATUS_SIGNALLED + SIGRTMAX)
    return (Outcome){status, text};
  return (Outcome){status, arena_format("%saccord: error: %s crashed: %s\n", text, path_name(tool),
                                        strsignal(status - STATUS_SIGNALLED))};
}

int process_show(Outcome outcome) {
  fputs(outcome.messages, stderr);
  return outcome.status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int process_run_program(Words command) {
  return spawn(command, NULL, environ);
}

int process_isolate(int (*work)(void *), void *argument) {
  assert(!is_isolated);
  fflush(stdout);
  pid_t started = fork();
  if (started < 0) {
    diagnose_error(NOWHERE, "cannot start a process: %s", strerror(errno));
    return EXIT_FAILURE;
  }
  if (started > 0)
    return wait_for(started);
  is_isolated = true;
  int status = interruption ? EXIT_FAILURE : work(argument);
  fflush(NULL);
  _exit(status); // LLVM's static destructors would only cost time
}
