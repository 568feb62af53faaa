"""Moves a statement or an expression of a construct into a routine."""

from collections.abc import Callable

from datatypes import Type
from model import Case, Part, Trait, Variable
from syntax import indented
from variables import digest, element

# Makes statements from the text of a target and of an int.
Statements = Callable[[str, str], list[str]]


def define_c(case: Case, header: str, body: list[str], level: str, may_be_far: bool) -> None:
    directive = case.syntax.directive("routine", level)
    definition = [f"{header} {{", *indented(body), "}"]
    if may_be_far and case.chance(0.4):
        case.add(Part.NOTES, "far_routine")
        case.add(Part.FAR_CODE, directive, *definition)
        case.add(Part.CODE, directive, f"{header};")
    else:
        case.add(Part.NOTES, "routine")
        definition[0] = case.pick("", "static ", "__attribute__((noinline)) ") + definition[0]
        case.add(Part.CODE, *[directive] * (level != "seq" or case.chance(0.7)), *definition)


def define_fortran(case: Case, header: str, body: list[str], level: str, may_be_far: bool) -> None:
    is_far = may_be_far and case.chance(0.4)
    case.add(Part.NOTES, "far_routine" if is_far else "routine")
    body = [case.syntax.directive("routine", level), *body]
    case.add(Part.FAR_CODE if is_far else Part.CODE, header, *indented(body), "end")


def change(case: Case, kind: Type, target: str, value: str, make: Statements) -> list[str]:
    """The statements, or a call that does the same."""
    if case.chance(0.8):
        return make(target, value)
    name = case.name("change")
    if case.syntax.is_fortran:
        body = [f"{kind.name} :: x", f"integer{case.pick('', ', value')} :: e", *make("x", "e")]
        define_fortran(case, f"subroutine {name}(x, e)", body, "seq", True)
    elif case.syntax.is_cpp and case.chance(0.3):
        case.add(Part.NOTES, "lambda")
        case.add(Part.START, f"auto {name} = [](auto &x, int e) {{", *make("x", "e"), "};")
    elif case.syntax.is_cpp:
        define_c(case, f"void {name}({kind.name} &x, int e)", make("x", "e"), "seq", True)
    else:
        define_c(case, f"void {name}({kind.name} *x, int e)", make("(*x)", "e"), "seq", True)
        target = f"&{target}"
    return [case.syntax.call(name, target, value)]


def change_each(case: Case, array: Variable, value: str, level: str, make: Statements) -> list[str]:
    """A call that runs the statements on each element, in a loop of that level."""
    name, kind, syntax = case.name("each"), array.type.name, case.syntax
    loop = [syntax.directive("loop", level)]
    if not syntax.is_fortran:
        loop += syntax.count("y", array.length, make("x[y]", "(e + y) % 101"))
        define_c(case, f"void {name}({kind} *x, int e)", loop, level, True)
        return [syntax.call(name, f"&{element(array, '0')}", value)]
    shape = case.pick("0:", f"0:{array.length - 1}") if array.has(Trait.CONTIGUOUS) else "0:"
    declarations = [f"{kind} :: x({shape})", "integer, value :: e", "integer :: y"]
    is_staged = level == "seq" and case.chance(0.4)
    loop += syntax.count(
        "y", array.length, make("w(y)" if is_staged else "x(y)", "mod(e + y, 101)")
    )
    if is_staged:
        declarations.append(f"{kind} :: w(0:size(x) - 1 + mod(e, 3))")
        loop.append("x = w(:size(x) - 1)")
    define_fortran(case, f"subroutine {name}(x, e)", declarations + loop, level, True)
    return [syntax.call(name, array.name, value)]


def read_global(case: Case, variable: Variable, index: str) -> str:
    """A call of a function that names the variable itself."""
    name, value = case.name("get"), digest(variable, "e")
    if case.syntax.is_fortran:
        body = ["integer, value :: e", f"{name} = {value}"]
        may_be_far = any(variable.name in line for line in case.parts[Part.FAR_DATA])
        define_fortran(case, f"integer function {name}(e)", body, "seq", may_be_far)
    else:
        may_be_far = any(variable.name in line for line in case.parts[Part.FAR_DATA])
        define_c(case, f"int {name}(int e)", [f"return {value};"], "seq", may_be_far)
    return f"{name}({index})"
