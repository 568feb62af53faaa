"""Roles of variables that all iterations share."""

from datatypes import Family, apply
from mapping import Use
from model import INNER, Part, Trait, require
from nest import Place
from role import Builder
from routines import read_global
from variables import checksum, digest, element, fill, kinds, new_variable


def table(builder: Builder) -> None:
    """A scalar or a short array that is only read."""
    case, nest = builder.case, builder.nest
    variable = new_variable(case, case.pick_type(), builder.small_length())
    place = nest.pick_place(0)
    index = builder.index(variable, place)
    if not nest.is_kernels and variable.has(Trait.PRIVATE) and case.chance(0.4):
        nest.clauses.append(f"firstprivate({variable.operand})")
    else:
        builder.share(variable, Use.READ)
    is_called = variable.has(Trait.GLOBAL) and case.chance(0.7)
    place.offer(read_global(case, variable, index) if is_called else digest(variable, index))


def source(builder: Builder) -> None:
    """An array of which each iteration reads one element."""
    place, nest = builder.nest.pick_place(), builder.nest
    variable = builder.shared(builder.case.pick_type(), nest.cells(place.depth), Use.READ)
    place.offer(digest(variable, nest.cell(place.depth)))


def bound(builder: Builder) -> None:
    case, loop = builder.case, builder.case.pick(*builder.nest.loops)
    kind = case.pick_type(Family.INTEGER, range(2, 9))
    variable = builder.shared(kind, 0, Use.READ, apply(kind.convert, str(loop.size)))
    loop.bound = variable.name


def result(builder: Builder) -> None:
    """An array of which each iteration writes one element."""
    case, nest, place = builder.case, builder.nest, builder.nest.pick_place()
    form = case.pick("all", "some", "updated")
    use = Use.OVERWRITTEN if form == "all" else Use.UPDATED
    variable = builder.shared(case.pick_type(), nest.cells(place.depth), use)
    cell, value = nest.cell(place.depth), nest.value(place)
    if form == "updated":
        value = case.syntax.remainder(f"{value} + {digest(variable, cell)}", 101)
    lines = builder.store(variable, cell, value)
    place.lines += builder.sometimes(place, 20, lines) if form == "some" else lines
    if case.chance(0.5):
        place.offer(digest(variable, cell))


def scratch(builder: Builder) -> None:
    """An array that need not come back, and is set anew afterwards."""
    case, nest, place = builder.case, builder.nest, builder.nest.pick_place()
    variable = new_variable(case, case.pick_type(), nest.cells(place.depth))
    builder.mapping.share(variable, Use.SCRATCH)
    case.add(Part.BODY, *fill(case, variable))
    place.lines += builder.store(variable, nest.cell(place.depth), nest.value(place))
    place.offer(digest(variable, nest.cell(place.depth)))


def flag(builder: Builder) -> None:
    """A scalar that one iteration sets, or code outside the loops."""
    case, place = builder.case, builder.nest.pick_place(0)
    variable = builder.shared(case.pick_type(), 0, Use.UPDATED)
    lines = builder.store(variable, "0", builder.nest.value(place))
    if place.depth:
        place.lines += builder.sometimes(place, 1, lines)
    else:
        place.lines += lines
        place.offer(digest(variable, "0"))


def absent(builder: Builder) -> None:
    """An optional dummy that is not given, or a null pointer."""
    case, nest, syntax = builder.case, builder.nest, builder.case.syntax
    require(not case.wrapper.copies)
    name, kind, place = case.name("absent"), case.pick_type(), nest.pick_place()
    if syntax.is_fortran:
        shape, first = case.pick(("", ""), ("(:)", "(1)"), ("(5)", "(1)"))
        case.add(Part.DECLARATIONS, f"{kind.name}, optional :: {name}{shape}")
        case.add(Part.PARAMETERS, name)
        condition, operand, target = f"present({name})", name, name + first
    else:
        case.add(Part.PARAMETERS, f"{kind.name} *{name}")
        case.add(Part.ARGUMENTS, "NULL")
        condition, operand, target = name, f"{name}[0:one - 1]", f"{name}[0]"
    clause = case.pick("copy", "copyin", "copyout", "present", "create", "")
    nest.clauses += [f"{clause}({operand})"] if clause else []
    place.lines += syntax.when(condition, builder.storing(kind)(target, nest.value(place)))


def sink(builder: Builder, place: Place, values: list[str]) -> None:
    """Makes a result depend on values that nothing else may have used."""
    case, nest = builder.case, builder.nest
    variable = kinds(case).local(case, INNER, case.syntax.int_type, nest.cells(place.depth))
    nest.clauses.append(f"copyout({variable.operand})")
    case.add(Part.BODY, *checksum(case, variable))
    total = " + ".join(f"{weight} * {value}" for weight, value in enumerate(values, 1))
    place.lines.append(case.syntax.assign(element(variable, nest.cell(place.depth)), total))
