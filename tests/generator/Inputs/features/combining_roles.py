"""Roles of variables to which many iterations contribute: reductions and atomics."""

from dataclasses import dataclass

from datatypes import Family, Type, apply
from mapping import Use
from model import Case, Part, Trait, Variable, require
from nest import Place
from private_roles import privatize
from role import Builder
from routines import Statements, change
from variables import digest, element, for_each, new_variable, part_of

NUMBERS = Family.ORDERED | Family.COMPLEX
COMMON_OPERATORS = (
    *(("+", NUMBERS),) * 3,
    *(("*", NUMBERS), ("max", Family.ORDERED), ("min", Family.ORDERED)),
)
C_OPERATORS = (
    *COMMON_OPERATORS,
    *((operator, Family.INTEGER) for operator in ("&", "|", "^")),
    *((operator, Family.LOGICAL | Family.INTEGER) for operator in ("&&", "||")),
)
FORTRAN_OPERATORS = (
    *COMMON_OPERATORS,
    *((operator, Family.INTEGER) for operator in ("iand", "ior", "ieor")),
    *((operator, Family.LOGICAL) for operator in (".and.", ".or.", ".eqv.", ".neqv.")),
)
# These would overflow, or soon stop changing, if every iteration contributed.
SPARSE = ("*", "&", "|", "iand", "ior", "&&", "||", ".and.", ".or.")
NOT_ATOMIC_IN_C = ("max", "min", "&&", "||")


@dataclass(frozen=True)
class Operation:
    operator: str
    type: Type
    is_atomic: bool

    def start(self, case: Case) -> str:
        if self.operator in ("+", "*"):
            return apply(self.type.convert, case.pick("1", "2", "3"))
        if self.operator in ("&&", "||"):
            return case.pick("0", "1")
        return apply(self.type.spread, str(case.random.randrange(101)))

    def operand(self, case: Case, value: str) -> str:
        if self.operator == "*":
            return apply(self.type.convert, "2")
        if self.operator == "+":
            return apply(self.type.convert, case.syntax.remainder(value, 5))
        if self.operator in ("&&", "||"):
            return f"({value} % 3 == 0)"
        return apply(self.type.spread, value)

    def statement(self, case: Case, target: str, value: str) -> str:
        operator, operand, syntax = self.operator, self.operand(case, value), case.syntax
        forms = [
            syntax.assign(target, syntax.binary(operator, target, operand)),
            syntax.assign(target, syntax.binary(operator, operand, target)),
        ]
        if not syntax.is_fortran and operator not in NOT_ATOMIC_IN_C:
            forms += [f"{target} {operator}= {operand};"] * 2
        if operator in ("max", "min") and not self.is_atomic:
            comparison = ">" if operator == "max" else "<"
            forms.append(f"if ({operand} {comparison} {target}) {syntax.assign(target, operand)}")
            if self.type.name in ("float", "double"):
                forms.append(f"{target} = f{operator}({target}, {value} % 7 ? {operand} : NAN);")
        return case.pick(*forms)

    def statements(self, case: Case) -> Statements:
        atomic = [case.syntax.directive("atomic", case.pick("", "update"))] * self.is_atomic
        return lambda target, value: [*atomic, self.statement(case, target, value)]


def pick_operation(case: Case, is_atomic: bool) -> Operation:
    operator, families = case.pick(*(FORTRAN_OPERATORS if case.syntax.is_fortran else C_OPERATORS))
    case.add(Part.NOTES, operator)
    if not is_atomic:
        return Operation(operator, case.pick_type(families), False)
    require(case.syntax.is_fortran or operator not in NOT_ATOMIC_IN_C)
    return Operation(operator, case.pick_type(families & ~Family.COMPLEX, range(9)), True)


def contribute(builder: Builder, operation: Operation, variable: Variable, place: Place) -> None:
    case, kind = builder.case, operation.type
    target, value = element(variable, builder.index(variable, place)), builder.nest.value(place)
    lines = change(case, kind, target, value, operation.statements(case))
    if operation.operator in SPARSE:
        lines = builder.sometimes(place, 2, lines)
    elif operation.operator == "+" and kind.size == 1:
        lines = builder.sometimes(place, 12, lines)
    place.lines += lines


def name_in_loops(builder: Builder, clause: str, outer: int, inner: int) -> None:
    for loop in builder.nest.loops[outer:inner]:
        if loop.has_directive:
            loop.clauses.append(clause)


def reduce_over_nest(builder: Builder, operation: Operation, variable: Variable) -> None:
    case, nest, place = builder.case, builder.nest, builder.nest.pick_place()
    contribute(builder, operation, variable, place)
    clause = f"reduction({operation.operator}:{variable.operand})"
    name_in_loops(builder, clause, 0, place.depth)
    if not nest.is_kernels and not nest.is_combined and case.chance(0.5):
        nest.clauses.append(clause)


