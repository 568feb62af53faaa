"""Chooses how each shared variable gets to the device and back."""

from enum import Enum, auto

from model import Case, Part, Trait, Variable
from nest import Nest


class Use(Enum):
    """The value is the data clause that is enough for it."""

    READ = "copyin"
    UPDATED = "copy"
    OVERWRITTEN = "copyout"
    SCRATCH = "create"


class Way(Enum):
    IMPLICIT = auto()
    CLAUSE = auto()
    REGION = auto()
    ENTERED = auto()
    UPDATED = auto()


class Mapping:
    def __init__(self, case: Case, nest: Nest) -> None:
        self.case = case
        self.nest = nest
        self.before: list[str] = []
        self.regions: list[list[str]] = []
        self.after: list[str] = []
        self.queue = case.pick("", "", "", "", "async", "async(1)", "async(one + 1)")
        # Members are all mapped in one way, so that their object is never partly present.
        self.holder_way = self.pick_way([Way.CLAUSE, Way.REGION, Way.ENTERED])
        self.is_holder_mapped = False

    def pick_way(self, ways: list[Way]) -> Way:
        if self.case.runs_on_host:
            ways = [way for way in ways if way in (Way.IMPLICIT, Way.CLAUSE)]
        return self.case.pick(*ways)

    def needs_no_clause(self, variable: Variable, use: Use) -> bool:
        is_copied = bool(variable.length) or self.nest.is_kernels
        return variable.has(Trait.IMPLICIT) and (is_copied or use is Use.READ)

    def share(self, variable: Variable, use: Use, is_outside: bool = False) -> None:
        """With `is_outside`, the variable is present before the construct starts."""
        if variable.has(Trait.DECLARED):
            self.update(variable, use)
            self.find(variable, use)
            return
        ways = [Way.REGION, Way.ENTERED, Way.UPDATED]
        if not is_outside:
            ways += [Way.CLAUSE] * 2 + [Way.IMPLICIT] * 3 * self.needs_no_clause(variable, use)
        way = self.holder_way if variable.is_in_holder else self.pick_way(ways)
        if variable.is_in_holder and self.case.maps_whole_holder:
            if self.is_holder_mapped:
                return
            self.is_holder_mapped, use = True, Use.UPDATED
        is_exact = variable.has(Trait.EXACT) or use is Use.READ
        clause = use.value if is_exact and self.case.chance(0.8) else "copy"
        self.case.add(Part.NOTES, f"{way.name.lower()}({clause})")
        self.map(variable, way, clause)
        if way not in (Way.IMPLICIT, Way.CLAUSE):
            self.find(variable, use)

    def map(self, variable: Variable, way: Way, clause: str) -> None:
        clauses = [f"copyin({parent})" for parent in variable.parents]
        clauses.append(f"{clause}({variable.operand})")
        if way is Way.CLAUSE:
            self.nest.clauses += clauses
        elif way is Way.REGION and self.regions and self.case.chance(0.6):
            self.regions[-1] += clauses
        elif way is Way.REGION:
            self.regions.append(clauses)
        elif way is not Way.IMPLICIT:
            for parent in variable.parents:
                self.enter(parent, "copyin", "delete")
            if way is Way.UPDATED:
                self.enter(variable.operand, "create", "delete")
                self.update(variable, Use(clause))
            else:
                entering = "copyin" if clause in ("copy", "copyin") else "create"
                leaving = "copyout" if clause in ("copy", "copyout") else "delete"
                self.enter(variable.operand, entering, leaving)

    def enter(self, operand: str, entering: str, leaving: str) -> None:
        directive = self.case.syntax.directive
        self.before.append(directive(f"enter data {entering}({operand})", self.queue))
        self.after.insert(0, directive(f"exit data {leaving}({operand})", self.queue))

    def update(self, variable: Variable, use: Use) -> None:
        directive = self.case.syntax.directive
        self.before.append(directive(f"update device({variable.operand})", self.queue))
        if use is not Use.READ:
            self.after.insert(0, directive(f"update self({variable.operand})", self.queue))

    def find(self, variable: Variable, use: Use) -> None:
        """Tells the construct of data that is present, where it must be told."""
        is_whole = variable.operand == variable.name and not variable.is_in_holder
        if not (is_whole and self.needs_no_clause(variable, use)) or self.case.chance(0.4):
            clause = self.case.pick("present", "present", "present", "copy", "copyin", "no_create")
            self.nest.clauses.append(f"{clause}({variable.operand})")

    def around(self, construct: list[str]) -> list[str]:
        syntax = self.case.syntax
        wait = [syntax.directive("wait")] if self.queue else []
        lines = construct + wait
        for clauses in reversed(self.regions):
            lines = syntax.region("data", clauses, lines)
        return self.before + wait * bool(self.regions) + lines + self.after + wait
