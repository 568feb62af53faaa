"""The text of a Fortran program around its cases."""

from collections.abc import Callable

from datatypes import FORTRAN_DEFINITIONS
from model import Case, Part, Wrapper
from syntax import indented

MIX = """\
subroutine mix(value)
  integer, value :: value
  total = modulo(total * 31 + value, 1000000007_8)
end
subroutine report(number)
  integer, value :: number
  print '(i0, 1x, i0)', number, total
  flush(6)
  total = 0
end"""
MAIN = """\
program main
  use near
  character(len=12) :: word
  integer :: first
  first = 0
  call get_command_argument(1, word)
  if (word /= '') read (word, *) first"""
OPENMP_WRAPPERS = (
    Wrapper(
        "omp_single",
        ("!$omp parallel num_threads(2)", "!$omp single"),
        ("!$omp end single", "!$omp end parallel"),
        is_openmp=True,
    ),
    Wrapper(
        "omp_shared_task",
        ("!$omp task default(shared)",),
        ("!$omp end task", "!$omp taskwait"),
        is_openmp=True,
    ),
)
INTERNAL = Wrapper("internal_procedure")
WRAPPERS = (INTERNAL, INTERNAL, Wrapper("block", ("block",), ("end block",)))


def data_lines(case: Case) -> list[str]:
    members = case.parts[Part.HOLDER]
    holder = [f"type holder{case.number}", *indented(members), "end type"] if members else []
    return case.parts[Part.DATA] + holder


def inner_body(case: Case) -> list[str]:
    parts = case.parts
    body = [*case.wrapper.opening, *parts[Part.OPENINGS], *parts[Part.BODY]]
    body += [*parts[Part.CLOSINGS], *case.wrapper.closing]
    if case.wrapper != INTERNAL:
        return parts[Part.START] + body + parts[Part.END]
    internal = ["contains", "subroutine internal", *indented(body), "end subroutine"]
    return [*parts[Part.START], "call internal", *parts[Part.END], *internal]


def code_lines(case: Case) -> list[str]:
    parts, number = case.parts, case.number
    parameters, arguments = list(parts[Part.PARAMETERS]), list(parts[Part.ARGUMENTS])
    inner = ["integer :: y, z, turn", *parts[Part.DECLARATIONS]]
    outer = ["integer :: z", *parts[Part.OUTER_DECLARATIONS]]
    if parts[Part.HOLDER]:
        inner.append(f"{('type', 'class')[number % 2]}(holder{number}) :: holder")
        outer.append(f"type(holder{number}) :: holder")
        parameters.append("holder")
        arguments.append("holder=holder")
    header, call = (f"inner{number}({', '.join(names)})" for names in (parameters, arguments))
    if parts[Part.RESULT]:
        (result,) = parts[Part.RESULT]
        header, call = f"function {header} result({result})", f"{result} = {call}"
    else:
        header, call = f"subroutine {header}", f"call {call}"
    outer += [*parts[Part.OUTER_START], call, *parts[Part.OUTER_END], f"call report({number})"]
    return [
        *parts[Part.CODE],
        *(header, *indented(inner + inner_body(case)), "end"),
        *(f"subroutine outer{number}", *indented(outer), "end"),
    ]


def titled(cases: list[Case], lines_of: Callable[[Case], list[str]]) -> list[str]:
    lines = []
    for case in cases:
        if own := lines_of(case):
            lines += [f"! case {case.number}: {' '.join(case.parts[Part.NOTES])}", *own]
    return lines


def texts(cases: list[Case], is_split: bool) -> list[str]:
    """The files, in the order in which to compile them."""
    far = [
        *("module far", "implicit none", "integer :: one = 1", "integer(8) :: total = 0"),
        FORTRAN_DEFINITIONS.rstrip(),
        *titled(cases, lambda case: case.parts[Part.FAR_DATA]),
        *("contains", MIX),
        *titled(cases, lambda case: case.parts[Part.FAR_CODE]),
        "end module",
    ]
    near = [
        *("module near", "use far", "implicit none"),
        *titled(cases, data_lines),
        "contains",
        *titled(cases, code_lines),
        *("end module", MAIN),
        *(f"  if (first <= {case.number}) call outer{case.number}" for case in cases),
        "end program",
    ]
    return ["\n".join(lines) + "\n" for lines in ([far, near] if is_split else [far + near])]
