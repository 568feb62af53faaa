"""Roles whose iterations depend on each other, in loops that the compiler must judge itself."""

from datatypes import Family, apply
from mapping import Use
from model import Part, Trait, require
from role import Builder
from variables import digest, element, new_aliases, new_variable, part_of


def carried(builder: Builder) -> None:
    """A variable that one iteration leaves to the next, and the last to the host."""
    case, nest = builder.case, builder.nest
    require(nest.is_ordered)
    place = nest.pick_place()
    variable = builder.shared(case.pick_type(), builder.small_length(), Use.UPDATED)
    index, value = builder.index(variable, place), nest.value(place)
    if case.chance(0.4):
        value = case.syntax.remainder(f"{value} + {digest(variable, '0')}", 101)
    lines = builder.store(variable, index, value)
    place.lines += builder.sometimes(place, 9, lines) if case.chance(0.4) else lines
    if case.chance(0.6):
        nest.pick_place(0).offer(digest(variable, "1"))


def alias(builder: Builder) -> None:
    """Memory is written under one name and read under another."""
    case, nest = builder.case, builder.nest
    require(nest.is_ordered and not case.wrapper.copies and not case.runs_on_host)
    place = nest.pick_place()
    cells, cell = nest.cells(place.depth), nest.cell(place.depth)
    length, part = case.pick((0, 0), (cells, 0), (cells, 0), (cells + 2, cells))
    whole, other = new_aliases(case, case.pick_type(), length, part)
    builder.share(whole, Use.UPDATED, is_outside=True)
    builder.mapping.find(other, Use.UPDATED)
    written, read = case.pick((whole, other), (other, whole))
    value = case.syntax.remainder(f"{nest.value(place)} + {digest(read, cell)}", 101)
    place.lines += builder.store(written, cell, value)
    if case.chance(0.5):
        nest.pick_place(0).offer(digest(read, "0"))


def swap(builder: Builder) -> None:
    """Two pointers change places while the construct runs."""
    case, nest, syntax = builder.case, builder.nest, builder.case.syntax
    require(nest.is_ordered and nest.is_kernels and not nest.is_combined and syntax.is_fortran)
    require(not case.wrapper.copies and not case.runs_on_host)
    kind, place = case.pick_type(), nest.pick_place()
    cells, cell = nest.cells(place.depth), nest.cell(place.depth)
    old, new, spare = (case.name("p") for _ in range(3))
    case.add(Part.DECLARATIONS, f"{kind.name}, pointer :: {old}(:), {new}(:), {spare}(:)")
    for name in (old, new):
        target = new_variable(case, kind, cells, Trait.TARGET)
        builder.share(target, Use.UPDATED, is_outside=True)
        case.add(Part.START, f"{name}(0:) => {target.name}", f"{spare} => {name}")
    value = f"mod({apply(kind.digest, f'{old}({cell})')} + {nest.value(place)}, 101)"
    place.lines += builder.storing(kind)(f"{new}({cell})", value)
    depth = case.pick(*(depth for depth in nest.depths() if depth < place.depth))
    nest.tails[depth].lines += [f"{spare} => {old}", f"{old} => {new}", f"{new} => {spare}"]
    case.add(Part.BODY, syntax.call("mix", apply(kind.digest, f"{old}(0)")))


def functor(builder: Builder) -> None:
    """A lambda that keeps a value between its calls."""
    case, nest = builder.case, builder.nest
    require(nest.is_ordered and case.syntax.is_cpp)
    name, kind, place = case.name("next"), case.pick_type(), nest.pick_place(0)
    state = apply(kind.digest, "state")
    case.add(
        Part.START,
        f"auto {name} = [state = {apply(kind.spread, '3')}](int e) mutable {{",
        f"  e = (e + {state}) % 101;",
        f"  state = {apply(kind.spread, 'e')};",
        "  return e;",
        "};",
    )
    nest.clauses += [f"copy({name})"] * case.chance(0.3)
    place.lines.append(f"int {name}_value = {name}({nest.value(place)});")
    place.offer(f"{name}_value")
    case.add(Part.BODY, f"mix({name}(0));")


def array_statement(builder: Builder) -> None:
    """Fortran's array syntax, outside the loops, reading what it assigns to."""
    case, nest = builder.case, builder.nest
    require(case.syntax.is_fortran and 0 in nest.single_depths())
    kind, length = case.pick_type(Family.ORDERED, range(4, 9)), case.pick(6, 70, 300)
    array = builder.shared(kind, length, Use.UPDATED, apply(kind.convert, "mod(7 * z, 23)"))
    place = case.pick(nest.heads, nest.tails)[0]
    whole, one = array.name, element(array, str(case.random.randrange(length)))
    front, back = (part_of(case, array, first, length - 1).name for first in (0, 1))
    reverse = part_of(case, array, 0, length, -1).name
    following = element(array, f"mod(y + 1, {length})")
    statement = case.pick(
        f"{whole} = {whole} + {one}",
        f"{whole} = {one} + 1",
        f"{front} = {back}",
        f"{back} = {front} + {one}",
        f"{whole} = {reverse}",
        f"{whole} = {whole} - {case.pick('maxval', 'minval')}({back})",
        f"{one} = sum({whole})",
        f"{one} = count({front} > {back})",
        f"{whole} = cshift({whole}, 2)",
        f"where ({whole} > {one}) {whole} = {reverse}",
        f"forall (y = 0:{length - 1}) {element(array, 'y')} = {following}",
    )
    place.lines.append(statement)
    if case.chance(0.6):
        reader = nest.pick_place()
        reader.offer(digest(array, builder.index(array, reader)))
