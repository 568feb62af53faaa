"""The text of a C or C++ program around its cases."""

from datatypes import C_DEFINITIONS, CPP_DEFINITIONS
from model import Case, Part, Wrapper
from syntax import indented

HEADER = """\
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static inline int misalignment(const void *pointer, size_t alignment) {
  volatile size_t address = (size_t)pointer;
  return (int)(address % alignment);
}
"""
SUPPORT = """\
int one = 1;
static unsigned long sum;
static __attribute__((noinline)) void mix(int value) { sum = (sum * 31 + (unsigned)value) % 1000000007; }
static __attribute__((noinline)) void *room(size_t size) {
  size = (size + 63) / 64 * 64;
  return memset(aligned_alloc(64, size), 0, size);
}
static void run(int number, void (*function)(void), int first) {
  if (number < first)
    return;
  sum = 0;
  function();
  printf("%d %lu\\n", number, sum);
  fflush(stdout);
}
"""
TEAM = ("#pragma omp parallel num_threads(2)", "#pragma omp single")
OPENMP_WRAPPERS = (
    Wrapper("omp_single", (*TEAM, "{"), ("}",), is_openmp=True),
    Wrapper("omp_shared_task", (*TEAM, "#pragma omp task", "{"), ("}",), is_openmp=True),
    Wrapper("omp_task", ("#pragma omp task", "{"), ("}", "#pragma omp taskwait"), True, True),
)
CPP_WRAPPERS = (
    Wrapper("lambda_by_reference", ("[&] {",), ("}();",)),
    Wrapper("lambda_by_value", ("[=]() mutable {",), ("}();",), copies=True),
    Wrapper("generic_lambda", ("[&](auto) {",), ("}(0);",)),
    Wrapper("try", ("try {",), ("} catch (...) {", "  mix(1);", "}")),
)


def near_lines(case: Case) -> list[str]:
    parts, number = case.parts, case.number
    parameters, arguments = list(parts[Part.PARAMETERS]), list(parts[Part.ARGUMENTS])
    holder = [f"struct Holder{number} {{", "  char before;", *indented(parts[Part.HOLDER])]
    outer = [f"struct Holder{number} holder = {{}};"]
    if not parts[Part.HOLDER] and not case.is_method:
        holder = outer = []
    elif not case.is_method:
        holder.append("};")
        parameters.append(f"struct Holder{number} *holder")
        arguments.append("&holder")
    body = [*parts[Part.DECLARATIONS], *parts[Part.START], *case.wrapper.opening]
    body += [*parts[Part.BODY], *case.wrapper.closing, *parts[Part.END]]
    inner = [f"void inner{number}({', '.join(parameters) or 'void'}) {{", *indented(body), "}"]
    call = f"{'holder.' * case.is_method}inner{number}({', '.join(arguments)});"
    outer = [*outer, *parts[Part.OUTER_DECLARATIONS], *parts[Part.OUTER_START], call]
    return [
        *parts[Part.DATA],
        *parts[Part.CODE],
        *holder,
        *inner,
        *["};"] * case.is_method,
        f"static void outer{number}(void) {{",
        *indented(outer + parts[Part.OUTER_END]),
        "}",
    ]


def texts(cases: list[Case], is_split: bool) -> list[str]:
    """The files, in the order in which to compile them."""
    header = HEADER + C_DEFINITIONS + CPP_DEFINITIONS * cases[0].syntax.is_cpp
    far, near = [], [SUPPORT]
    for case in cases:
        title = f"// case {case.number}: {' '.join(case.parts[Part.NOTES])}"
        lines = case.parts[Part.FAR_DATA] + case.parts[Part.FAR_CODE]
        far += [title, *lines] if lines else []
        near += [title, *near_lines(case)]
    near += ["int main(int count, char **words) {", "  int first = count > 1 ? atoi(words[1]) : 0;"]
    near += [f"  run({case.number}, outer{case.number}, first);" for case in cases] + ["}"]
    files = [far, near] if is_split else [far + near]
    return [header + "\n".join(lines) + "\n" for lines in files]
