// The arena, the lists kept in it, and the form of the compiler's messages.
#include "support/arena.h"
#include "support/diagnostic.h"
#include "support/list.h"

#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

static void lists_grow_among_other_blocks(void **state) {
  (void)state;
  char **numbers = NULL;
  for (int i = 0; i < 1000; i++)
    arrput(numbers, arena_format("%d", i));
  assert_string_equal(numbers[0], "0");
  assert_string_equal(numbers[999], "999");
  arena_release();
  assert_int_equal(*ARENA_NEW(long), 0);
  arena_release();
}

static void a_loop_sees_what_it_appends_and_can_break(void **state) {
  (void)state;
  int *list = NULL;
  arrput(list, 1);
  FOR_EACH (number, list) {
    if (number == 8)
      break;
    arrput(list, 2 * number);
  }
  assert_int_equal(arrlen(list), 4);
  arena_release();
}

// What `report` prints about a file that holds `source`, whose name replaces %1$s in `expected`.
static void expect_messages(const char *source, void (*report)(const char *),
                            const char *expected) {
  int file = memfd_create("source", 0), messages = memfd_create("messages", 0);
  dprintf(file, "%s", source);
  const char *name = arena_format("/proc/self/fd/%d", file);
  int real = dup(STDERR_FILENO);
  if (real < 0 || messages < 0)
    abort();
  dup2(messages, STDERR_FILENO);
  diagnostic_reset();
  report(name);
  dup2(real, STDERR_FILENO);
  char printed[1024] = "";
  assert_true(pread(messages, printed, sizeof printed - 1, 0) > 0);
  assert_string_equal(printed, arena_format(expected, name));
  arena_release();
}

static void report_twice(const char *file) {
  for (int i = 0; i < 2; i++) {
    diagnose_error((Location){file, 2, 4}, "wrong %d", 1);
    diagnose_note((Location){file, 1, 0}, "earlier");
    diagnose_help("mend it");
  }
}

static void a_message_quotes_its_line_once(void **state) {
  (void)state;
  expect_messages("first\r\n\ta b\r\n", report_twice,
                  "%1$s:2:4: error: wrong 1\n    2 | \ta b\n      | \t  ^\n"
                  "%1$s:1: note: earlier\n    1 | first\n  help: mend it\n");
  assert_false(diagnostic_found_fault());
}

static void report_findings(const char *file) {
  AccordFinding doubt =
      accord_finding_start(ACCORD_FINDING_RACE, (AccordPlace){.file = file, .line = 9}, "perhaps");
  doubt.is_warning = true;
  diagnose_finding(&doubt);
  AccordFinding fault =
      accord_finding_start(ACCORD_FINDING_RACE, (AccordPlace){.file = file}, "surely");
  diagnose_finding(&fault);
}

static void a_finding_names_its_kind(void **state) {
  (void)state;
  expect_messages("too short\n", report_findings,
                  "%1$s:9: warning: perhaps [race]\n%1$s: error: surely [race]\n");
  assert_true(diagnostic_found_fault());
  assert_int_equal(diagnostic_error_count(), 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(lists_grow_among_other_blocks),
      cmocka_unit_test(a_loop_sees_what_it_appends_and_can_break),
      cmocka_unit_test(a_message_quotes_its_line_once),
      cmocka_unit_test(a_finding_names_its_kind),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
