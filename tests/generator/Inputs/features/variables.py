"""Makes a variable of a random kind: storage, perhaps a part of it, then names that reach it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import c_storage
import fortran_storage
from datatypes import Type, apply
from model import INNER, OUTER, Case, Part, Scope, Trait, Unfit, Variable, require
from syntax import plus

Result = TypeVar("Result")
Storage = Callable[[Case, Scope, Type, int], Variable]
View = Callable[[Case, Variable], Variable]
ATTEMPTS = 200


@dataclass(frozen=True)
class Kinds:
    local: Storage
    storages: Sequence[Storage]
    passes: Sequence[View]
    aliasing_passes: Sequence[View]
    renamings: Sequence[View]


C_KINDS, FORTRAN_KINDS = (
    Kinds(module.local, module.STORAGES, module.PASSES, module.ALIASING_PASSES, module.RENAMINGS)
    for module in (c_storage, fortran_storage)
)


def kinds(case: Case) -> Kinds:
    return FORTRAN_KINDS if case.syntax.is_fortran else C_KINDS


def element(variable: Variable, index: str) -> str:
    """The index counts from 0. A scalar is its own every element."""
    if not variable.length:
        return variable.name
    return apply(variable.pattern, plus(index, variable.lower))


def digest(variable: Variable, index: str) -> str:
    return apply(variable.type.digest, element(variable, index))


def for_each(case: Case, variable: Variable, statement: str, index: str = "z") -> list[str]:
    if not variable.length:
        return [statement]
    return case.syntax.count(index, variable.length, [statement])


def fill(case: Case, variable: Variable, value: str = "") -> list[str]:
    """Sets each element to the value, or else to one of its own."""
    if not value:
        number = case.random.randrange(101)
        seed = case.syntax.remainder(f"7 * z + {number}", 101) if variable.length else str(number)
        value = apply(variable.type.spread, seed)
    return for_each(case, variable, case.syntax.assign(element(variable, "z"), value))


def checksum(case: Case, variable: Variable) -> list[str]:
    return for_each(case, variable, case.syntax.call("mix", digest(variable, "z")))


def part_of(case: Case, whole: Variable, first: int, length: int, step: int = 1) -> Variable:
    """An element if the length is 0. Only Fortran has steps."""
    traits = whole.traits & ~Trait.PLAIN & ~Trait.ALLOCATABLE & ~Trait.GLOBAL
    lower = whole.lower + first
    span = case.syntax.span(lower, (length - 1) * abs(step) + 1 if length else 1)
    if whole.has(Trait.SECTIONS | Trait.EXACT):
        whole = replace(whole, operand=apply(whole.pattern, span))
    if not length:
        name = element(whole, str(first))
        operand = case.pick(name, whole.operand) if whole.has(Trait.EXACT) else whole.operand
        return replace(whole, name=name, length=0, traits=traits, operand=operand)
    if step != 1:
        span = ":".join((*span.split(":")[:: 1 if step > 0 else -1], str(step)))
        traits &= ~Trait.INDEXED & ~Trait.CONTIGUOUS
    name = apply(whole.pattern, span)
    return replace(whole, name=name, length=length, traits=traits, lower=lower)


def view(case: Case, views: Sequence[View], variable: Variable) -> Variable:
    # Another name for a member would be mapped apart from the holder, and overlap it.
    require(not variable.is_in_holder)
    chosen = case.pick(*views)
    case.add(Part.NOTES, chosen.__name__)
    result = chosen(case, variable)
    if not variable.has(Trait.DECLARED):
        return result
    require(not case.wrapper.copies)
    traits = result.traits & ~Trait.PRIVATE & ~Trait.PLAIN & ~Trait.IMPLICIT | Trait.DECLARED
    return replace(result, traits=traits)


def store(case: Case, scope: Scope, kind: Type, length: int, value: str = "") -> Variable:
    """Filled storage, which is summed up when its scope ends."""
    storage = case.pick(*kinds(case).storages)
    case.add(Part.NOTES, f"{kind.name}{'[]' * bool(length)}", storage.__name__)
    variable = storage(case, scope, kind, length)
    case.add(scope.start, *fill(case, variable, value))
    case.add_first(scope.end, *checksum(case, variable))
    return variable


def attempt(case: Case, make: Callable[[], Result]) -> Result:
    """Tries until the random choices fit together."""
    for _ in range(ATTEMPTS):
        before = case.snapshot()
        try:
            return make()
        except Unfit:
            case.parts = before
    raise Unfit


def new_variable(
    case: Case, kind: Type, length: int, needs: Trait = Trait.NONE, value: str = ""
) -> Variable:
    def make() -> Variable:
        scope = case.pick(INNER, INNER, OUTER)
        if case.chance(0.25):
            step = case.pick(1, 1, 2, -1) if case.syntax.is_fortran else 1
            whole = store(case, scope, kind, abs(step) * length + 4, value)
            case.add(Part.NOTES, f"part({step})")
            variable = part_of(case, whole, 2, length, step)
        else:
            variable = store(case, scope, kind, length, value)
        if scope is OUTER:
            variable = view(case, kinds(case).passes, variable)
        if case.chance(0.2):
            variable = view(case, kinds(case).renamings, variable)
        require(variable.has(needs | Trait.INDEXED))
        return variable

    return attempt(case, make)


def new_aliases(case: Case, kind: Type, length: int, part: int) -> tuple[Variable, Variable]:
    """A variable, and another name for `part` of its elements, or for one if that is 0."""

    def make() -> tuple[Variable, Variable]:
        scope = case.pick(INNER, OUTER)
        whole = store(case, scope, kind, length)
        first = case.random.randint(0, length - (part or 1)) if length else 0
        alias = part_of(case, whole, first, part) if length else whole
        if scope is INNER:
            return whole, view(case, kinds(case).renamings, alias)
        passes = kinds(case).aliasing_passes
        return view(case, passes, whole), view(case, passes, alias)

    return attempt(case, make)
