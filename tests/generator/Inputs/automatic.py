"""Arbitrary loops that the compiler must judge for itself. Many have true dependences."""

from dataclasses import dataclass
from random import Random

from languages import ARRAYS, SIZE, C, Case, Language, Storage
from writer import Writer

SIZES = ("n", "m", "p")
CENTRE = SIZE // 2
MARGIN = 4


@dataclass
class Index:
    name: str
    size: str  # bounds its magnitude
    is_dense: bool = True


class Code(Writer):
    def __init__(self, random: Random, language: Language) -> None:
        case = Case(random.choice(list(Storage)), rank=random.choice((1, 1, 2)))
        super().__init__(random, language, case)
        # Extents cannot be inferred from indirect subscripts, or from loops that end early.
        self.is_regular = case.storage is Storage.UNMAPPED and isinstance(language, C)
        self.construct = random.choice(("kernels",) * 6 + ("parallel", "parallel loop", "serial"))
        has_scalars = self.construct != "parallel loop"
        self.scalars = [case.declare("t", "int") for _ in range(2 * has_scalars)]
        self.reductions = [self.new_reduction() for _ in range(2 * has_scalars)]
        self.oddness = random.choice((0.0, 0.1, 0.1, 0.3))
        self.target = "a"

    def is_odd(self) -> bool:
        return self.chance(self.oddness)

    def near(self) -> str:
        return self.random.choice((" + 1", " - 1", " + 2", " - q")) if self.is_odd() else ""

    def bent(self, index: Index) -> str:
        name, size = index.name, index.size
        kind = self.case.variables[name]
        limit, one = (self.language.convert(value, kind) for value in (f"{size} + 1", "1"))
        remainder = self.language.binary("%", f"{name} + 1", limit)
        return self.random.choice(
            (remainder, f"{name} / 2", f"max({name} - 1, {one})", f"min({name} + 3, {limit})")
        )

    def subscripts(self, indices: list[Index]) -> list[str]:
        """Mostly those of the iteration's own element."""
        if self.case.rank == 2:
            names = [index.name for index in indices[-2:]]
            names = ["0"] * (2 - len(names)) + names
            if self.is_odd():
                names = [self.random.choice([*names, "q"]) for _ in names]
            return [f"{name} + {MARGIN}{self.near()}" for name in names]
        if indices and not self.is_regular and self.chance(self.oddness / 3):
            return [f"{CENTRE} + {self.masked(self.read('c', f'{indices[-1].name} + 1'), 63)}"]
        if indices and self.chance(self.oddness / 2):
            return [f"{CENTRE} + {self.bent(indices[-1])}"]
        terms = [str(CENTRE)]
        for depth, index in enumerate(indices):
            factor = " * ".join([inner.size for inner in indices[depth + 1 :]]) or "1"
            if self.is_odd() or index.size in factor:
                others = [size for size in SIZES if size != index.size]
                factor = self.random.choice(("0", "1", "2", "(-1)", "q", *others))
            terms.append(f"{index.name} * ({factor}{self.near()})")
        if self.is_odd():
            terms.append(self.random.choice(("n", "m", "2000")))
        return [" + ".join(terms) + self.near()]

    def value(self, indices: list[Index]) -> str:
        parts = [self.read(self.random.choice(ARRAYS), *self.subscripts(indices)) for _ in range(2)]
        if self.scalars and self.chance(0.3):
            parts.append(self.random.choice(self.scalars))
        return self.masked(" + ".join([*parts, *(index.name for index in indices[-1:])]))

    def write_loop(self, indices: list[Index], directive: str = "") -> None:
        size = SIZES[len(indices)] if indices else self.random.choice(("n", "n", "n", "p"))
        size = next(s for s in (size, *SIZES) if s not in [index.size for index in indices])
        index = Index(self.case.declare("i", self.random.choice(("int", "int", "long"))), size)
        low, high = self.random.choice(("0", "0", "1")), f"{size} - 1"
        step = self.random.choice(("1", "1", "1", "1", "-1", "2", "q"))
        if len(indices) == 1 and self.chance(0.25) and (not self.is_regular or indices[0].is_dense):
            outer, step = indices[0], "1" if self.is_regular else step
            low, high = self.random.choice((("0", outer.name), (outer.name, f"{outer.size} - 1")))
            index.size = outer.size
        elif self.is_odd():
            high = size
        index.is_dense = step in ("1", "-1")
        if not directive and self.construct != "parallel loop" and self.chance(0.2):
            directive = self.random.choice(("loop auto", "loop auto", "loop seq"))
        if directive:
            self.case.add(self.language.directive(directive))
        bounds = (high, low) if step == "-1" else (low, high)
        self.case.add(self.language.loop(index.name, *bounds, step, self.chance(0.7)))
        self.write_block([*indices, index])
        is_plain = not directive and not self.is_regular
        if is_plain and self.chance(self.oddness / 3):
            self.case.add(self.language.begin_if(f"{self.value([*indices, index])} < 40"))
            self.case.add(self.language.leave, self.language.end_if)
        self.case.add(self.language.end_loop)
        # Unlike Fortran's, C's index is an ordinary variable.
        if is_plain and isinstance(self.language, C) and self.is_odd():
            self.write_store([*indices, index])

    def write_store(self, indices: list[Index]) -> None:
        array = self.random.choice(ARRAYS) if self.chance(0.3) else self.target
        self.assign(self.cell(array, *self.subscripts(indices)), self.value(indices))

    def write_running_subscript(self, indices: list[Index]) -> None:
        running, index = self.case.declare("k", "int"), self.case.declare("i", "int")
        self.assign(running, self.subscripts(indices)[0])
        self.case.add(self.language.loop(index, "1", self.random.choice(SIZES), "1", True))
        self.assign(self.cell(self.target, running), self.masked(self.read("c", running) + " + 1"))
        self.assign(running, f"{running} + {self.random.choice(('1', '2', 'q'))}")
        self.case.add(self.language.end_loop)
        if self.scalars and self.chance(0.5):
            self.assign(self.random.choice(self.scalars), self.masked(running))

    def write_statement(self, indices: list[Index]) -> None:
        choice = self.random.random()
        if choice < 0.15:
            condition = f"{self.value(indices)} > 300"
            if indices and self.chance(0.5):
                condition = f"{indices[-1].name} {self.random.choice(('>', '<', '=='))} q"
            self.case.add(self.language.begin_if(condition))
            self.write_statement(indices)
            self.case.add(self.language.end_if)
        elif choice < 0.35 and self.scalars:
            self.assign(self.random.choice(self.scalars), self.value(indices))
        elif choice < 0.55 and self.reductions:
            self.accumulate(self.random.choice(self.reductions), self.value(indices))
        elif choice < 0.58 and self.reductions:
            reduction = self.random.choice(self.reductions)
            self.store(self.cell("c", *self.subscripts(indices)), reduction)
            self.start(reduction)
        elif choice < 0.62 and self.case.rank == 1 and self.scalars and len(indices) < 2:
            self.write_running_subscript(indices)
        else:
            self.write_store(indices)

    def write_block(self, indices: list[Index]) -> None:
        sizes = {index.size for index in indices}
        can_nest = len(sizes) == len(indices) < len(SIZES)
        has_loop = can_nest and (not indices or self.chance(0.55))
        for _ in range(self.random.choice((0, 0, 1) if has_loop else (1, 1, 2, 3))):
            self.write_statement(indices)
        for _ in range(self.random.choice((1, 1, 1, 2)) if has_loop else 0):
            self.target = self.random.choice(ARRAYS)
            self.write_loop(indices)
            if self.chance(0.25):
                self.write_statement(indices)

    def write(self) -> Case:
        if self.construct == "parallel loop":
            self.write_loop([], "parallel loop auto")
            return self.case
        for scalar in self.scalars:
            self.assign(scalar, "q")
        for reduction in self.reductions:
            self.start(reduction)
        is_kernels = self.construct == "kernels"
        clauses = ["num_gangs(1)"] if self.construct == "parallel" else []
        if not is_kernels or self.chance(0.15):
            names = [*self.scalars, *(reduction.name for reduction in self.reductions)]
            clauses.append(f"{'copy' if is_kernels else 'firstprivate'}({', '.join(names)})")
        is_async = self.case.storage is Storage.OVERLAPPING and self.chance(0.3)
        clauses += ["async(1)"] if is_async else []
        opening, closing = self.language.block(self.construct)
        self.case.add(self.language.directive(self.construct, *clauses), opening)
        self.write_block([])
        for number, reduction in enumerate([] if is_kernels else self.reductions):
            self.store(self.cell("c", *[str(number)] * self.case.rank), reduction)
        self.case.add(closing, self.language.directive("wait") if is_async else "")
        for scalar in self.scalars if is_kernels and self.chance(0.6) else []:
            self.assign(self.next_result(), scalar)
        for reduction in self.reductions if is_kernels else []:
            self.store(self.next_result(), reduction)
        return self.case


def automatic_code(random: Random, language: Language) -> Case:
    return Code(random, language).write()
