"""What all families of cases share: random choices, array elements and reductions."""

from dataclasses import dataclass
from random import Random

from languages import RESULTS, Case, Language

LOGICAL = ("&&", "||", ".eqv.", ".neqv.")
BITWISE = ("&", "|", "^")


@dataclass
class Reduction:
    name: str
    operator: str
    kind: str


class Writer:
    """All values are small whole numbers, so that results are exact in any order."""

    def __init__(self, random: Random, language: Language, case: Case) -> None:
        self.random = random
        self.language = language
        self.case = case
        self.results = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def assign(self, target: str, value: str) -> None:
        self.case.add(self.language.assign(target, value))

    def cell(self, array: str, *subscripts: str) -> str:
        return self.language.element(self.case.array(array, self.language), *subscripts)

    def read(self, array: str, *subscripts: str) -> str:
        return self.language.convert(self.cell(array, *subscripts), "int")

    def masked(self, value: str, mask: int = 1023) -> str:
        return self.language.binary("&", self.language.convert(value, "int"), str(mask))

    def new_reduction(self) -> Reduction:
        operator = self.random.choice(("+", "+", *self.language.operators))
        kinds = ("int", "long") if operator in BITWISE else ("int", "long", "float", "double")
        kind = "logical" if operator in LOGICAL else self.random.choice(kinds)
        return Reduction(self.case.declare("s", kind), operator, kind)

    def start(self, reduction: Reduction) -> None:
        if reduction.kind == "logical":
            self.assign(reduction.name, "q > 2" if reduction.operator == "||" else "q < 3")
        else:
            self.assign(reduction.name, "1022 - q" if reduction.operator in ("&", "min") else "q")

    def accumulate(self, reduction: Reduction, value: str) -> None:
        name, operator, kind = reduction.name, reduction.operator, reduction.kind
        if kind == "logical":
            part = f"{self.masked(value, 63)} {'>' if operator == '&&' else '=='} 0"
        elif operator == "+":
            part = self.language.convert(self.random.choice((self.masked(value, 15), "1")), kind)
        elif operator == "*":
            part = self.language.convert(f"1 - {self.masked(value, 2)}", kind)
        else:
            part = self.language.convert(self.masked(value), kind)
        if operator in ("max", "min") and self.chance(0.4):
            self.case.add(
                self.language.begin_if(f"{part} {'>' if operator == 'max' else '<'} {name}")
            )
            self.assign(name, part)
            self.case.add(self.language.end_if)
        else:
            self.assign(name, self.language.binary(operator, name, part))

    def store(self, target: str, reduction: Reduction) -> None:
        if reduction.kind != "logical":
            self.assign(target, reduction.name)
            return
        self.case.add(self.language.begin_if(reduction.name))
        self.assign(target, "77")
        self.case.add(self.language.end_if)

    def next_result(self) -> str:
        self.results += 1
        return self.language.element("r", str(self.results % RESULTS))
