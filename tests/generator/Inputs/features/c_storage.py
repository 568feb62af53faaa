"""Where a C or C++ variable lives, and the parameters, pointers and references that reach it."""

from collections.abc import Callable
from dataclasses import replace

from datatypes import Type, apply
from model import INNER, Case, Part, Scope, Trait, Variable, require

NAMED = Trait.USUAL | Trait.TARGET
POINTED = NAMED & ~Trait.IMPLICIT
MEMBER = NAMED & ~Trait.REDUCTION


def declarator(kind: Type, name: str, length: int) -> str:
    return f"{kind.name} {name}[{length}]" if length else f"{kind.name} {name}"


def named(name: str, kind: Type, length: int, traits: Trait = NAMED | Trait.PLAIN) -> Variable:
    return Variable(name, kind, length, traits, name, f"{name}[@]")


def pointed(name: str, kind: Type, length: int, traits: Trait = POINTED) -> Variable:
    operand = f"{name}[0:{length or 1}]"
    return Variable(name if length else f"(*{name})", kind, length, traits, operand, f"{name}[@]")


def address(variable: Variable) -> str:
    require(variable.has(Trait.CONTIGUOUS))
    return f"&{apply(variable.pattern, str(variable.lower)) if variable.length else variable.name}"


def allocate(case: Case, scope: Scope, pointer: str, kind: Type, length: int) -> None:
    case.add(scope.start, f"{pointer} = ({kind.name} *)room({length or 1} * sizeof({kind.name}));")
    case.add_first(scope.end, f"free({pointer});")


def local(case: Case, scope: Scope, kind: Type, length: int) -> Variable:
    name = case.name("v")
    prefix = case.pick("", "", "", "static ", "__attribute__((aligned(128))) ")
    case.add(scope.declarations, f"{prefix}{declarator(kind, name, length)};")
    return named(name, kind, length)


def variable_length(case: Case, scope: Scope, kind: Type, length: int) -> Variable:
    require(length and not case.syntax.is_cpp and not case.wrapper.copies)
    name = case.name("v")
    case.add(scope.declarations, f"{kind.name} {name}[{length} * one];")
    return replace(named(name, kind, length), operand=case.pick(name, f"{name}[0:{length}]"))


def file_scope(case: Case, scope: Scope, kind: Type, length: int) -> Variable:
    name = case.name("g")
    text = f"{declarator(kind, name, length)};"
    is_declared = not case.runs_on_host and case.chance(0.4)
    clause = case.pick("create", "copyin")
    declare = [case.syntax.directive(f"declare {clause}({name})")] * is_declared
    if case.chance(0.5):
        case.add(Part.FAR_DATA, text, *declare)
        case.add(Part.DATA, f"extern {text}", *declare)
    else:
        case.add(Part.DATA, case.pick("", "static ") + text, *declare)
    if is_declared:
        traits = NAMED & ~Trait.PRIVATE | Trait.DECLARED | Trait.GLOBAL
        return named(name, kind, length, traits)
    return named(name, kind, length)


def qualified(case: Case, scope: Scope, kind: Type, length: int) -> Variable:
    require(case.syntax.is_cpp)
    space, text = case.name("Space"), declarator(kind, "v", length)
    forms = (f"namespace {space} {{ {text}; }}", f"struct {space} {{ static inline {text}; }};")
    case.add(Part.DATA, case.pick(*forms))
    return named(f"{space}::v", kind, length, NAMED)


def heap(case: Case, scope: Scope, kind: Type, length: int) -> Variable:
    name = case.name("p")
    case.add(scope.declarations, f"{kind.name} *{name};")
    allocate(case, scope, name, kind, length)
    return pointed(name, kind, length)


def matrix_row(case: Case, scope: Scope, kind: Type, length: int) -> Variable:
    require(length)
    name = case.name("m")
    case.add(scope.declarations, f"{kind.name} {name}[3][{length}] = {{}};")
    row = named(f"{name}[1]", kind, length, NAMED & ~Trait.EXACT & ~Trait.REDUCTION)
    return replace(row, operand=case.pick(name, f"{name}[1:1][0:{length}]"))


def table_row(case: Case, scope: Scope, kind: Type, length: int) -> Variable:
    require(length)
    name = case.name("t")
    case.add(scope.declarations, f"{kind.name} *{name}[2];")
    for row in range(2):
        allocate(case, scope, f"{name}[{row}]", kind, length)
    variable = named(f"{name}[1]", kind, length, Trait.CONTIGUOUS | Trait.INDEXED | Trait.TARGET)
    return replace(variable, operand=f"{name}[0:2][0:{length}]")


def define_record(case: Case, member: str) -> str:
    record = case.name("Record")
    case.add(Part.DATA, f"typedef struct {{ char before; {member}; short after; }} {record};")
    return record


def enclosing_object(case: Case, scope: Scope, member: str) -> tuple[str, str, bool]:
    """Returns the path to a new object's `m`, its operand, and whether it is named directly."""
    record, name = define_record(case, member), case.name("s")
    form = case.pick("object", "object", "nested", "element", "pointer")
    if form == "nested":
        record = define_record(case, f"{record} in")
    if form == "pointer":
        case.add(scope.declarations, f"{record} {name}_[1] = {{}}, *{name} = {name}_;")
        return f"{name}->m", f"{name}[0:1]", False
    case.add(scope.declarations, f"{record} {name}{'[2]' * (form == 'element')} = {{}};")
    return name + {"nested": ".in.m", "element": "[1].m"}.get(form, ".m"), name, True


