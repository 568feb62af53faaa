// The rendering of findings and of JSON strings.
#include "unit.h"

#include "report/render.h"
#include "runtime/explanations/reporting.h"

static AccordFinding example(void) {
  AccordPlace place = {__FILE__, NULL, 1, 8};
  AccordFinding finding = accord_finding_start(ACCORD_FINDING_RACE, place, "`%s` is shared", "t");
  accord_finding_detail(&finding, "two\nlines\n");
  accord_finding_note(&finding, (AccordPlace){"gone.c", "/", 3, 0}, "here");
  accord_finding_help(&finding, "add private(t)");
  return finding;
}

TEST(a_finding_has_the_documented_form) {
  AccordText text = {0};
  AccordFinding finding = example();
  setenv("OMPI_COMM_WORLD_RANK", "3", 1);
  AccordRenderer renderer = {.names_rank = true};
  accord_render_finding(&renderer, &text, &finding);
  accord_source_close(&renderer.source);
  assert_string_equal(accord_text_string(&text),
                      __FILE__ ":1:8: error: rank 3: `t` is shared [race]\n"
                               "    1 | // The rendering of findings and of JSON strings.\n"
                               "      |        ^\n"
                               "  two\n"
                               "  lines\n"
                               "gone.c:3: note: here\n"
                               "  help: add private(t)\n");
  accord_text_free(&text);
  accord_finding_free(&finding);
}

TEST(each_site_is_reported_once) {
  AccordFinding first = example(), second = example();
  assert_true(accord_finding_report(&first));
  assert_false(accord_finding_report(&second));
  assert_int_equal(accord_finding_count(ACCORD_FINDING_RACE, false), 1);
}

TEST(any_bytes_make_a_json_string) {
  AccordText text = {0};
  accord_text_add_json(&text, "\"\\\n\xc3\xa9\xe9\xed\xa0\x80");
  assert_string_equal(accord_text_string(&text),
                      "\"\\\"\\\\\\u000a\xc3\xa9\\u00e9\\u00ed\\u00a0\\u0080\"");
  accord_text_free(&text);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_finding_has_the_documented_form),
      cmocka_unit_test(each_site_is_reported_once),
      cmocka_unit_test(any_bytes_make_a_json_string),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
