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
// Any more would not hear of an interruption, and end in their own time.
enum { MOST_CHILDREN = 32 };

static volatile sig_atomic_t interruption, is_waiting, is_isolated;
static volatile sig_atomic_t children[MOST_CHILDREN]; // 0 where there is none
static bool prints_commands;

static void end_by(int number) {
  signal(number, SIG_DFL);
  raise(number);
}

static void signal_children(int number) {
  for (int i = 0; i < MOST_CHILDREN; i++)
    if (children[i])
      kill(children[i], number);
}

static void on_interruption(int number) {
  interruption = number;
  signal_children(number);
  if (is_isolated && !is_waiting)
    end_by(number);
}

static void replace_child(pid_t former, pid_t next) {
  for (int i = 0; i < MOST_CHILDREN; i++)
    if (children[i] == former) {
      children[i] = next;
      return;
    }
}

// No signal is lost: one that comes before the child is listed is passed on here, and a later one
// by the handler.
static pid_t adopt(pid_t started) {
  replace_child(0, started);
  if (interruption)
    kill(started, interruption);
  return started;
}

static int reap(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR)
    continue;
  replace_child(child, 0);
  return status;
}

// Those that nobody has waited for would go on writing to the workspace.
static void end_children(void) {
  if (!interruption)
    signal_children(SIGTERM);
  for (int i = 0; i < MOST_CHILDREN; i++)
    if (children[i])
      reap(children[i]);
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
  end_children();
  workspace_remove();
  if (interruption)
    end_by(interruption);
  exit(flushed ? status : EXIT_FAILURE);
}

void process_print_commands(void) {
  prints_commands = true;
}

static int wait_for(pid_t child) {
  is_waiting = true;
  int status = reap(child);
  is_waiting = false;
  if (interruption)
    process_finish(EXIT_FAILURE);
  if (WIFSIGNALED(status))
    return STATUS_SIGNALLED + WTERMSIG(status);
  return WEXITSTATUS(status);
}

static Child spawn(Words command, const posix_spawn_file_actions_t *streams, char **environment) {
  Words terminated = NULL;
  words_append(&terminated, command);
  arrput(terminated, NULL);
  pid_t started;
  int error = posix_spawn(&started, command[0], streams, NULL, (char **)terminated, environment);
  return (Child){.name = command[0], .id = error ? 0 : adopt(started), .error = error};
}

static Child require_started(Child child) {
  if (child.id)
    return child;
  diagnose_error(NOWHERE, "cannot run %s: %s", child.name, strerror(child.error));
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
static int open_messages(void) {
  return memfd_create("messages", MFD_CLOEXEC);
}

Child process_start_tool(Words command, const char *input) {
  int messages = open_messages();
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, messages, STDERR_FILENO);
  if (input)
    posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, input, O_RDONLY, 0);
  Child child = spawn(announce(command), &streams, tool_environment());
  posix_spawn_file_actions_destroy(&streams);
  child.messages = messages;
  return child;
}

Outcome process_await(Child child) {
  int status = child.id ? wait_for(child.id) : EXIT_FAILURE;
  lseek(child.messages, 0, SEEK_SET);
  const char *text = stream_read(fdopen(child.messages, "r"), NULL);
  if (!text)
    text = "";
  if (!child.id)
    text = arena_format("accord: cannot run %s: %s\n", child.name, strerror(child.error));
  if (status <= STATUS_SIGNALLED || status > STATUS_SIGNALLED + SIGRTMAX)
    return (Outcome){status, text};
  return (Outcome){status,
                   arena_format("%saccord: error: %s crashed: %s\n", text, path_name(child.name),
                                strsignal(status - STATUS_SIGNALLED))};
}

Outcome process_run_tool(Words command, const char *input) {
  return process_await(require_started(process_start_tool(command, input)));
}

int process_show(Outcome outcome) {
  fputs(outcome.messages, stderr);
  return outcome.status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int process_run_program(Words command) {
  return wait_for(require_started(spawn(command, NULL, environ)).id);
}

static _Noreturn void work_in_isolation(int (*work)(void *), void *argument, int messages) {
  for (int i = 0; i < MOST_CHILDREN; i++)
    children[i] = 0;
  is_isolated = true;
  dup2(messages, STDERR_FILENO);
  int status = interruption ? EXIT_FAILURE : work(argument);
  end_children();
  fflush(NULL);
  _exit(status); // LLVM's static destructors would only cost time
}

static Child start_copy(int (*work)(void *), void *argument, int messages) {
  assert(!is_isolated);
  fflush(stdout);
  pid_t started = fork();
  if (started == 0)
    work_in_isolation(work, argument, messages);
  Child child = {.name = "the compiler", .messages = messages};
  if (started < 0)
    child.error = errno;
  else
    child.id = adopt(started);
  return child;
}

int process_isolate(int (*work)(void *), void *argument) {
  Child child = start_copy(work, argument, STDERR_FILENO);
  if (child.id)
    return wait_for(child.id);
  diagnose_error(NOWHERE, "cannot start a process: %s", strerror(child.error));
  return EXIT_FAILURE;
}

Child process_start_isolated(int (*work)(void *), void *argument) {
  return start_copy(work, argument, open_messages());
}