def member(case: Case, scope: Scope, kind: Type, length: int) -> Variable:
    path, whole, is_direct = enclosing_object(case, scope, declarator(kind, "m", length))
    traits = MEMBER if is_direct else MEMBER & ~Trait.IMPLICIT & ~Trait.PRIVATE
    if case.chance(0.5):
        return named(path, kind, length, traits)
    return replace(named(path, kind, length, traits & ~Trait.EXACT), operand=whole)


def pointer_member(case: Case, scope: Scope, kind: Type, length: int) -> Variable:
    path, whole, _ = enclosing_object(case, scope, f"{kind.name} *m")
    allocate(case, scope, path, kind, length)
    traits = POINTED & ~Trait.PRIVATE & ~Trait.REDUCTION
    return replace(pointed(path, kind, length, traits), parents=(whole,))


def member_of_each(case: Case, scope: Scope, kind: Type, length: int) -> Variable:
    require(length)
    record, name = define_record(case, f"{kind.name} m"), case.name("s")
    case.add(scope.declarations, f"{record} {name}[{length}] = {{}};")
    return Variable(name, kind, length, Trait.IMPLICIT | Trait.INDEXED, name, f"{name}[@].m")


def holder_member(case: Case, scope: Scope, kind: Type, length: int) -> Variable:
    require(scope is INNER)
    name = case.name("f")
    path = case.pick(name, f"this->{name}") if case.is_method else f"holder->{name}"
    whole = "this[0:1]" if case.is_method else "holder[0:1]"
    case.add(Part.HOLDER, f"{declarator(kind, name, length)};")
    traits = Trait.INDEXED | Trait.CONTIGUOUS
    if case.is_method and path == name:
        traits |= Trait.PRIVATE | Trait.REDUCTION
    if case.maps_whole_holder:
        variable = replace(named(path, kind, length, Trait.INDEXED), operand=whole)
    else:
        variable = named(path, kind, length, traits | Trait.EXACT | Trait.SECTIONS)
    return replace(variable, is_in_holder=True)


def binding(case: Case, scope: Scope, kind: Type, length: int) -> Variable:
    require(case.syntax.is_cpp and not case.wrapper.is_openmp)
    record, name = define_record(case, declarator(kind, "m", length)), case.name("b")
    case.add(
        scope.declarations,
        f"{record} {name}_ = {{}};",
        f"auto {case.pick('', '&')}[{name}_before, {name}, {name}_after] = {name}_;",
    )
    return named(name, kind, length, NAMED)


def pass_pointer(case: Case, variable: Variable) -> Variable:
    name, kind, length = case.name("p"), variable.type, variable.length
    qualifier = "__restrict " if not variable.has(Trait.DECLARED) and case.chance(0.3) else ""
    case.add(Part.PARAMETERS, f"{kind.name} *{qualifier}{name}")
    case.add(Part.ARGUMENTS, address(variable))
    return pointed(name, kind, length)


def pass_aliasing_pointer(case: Case, variable: Variable) -> Variable:
    name, kind, length = case.name("p"), variable.type, variable.length
    case.add(Part.PARAMETERS, f"{kind.name} {name}[{length or ''}]")
    case.add(Part.ARGUMENTS, address(variable))
    return pointed(name, kind, length)


def bind_reference(case: Case, variable: Variable) -> tuple[Variable, str, str]:
    """Returns a reference, its declaration and what it is bound to."""
    require(case.syntax.is_cpp)
    name, kind, length = case.name("r"), variable.type, variable.length
    value = variable.name
    if length:
        value = f"*({declarator(kind, '(*)', length)}){address(variable)}"
    return named(name, kind, length, NAMED), declarator(kind, f"(&{name})", length), value


def pass_reference(case: Case, variable: Variable) -> Variable:
    reference, declaration, value = bind_reference(case, variable)
    case.add(Part.PARAMETERS, declaration)
    case.add(Part.ARGUMENTS, value)
    return reference


def pass_value(case: Case, variable: Variable) -> Variable:
    require(not variable.length and not variable.has(Trait.DECLARED))
    name = case.name("v")
    case.add(Part.PARAMETERS, f"{variable.type.name} {name}")
    case.add(Part.ARGUMENTS, variable.name)
    return named(name, variable.type, 0)


def pointer(case: Case, variable: Variable) -> Variable:
    name = case.name("p")
    case.add(Part.START, f"{variable.type.name} *{name} = {address(variable)};")
    return pointed(name, variable.type, variable.length)


def reference(case: Case, variable: Variable) -> Variable:
    result, declaration, value = bind_reference(case, variable)
    case.add(Part.START, f"{declaration} = {value};")
    return result


STORAGES: tuple[Callable[[Case, Scope, Type, int], Variable], ...] = (
    *(local, file_scope, member, holder_member) * 2,
    *(local, variable_length, qualified, heap, matrix_row, table_row, pointer_member),
    *(member_of_each, binding),
)
ALIASING_PASSES = (pass_aliasing_pointer, pass_reference)
PASSES = (pass_pointer, pass_value, *ALIASING_PASSES)
RENAMINGS = (pointer, reference)
