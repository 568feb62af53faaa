"""Puts one case together from a construct and a few roles."""

from collections.abc import Callable, Collection
from copy import deepcopy

import combining_roles as combining
import ordered_roles as ordered
import private_roles as private
import shared_roles as shared
from mapping import Mapping
from model import Case, Part, Unfit
from nest import Nest
from role import Builder

MOST_ROLES = 4
ROLES: tuple[Callable[[Builder], None], ...] = (
    *(shared.table, shared.result, private.private, combining.reduction) * 3,
    *(combining.inner_total, ordered.alias, ordered.carried, ordered.array_statement) * 3,
    *(private.firstprivate, combining.unmarked_reduction, combining.atomic_update) * 2,
    *(shared.source, shared.bound, shared.scratch, shared.flag, shared.absent, private.local),
    *(combining.partial_reductions, combining.atomic_write, combining.atomic_capture),
    *(ordered.swap, ordered.functor),
)


def with_role(builder: Builder, number: int) -> Builder:
    """A copy of the builder, with one more role that fits."""
    attempt = 0
    while True:
        attempt += 1
        trial = deepcopy(builder)
        trial.case.reseed(f"{number} {attempt}")
        role = trial.case.pick(*ROLES)
        trial.case.add(Part.NOTES, f"| {number}: {role.__name__}")
        try:
            role(trial)
        except Unfit:
            continue
        return trial


def add_sinks(builder: Builder) -> None:
    nest, unseen = builder.nest, []
    builder.case.reseed("sinks")
    for head, tail in zip(nest.heads, nest.tails):
        unseen += head.unseen + tail.unseen
        if unseen and head.depth in nest.single_depths():
            shared.sink(builder, tail, unseen)
            unseen = []


def build(case: Case, roles: Collection[int]) -> Case:
    """Only the roles with these numbers are kept."""
    nest = Nest(case)
    builder = Builder(case, nest, Mapping(case, nest))
    schedules = "/".join(loop.schedule or "loop" for loop in nest.loops)
    case.add(Part.NOTES, nest.construct, schedules, case.wrapper.name)
    for number in range(case.random.randint(2, MOST_ROLES)):
        if number in roles:
            builder = with_role(builder, number)
    add_sinks(builder)
    case, nest, mapping = builder.case, builder.nest, builder.mapping
    case.reseed("loops")
    nest.clauses.append(mapping.queue)
    lines = nest.lines()
    if nest.serial_only:
        lines += ["#ifndef _OPENACC", *nest.serial_only, "#endif"]
    if case.chance(0.2):
        lines = case.syntax.count("turn", 2, lines)
    case.add_first(Part.BODY, *mapping.around(lines))
    return case
