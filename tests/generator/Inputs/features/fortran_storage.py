"""Where a Fortran variable lives, and the dummies, pointers and associate names that reach it."""

from collections.abc import Callable
from dataclasses import replace

from datatypes import Family, Type
from model import INNER, OUTER, Case, Part, Scope, Trait, Variable, require

NAMED = Trait.USUAL | Trait.PLAIN
MEMBER = Trait.USUAL & ~Trait.REDUCTION
POINTER = Trait.USUAL & ~Trait.PRIVATE | Trait.TARGET


def named(case: Case, stem: str, kind: Type, length: int, traits: Trait = NAMED) -> Variable:
    name = case.name(stem)
    return Variable(name, kind, length, traits, name, f"{name}(@)", case.pick(1, 1, 0, -2, 5))


def at_path(variable: Variable, path: str) -> Variable:
    return replace(variable, name=path, operand=path, pattern=f"{path}(@)")


def bounds(variable: Variable) -> str:
    return f"({variable.lower}:{variable.lower + variable.length - 1})" if variable.length else ""


def deferred(variable: Variable) -> str:
    return "(:)" if variable.length else ""


def declaration(variable: Variable, shape: str, *attributes: str) -> str:
    if variable.has(Trait.TARGET) and "pointer" not in attributes:
        attributes += ("target",)
    words = ", ".join((variable.type.name, *filter(None, attributes)))
    return f"{words} :: {variable.name}{shape}"


def maybe_target(case: Case) -> Trait:
    return case.pick(Trait.NONE, Trait.TARGET)


def allocate(case: Case, scope: Scope, variable: Variable) -> None:
    case.add(scope.start, f"allocate({variable.name}{bounds(variable)})")
    case.add_first(scope.end, f"deallocate({variable.name})")


def local(case: Case, scope: Scope, kind: Type, length: int) -> Variable:
    variable = named(case, "v", kind, length, NAMED | maybe_target(case))
    case.add(scope.declarations, declaration(variable, bounds(variable), case.pick("", "", "save")))
    return variable


def automatic(case: Case, scope: Scope, kind: Type, length: int) -> Variable:
    require(length)
    variable = replace(named(case, "v", kind, length, NAMED | maybe_target(case)), lower=1)
    case.add(scope.declarations, declaration(variable, f"({length} * one)"))
    return variable


def allocatable(case: Case, scope: Scope, kind: Type, length: int) -> Variable:
    variable = named(case, "a", kind, length, Trait.USUAL | Trait.ALLOCATABLE | maybe_target(case))
    case.add(scope.declarations, declaration(variable, deferred(variable), "allocatable"))
    allocate(case, scope, variable)
    return variable


def module_variable(case: Case, scope: Scope, kind: Type, length: int) -> Variable:
    part = case.pick(Part.DATA, Part.FAR_DATA)
    variable = named(case, "g", kind, length, Trait.USUAL | maybe_target(case))
    if case.chance(0.4):
        case.add(part, declaration(variable, deferred(variable), "allocatable"))
        allocate(case, scope, variable)
    else:
        case.add(part, declaration(variable, bounds(variable)))
        variable = replace(variable, traits=variable.traits | Trait.PLAIN)
    if case.runs_on_host or case.chance(0.6):
        return variable
    case.add(part, case.syntax.directive(f"declare create({variable.name})"))
    traits = variable.traits & ~Trait.PRIVATE & ~Trait.PLAIN | Trait.DECLARED | Trait.GLOBAL
    return replace(variable, traits=traits)


def common(case: Case, scope: Scope, kind: Type, length: int) -> Variable:
    """The other procedure sees the block as one array."""
    require(kind.family is not Family.RECORD)
    variable = named(case, "c", kind, length, NAMED | maybe_target(case))
    name = variable.name
    case.add(
        scope.declarations,
        declaration(variable, bounds(variable)),
        f"{kind.name} :: {name}_before(2), {name}_after",
        f"common /{name}_block/ {name}_before, {name}, {name}_after",
    )
    if case.chance(0.5):
        case.add(
            Part.OUTER_DECLARATIONS if scope is INNER else Part.DECLARATIONS,
            f"{kind.name} :: {name}_all({(length or 1) + 3})",
            f"common /{name}_block/ {name}_all",
        )
    return variable