def reduction(builder: Builder) -> None:
    case, operation = builder.case, pick_operation(builder.case, False)
    length, start = builder.small_length(), operation.start(case)
    variable = new_variable(case, operation.type, length, Trait.REDUCTION, start)
    reduce_over_nest(builder, operation, variable)
    is_implied = builder.nest.is_combined and variable.has(Trait.IMPLICIT)
    if is_implied and not variable.has(Trait.DECLARED) and case.chance(0.5):
        builder.observe(variable)
    else:
        builder.share(variable, Use.UPDATED)


def partial_reductions(builder: Builder) -> None:
    """Parts of one array are reduced, and another is read."""
    case, operation = builder.case, pick_operation(builder.case, False)
    needs = Trait.REDUCTION | Trait.SECTIONS | Trait.EXACT
    array = new_variable(case, operation.type, 9, needs, operation.start(case))
    builder.share(array, Use.UPDATED)
    for first in case.random.sample((0, 3, 6), case.pick(1, 2, 3)):
        reduce_over_nest(builder, operation, part_of(case, array, first, case.pick(0, 0, 2)))
    builder.nest.pick_place().offer(digest(array, case.pick("2", "5", "8")))


def unmarked_reduction(builder: Builder) -> None:
    require(builder.nest.is_ordered)
    case, operation = builder.case, pick_operation(builder.case, False)
    length, start = builder.small_length(), operation.start(case)
    variable = builder.shared(operation.type, length, Use.UPDATED, start)
    contribute(builder, operation, variable, builder.nest.pick_place())


def inner_total(builder: Builder) -> None:
    """Inner loops contribute to a variable that is private to an iteration of an outer one."""
    case, nest = builder.case, builder.nest
    operation = pick_operation(case, case.chance(0.35))
    depths = [depth for depth in nest.depths()[:-1] if depth]
    require(depths)
    depth = case.pick(*depths)
    variable = builder.unchanged(
        operation.type, builder.small_length(), Trait.PRIVATE | Trait.REDUCTION
    )
    privatize(builder, variable, depth, not operation.is_atomic)
    start = case.syntax.assign(element(variable, "y"), operation.start(case))
    nest.heads[depth].lines += for_each(case, variable, start, "y")
    place = nest.pick_place(depth + 1)
    contribute(builder, operation, variable, place)
    if not operation.is_atomic:
        clause = f"reduction({operation.operator}:{variable.operand})"
        name_in_loops(builder, clause, depth, place.depth)
    nest.tails[depth].offer(digest(variable, builder.index(variable, nest.tails[depth])))


def atomic_update(builder: Builder) -> None:
    case, operation = builder.case, pick_operation(builder.case, True)
    length, start = builder.small_length(), operation.start(case)
    variable = builder.shared(operation.type, length, Use.UPDATED, start)
    contribute(builder, operation, variable, builder.nest.pick_place(0))


def atomic_write(builder: Builder) -> None:
    """All iterations that write an element write the same."""
    case, place = builder.case, builder.nest.pick_place()
    kind = case.pick_type(Family.ORDERED | Family.LOGICAL, range(9))
    variable = builder.shared(kind, builder.small_length(), Use.UPDATED)
    index, storing = builder.index(variable, place), builder.storing(kind)

    def write(target: str, value: str) -> list[str]:
        return [case.syntax.directive("atomic write"), *storing(target, value)]

    place.lines += change(case, kind, element(variable, index), index, write)


def atomic_capture(builder: Builder) -> None:
    """Each iteration draws a ticket, and marks the element of that number."""
    case, syntax, place = builder.case, builder.case.syntax, builder.nest.pick_place()
    kind, cells = case.pick_type(Family.ORDERED, range(2, 9)), builder.nest.cells(place.depth)
    counter = builder.shared(kind, 0, Use.UPDATED, apply(kind.convert, "0")).name
    marks = builder.shared(case.pick_type(), cells, Use.UPDATED)
    steps = [
        syntax.assign("ticket", counter),
        syntax.assign(counter, f"{counter} + {apply(kind.convert, '1')}"),
    ]
    case.random.shuffle(steps)
    lines = syntax.region("atomic", ["capture"], steps)
    if not syntax.is_fortran and case.chance(0.5):
        forms = (f"{counter}++", f"++{counter}", f"{counter} += 1")
        lines = [syntax.directive("atomic capture"), f"ticket = {case.pick(*forms)};"]
    number = apply(syntax.int_type.convert, "ticket")
    lines += builder.store(marks, syntax.remainder(number, cells), syntax.remainder(number, 101))
    place.lines += syntax.block(kind, "ticket", lines)
