"""What all roles have in common. A role adds variables, clauses and statements to a construct."""

from dataclasses import dataclass

from datatypes import Type, apply
from mapping import Mapping, Use
from model import Case, Part, Trait, Variable
from nest import Nest, Place
from routines import Statements, change
from variables import checksum, element, fill, new_variable


@dataclass
class Builder:
    case: Case
    nest: Nest
    mapping: Mapping

    def small_length(self) -> int:
        return self.case.pick(0, 0, 0, 0, 3, 5, 40)

    def index(self, variable: Variable, place: Place) -> str:
        """Of some element, which depends on the iteration."""
        return self.case.syntax.remainder(self.nest.cell(place.depth), variable.length or 1)

    def shared(self, kind: Type, length: int, use: Use, value: str = "") -> Variable:
        variable = new_variable(self.case, kind, length, value=value)
        self.share(variable, use)
        return variable

    def share(self, variable: Variable, use: Use, is_outside: bool = False) -> None:
        self.mapping.share(variable, use, is_outside)
        if use is not Use.READ:
            self.observe(variable)

    def observe(self, variable: Variable) -> None:
        """The storage is summed up in any case, but the construct may have seen a copy of it."""
        if self.case.wrapper.copies or variable.has(Trait.PLAIN) and not variable.length:
            self.case.add(Part.BODY, *checksum(self.case, variable))

    def unchanged(self, kind: Type, length: int, needs: Trait = Trait.PRIVATE) -> Variable:
        """A variable of which the construct changes only copies. The serial build restores it."""
        value = apply(kind.spread, str(self.case.random.randrange(101)))
        variable = new_variable(self.case, kind, length, needs, value)
        self.nest.serial_only += fill(self.case, variable, value)
        self.observe(variable)
        return variable

    def storing(self, kind: Type) -> Statements:
        return lambda target, value: [self.case.syntax.assign(target, apply(kind.spread, value))]

    def store(self, variable: Variable, index: str, value: str) -> list[str]:
        kind = variable.type
        return change(self.case, kind, element(variable, index), value, self.storing(kind))

    def sometimes(self, place: Place, times: int, lines: list[str]) -> list[str]:
        """Runs the statements in at most so many iterations."""
        period = self.nest.cells(place.depth) // times + 1
        remainder = self.case.syntax.remainder(self.nest.cell(place.depth), period)
        return self.case.syntax.when(
            f"{remainder} == {self.case.random.randrange(period - 1 or 1)}", lines
        )