def equivalenced(case: Case, scope: Scope, kind: Type, length: int) -> Variable:
    require(kind.family is not Family.RECORD and not case.wrapper.is_openmp)
    variable = named(case, "e", kind, length)
    case.add(
        scope.declarations,
        declaration(variable, bounds(variable)),
        f"{kind.name} :: {variable.name}_all({length + 4})",
        f"equivalence ({variable.name}_all(3), {variable.name})",
    )
    return variable


def matrix_line(case: Case, scope: Scope, kind: Type, length: int) -> Variable:
    require(length)
    traits = Trait.IMPLICIT | Trait.INDEXED | Trait.SECTIONS | Trait.PRIVATE | maybe_target(case)
    matrix = replace(named(case, "m", kind, length, traits), lower=1)
    shape, line = case.pick((f"({length}, 3)", "(@, 2)"), (f"(3, {length})", "(2, @)"))
    case.add(scope.declarations, declaration(matrix, shape))
    name = matrix.name + line.replace("@", ":")
    operand = case.pick(matrix.name, name)
    return replace(matrix, name=name, pattern=matrix.name + line, operand=operand)


def define_record(case: Case, component: str) -> str:
    record = case.name("record")
    components = ("integer(1) :: before = 1", component, "integer(2) :: after = 2")
    case.add(Part.DATA, f"type {record}", *(f"  {line}" for line in components), "end type")
    return f"type({record})"


def enclosing_object(case: Case, scope: Scope, component: str) -> tuple[str, str]:
    """Returns a new object, and the path to the part of it that has the component."""
    record, name = define_record(case, component), case.name("s")
    form = case.pick("object", "object", "nested", "element", "allocatable")
    if form == "nested":
        record = define_record(case, f"{record} :: in")
    attribute = "allocatable, target" if form == "allocatable" else "target"
    case.add(scope.declarations, f"{record}, {attribute} :: {name}{'(2)' * (form == 'element')}")
    if form == "allocatable":
        case.add(scope.start, f"allocate({name})")
    return name, name + {"nested": "%in", "element": "(2)"}.get(form, "")


def member(case: Case, scope: Scope, kind: Type, length: int) -> Variable:
    component = named(case, "f", kind, length, MEMBER)
    whole, path = enclosing_object(case, scope, declaration(component, bounds(component)))
    variable = replace(at_path(component, f"{path}%{component.name}"), traits=MEMBER | Trait.TARGET)
    if case.chance(0.5):
        return variable
    return replace(variable, operand=whole, traits=variable.traits & ~Trait.EXACT)


def dynamic_member(case: Case, scope: Scope, kind: Type, length: int) -> Variable:
    component = named(case, "f", kind, length, MEMBER & ~Trait.IMPLICIT & ~Trait.PRIVATE)
    text = declaration(component, deferred(component), case.pick("allocatable", "pointer"))
    whole, path = enclosing_object(case, scope, text)
    variable = at_path(component, f"{path}%{component.name}")
    allocate(case, scope, variable)
    return replace(variable, parents=(whole,), traits=variable.traits | Trait.TARGET)


def member_of_each(case: Case, scope: Scope, kind: Type, length: int) -> Variable:
    require(length)
    record, name = define_record(case, f"{kind.name} :: m"), case.name("s")
    case.add(scope.declarations, f"{record}, target :: {name}({length})")
    traits = Trait.IMPLICIT | Trait.INDEXED
    return Variable(f"{name}%m", kind, length, traits, name, f"{name}(@)%m", 1)


def holder_member(case: Case, scope: Scope, kind: Type, length: int) -> Variable:
    require(scope is INNER)
    component = named(case, "f", kind, length, Trait.INDEXED | Trait.EXACT | Trait.SECTIONS)
    case.add(Part.HOLDER, declaration(component, bounds(component)))
    variable = replace(at_path(component, f"holder%{component.name}"), is_in_holder=True)
    if case.maps_whole_holder:
        return replace(variable, operand="holder", traits=Trait.INDEXED)
    return variable


def function_result(case: Case, scope: Scope, kind: Type, length: int) -> Variable:
    require(scope is INNER and not case.parts[Part.RESULT])
    variable = named(case, "r", kind, length)
    for part in (Part.DECLARATIONS, Part.OUTER_DECLARATIONS):
        case.add(part, declaration(variable, bounds(variable)))
    case.add(Part.RESULT, variable.name)
    return variable


