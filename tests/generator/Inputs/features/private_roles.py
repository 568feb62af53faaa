"""Roles of variables of which each gang, worker or lane has its own copy."""

from c_storage import declarator, named
from datatypes import Family
from model import Trait, Variable, require
from nest import Place
from role import Builder
from routines import change_each
from variables import digest


def privatize(builder: Builder, variable: Variable, depth: int, is_reduced: bool = False) -> None:
    """Gives each iteration at this depth a copy, in one of the ways that do so."""
    case, nest = builder.case, builder.nest
    may_be_gangs = not nest.is_kernels and nest.is_one_thread_per_gang(depth)
    if depth and nest.loop_at(depth).has_directive and not (may_be_gangs and case.chance(0.4)):
        nest.loop_at(depth).clauses.append(f"private({variable.operand})")
        return
    require(may_be_gangs)
    # OpenACC wants a clause for a scalar that a loop reduces.
    if not is_firstprivate_unasked(variable) or case.chance(0.5) or is_reduced:
        nest.clauses.append(f"{case.pick('private', 'firstprivate')}({variable.operand})")


def is_firstprivate_unasked(variable: Variable) -> bool:
    is_scalar = not variable.length and variable.type.family not in Family.RECORD | Family.TEXT
    return is_scalar and variable.has(Trait.PLAIN)


def set_all(builder: Builder, variable: Variable, place: Place) -> list[str]:
    case, nest, syntax = builder.case, builder.nest, builder.case.syntax
    value, storing = nest.value(place), builder.storing(variable.type)
    if not variable.length:
        return builder.store(variable, "0", value)
    level = case.pick("vector", "vector", "seq") if nest.has_free_lanes(place.depth) else "seq"
    if syntax.is_fortran and case.chance(0.25):
        return storing(variable.name, value)
    if case.chance(0.3):
        return change_each(case, variable, value, level, storing)
    body = builder.store(variable, "y", syntax.remainder(f"{value} + y", 101))
    directive = [syntax.directive("loop", level)] if level != "seq" or case.chance(0.5) else []
    return directive + syntax.count("y", variable.length, body)


def offer_below(builder: Builder, variable: Variable, depth: int) -> None:
    nest = builder.nest
    place = nest.pick_place(depth)
    place.offer(digest(variable, builder.index(variable, place)))


def private(builder: Builder) -> None:
    case, nest = builder.case, builder.nest
    depth = case.pick(*nest.depths())
    variable = builder.unchanged(case.pick_type(), builder.small_length())
    privatize(builder, variable, depth)
    nest.heads[depth].lines += set_all(builder, variable, nest.heads[depth])
    offer_below(builder, variable, depth)


def firstprivate(builder: Builder) -> None:
    """Each gang changes one element of its copy before the loops."""
    case, nest = builder.case, builder.nest
    require(not nest.is_kernels and not nest.is_combined)
    variable = builder.unchanged(case.pick_type(), builder.small_length())
    if not is_firstprivate_unasked(variable) or case.chance(0.5):
        nest.clauses.append(f"firstprivate({variable.operand})")
    value = case.syntax.remainder(f"{digest(variable, '1')} + {nest.value(nest.heads[0])}", 101)
    nest.heads[0].lines += builder.store(variable, "0", value)
    offer_below(builder, variable, 0)


def local(builder: Builder) -> None:
    """A variable that is declared in a loop's body."""
    case, nest = builder.case, builder.nest
    require(not case.syntax.is_fortran)
    place, kind, length = nest.pick_place(0), case.pick_type(), builder.small_length()
    variable = named(case.name("t"), kind, length)
    place.lines.append(f"{declarator(kind, variable.name, length)};")
    place.lines += set_all(builder, variable, place)
    place.offer(digest(variable, builder.index(variable, place)))