def add_dummy(case: Case, dummy: Variable, actual: Variable, shape: str, *attributes: str) -> None:
    text = declaration(dummy, shape, *attributes)
    if dummy.type.family is Family.TEXT and not {"optional", "pointer"} & set(attributes):
        text = text.replace(dummy.type.name, case.pick(dummy.type.name, "character(len=*)"))
    case.add(Part.DECLARATIONS, text)
    case.add(Part.PARAMETERS, dummy.name)
    case.add(Part.ARGUMENTS, f"{dummy.name}={actual.name}")


def pass_explicit_shape(case: Case, actual: Variable) -> Variable:
    # What is declared must not be copied on its way in.
    require(actual.has(Trait.CONTIGUOUS) or not actual.has(Trait.DECLARED))
    dummy = named(case, "d", actual.type, actual.length, NAMED | maybe_target(case))
    add_dummy(case, dummy, actual, bounds(dummy), case.pick("", "optional", "intent(inout)"))
    return dummy


def pass_assumed_size(case: Case, actual: Variable) -> Variable:
    require(actual.length and actual.has(Trait.CONTIGUOUS))
    dummy = named(case, "d", actual.type, actual.length, Trait.USUAL & ~Trait.IMPLICIT)
    add_dummy(case, dummy, actual, f"({dummy.lower}:*)")
    return replace(dummy, name=dummy.name + bounds(dummy), operand=dummy.name + bounds(dummy))


def pass_assumed_shape(case: Case, actual: Variable) -> Variable:
    require(actual.length)
    traits = NAMED & ~Trait.CONTIGUOUS | actual.traits & Trait.CONTIGUOUS | maybe_target(case)
    dummy = named(case, "d", actual.type, actual.length, traits)
    contiguous = "contiguous" if actual.has(Trait.CONTIGUOUS) else ""
    add_dummy(case, dummy, actual, f"({dummy.lower}:)", case.pick("", "optional", contiguous))
    return dummy


def pass_value(case: Case, actual: Variable) -> Variable:
    require(not actual.length and not actual.has(Trait.DECLARED))
    require(actual.type.family is not Family.TEXT)
    dummy = named(case, "d", actual.type, 0)
    add_dummy(case, dummy, actual, "", "value")
    return dummy


def pass_allocatable(case: Case, actual: Variable) -> Variable:
    require(actual.has(Trait.ALLOCATABLE))
    dummy = replace(named(case, "d", actual.type, actual.length, Trait.USUAL), lower=actual.lower)
    add_dummy(case, dummy, actual, deferred(dummy), "allocatable")
    return dummy


def point_at(case: Case, scope: Scope, target: Variable) -> Variable:
    require(target.has(Trait.TARGET))
    traits = POINTER & ~Trait.CONTIGUOUS | target.traits & Trait.CONTIGUOUS
    result = named(case, "p", target.type, target.length, traits)
    case.add(scope.declarations, declaration(result, deferred(result), "pointer"))
    lower = f"({result.lower}:)" if result.length else ""
    case.add(scope.start, f"{result.name}{lower} => {target.name}")
    return result


def pass_pointer(case: Case, actual: Variable) -> Variable:
    dummy = point_at(case, OUTER, actual)
    add_dummy(case, dummy, dummy, deferred(dummy), "pointer")
    return dummy


def pointer(case: Case, target: Variable) -> Variable:
    return point_at(case, INNER, target)


def associate(case: Case, selector: Variable) -> Variable:
    traits = Trait.USUAL & ~Trait.PRIVATE & ~Trait.REDUCTION & ~Trait.CONTIGUOUS
    result = named(case, "n", selector.type, selector.length, traits)
    is_whole = ":" not in selector.name
    case.add(Part.OPENINGS, f"associate ({result.name} => {selector.name})")
    case.add_first(Part.CLOSINGS, "end associate")
    return replace(result, lower=selector.lower if is_whole else 1)


STORAGES: tuple[Callable[[Case, Scope, Type, int], Variable], ...] = (
    *(local, allocatable, module_variable, holder_member) * 2,
    *(local, automatic, common, equivalenced, matrix_line, member, dynamic_member),
    *(member_of_each, function_result),
)
ALIASING_PASSES = (pass_pointer,)
PASSES = (
    *(pass_explicit_shape, pass_assumed_shape) * 2,
    *(pass_assumed_size, pass_value, pass_allocatable, pass_pointer),
)
RENAMINGS = (pointer, associate)
