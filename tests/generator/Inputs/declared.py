"""Nests whose iterations are independent, with directives that say how to run them."""

from dataclasses import dataclass, field
from random import Random

from languages import ROW, Case, Language, Storage
from writer import Reduction, Writer

SIZES = ("n", "m", "p")
REGION = 4000  # each depth writes its own part of an array
BINS = 5
SCHEDULES = (
    ("none",), ("gang",), ("vector",), ("worker",), ("gang vector",), ("gang worker",), ("auto",),
    ("gang worker vector",), ("seq",), ("none", "none"), ("none", "plain"), ("none", "seq"),
    ("none", "auto"), ("gang", "vector"), ("gang", "worker"), ("gang", "worker vector"),
    ("gang worker", "vector"), ("gang", "plain"), ("gang", "none"), ("worker", "vector"),
    ("seq", "gang"), ("seq", "none"), ("gang vector", "seq"), ("none", "vector"),
    ("gang(dim:2)", "gang(dim:1)"), ("gang", "worker", "vector"), ("gang", "seq", "vector"),
    ("gang", "vector", "seq"), ("gang", "none", "none"), ("none", "none", "none"),
    ("none", "plain", "plain"), ("none", "none", "plain"), ("gang", "worker", "plain"),
    ("seq", "gang", "vector"), ("gang", "plain", "vector"), ("none", "auto", "auto"),
    ("gang(dim:2)", "gang(dim:1)", "vector"), ("gang(dim:3)", "gang(dim:2)", "gang(dim:1) vector"),
)  # fmt: skip


@dataclass
class Level:
    """One loop directive, and the loops that it applies to."""

    schedule: str
    loops: int = 1
    clauses: list[str] = field(default_factory=list)


@dataclass
class Place:
    """What a point in the nest can use."""

    counters: list[str]  # of the loops around, each running from 0
    values: list[str]
    reductions: list[Reduction]

    def cell(self) -> str:
        cell = "0"
        for size, counter in zip(SIZES, self.counters):
            cell = counter if cell == "0" else f"({cell}) * {size} + {counter}"
        return f"{REGION * len(self.counters)} + {cell}"


class Nest(Writer):
    def __init__(self, random: Random, language: Language) -> None:
        storages = (Storage.SEPARATE, Storage.DESCRIBED, Storage.MEMBERS)
        super().__init__(random, language, Case(random.choice(storages)))
        self.construct = random.choice(("parallel",) * 5 + ("kernels",) * 3 + ("serial",))
        schedules = [s for s in SCHEDULES if self.construct == "parallel" or "dim" not in s[0]]
        self.levels = [Level(schedule) for schedule in random.choice(schedules)]
        for _ in range(len(SIZES) - len(self.levels)):
            level = random.choice(self.levels)
            level.loops += level.schedule != "plain" and self.chance(0.45)
        self.first_single = self.last_gang_level() if self.construct == "parallel" else 0
        self.implicit = self.construct != "serial" and self.chance(0.25)
        self.histogram = ""

    def last_gang_level(self) -> int:
        """Code outside this level runs in every gang."""
        named = [i for i, level in enumerate(self.levels) if "gang" in level.schedule]
        return named[-1] if named else int(self.levels[0].schedule == "seq")

    def geometry(self) -> list[str]:
        first = self.levels[min(self.first_single, len(self.levels) - 1)].schedule
        clauses = []
        if "dim" in first:
            dimensions = int(self.levels[0].schedule[len("gang(dim:")])
            clauses.append(f"num_gangs({', '.join(('3', 'q', '2')[:dimensions])})")
        elif "gang" in first or first == "none":
            clauses += self.random.choice(([], [], ["num_gangs(3)"], ["num_gangs(q)"]))
        elif first != "auto":
            clauses.append("num_gangs(1)")
        clauses += self.random.choice(([], [], ["num_workers(2)"], ["num_workers(q + 1)"]))
        clauses += self.random.choice(([], [], ["vector_length(32)"], ["vector_length(32 * q)"]))
        return [] if self.construct == "serial" else clauses

    def clause(self, reduction: Reduction) -> str:
        return f"reduction({self.language.spell(reduction.operator)}:{reduction.name})"

    def value(self, place: Place) -> str:
        parts = [self.read("a", f"{place.cell()} + {self.random.randrange(3)}"), *place.values]
        return " + ".join([*parts, self.random.choice(place.counters)])

    def open_loop(self, place: Place, may_vary: bool) -> str:
        """Returns the number of the iteration."""
        trips = SIZES[len(place.counters)]
        if may_vary and place.counters and self.chance(0.2):
            trips = f"min({trips}, {place.counters[-1]})"
        index = self.case.declare("i", self.random.choice(self.language.index_types))
        step, low = self.random.choice(("1", "1", "1", "2", "3", "q")), self.random.randint(4, 6)
        high = f"{low} + ({trips} - 1) * {step}"
        is_up, strict = self.chance(0.7), self.chance(0.6)
        bounds = (str(low), high, step) if is_up else (high, str(low), f"-{step}")
        self.case.add(self.language.loop(index, *bounds, strict))
        return f"(({self.language.convert(index, 'int')} - {low}) / {step})"

    def loop_clauses(self, level: Level, place: Place) -> list[str]:
        words = [] if level.schedule == "none" else [level.schedule]
        if self.construct == "kernels" and level.schedule not in ("seq", "auto"):
            words += ["independent"] if self.chance(0.6) else []
        if not self.implicit:
            words += [self.clause(reduction) for reduction in place.reductions]
        if self.histogram:
            words.append(f"reduction(+:{self.language.section(self.histogram, BINS)})")
        return words + level.clauses

    def innermost(self, place: Place) -> None:
        is_guarded = self.chance(0.2)
        if is_guarded:
            self.case.add(self.language.begin_if(f"{self.masked(self.value(place), 3)} > 0"))
        self.update(place)
        for reduction in place.reductions:
            self.accumulate(reduction, self.value(place))
        if self.histogram:
            target = self.language.element(self.histogram, self.masked(self.value(place), 3))
            self.assign(target, f"{target} + 1")
        if is_guarded:
            self.case.add(self.language.end_if)

    def update(self, place: Place) -> None:
        own = self.read("b", place.cell())
        self.assign(self.cell("b", place.cell()), self.masked(f"{own} + {self.value(place)}"))
        if self.chance(0.15):
            target = self.cell("c", self.masked(self.value(place), 7))
            self.case.add(self.language.directive("atomic update"))
            self.assign(target, f"{target} + 2")

    def through_private_array(self, number: int, place: Place, array: str) -> None:
        """One loop fills the array, and the next reads it backwards."""
        size, level = SIZES[len(place.counters)], Level(self.levels[number].schedule)
        for is_filling in (True, False):
            index = self.case.declare("j", "int")
            inner = Place([*place.counters, index], place.values, [])
            histogram, self.histogram = self.histogram, ""
            if level.schedule != "plain":
                self.case.add(self.language.directive("loop", *self.loop_clauses(level, inner)))
            self.histogram = histogram
            self.case.add(self.language.loop(index, "0", f"{size} - 1", "1", True))
            own = self.language.element(array, index)
            if is_filling:
                self.assign(own, self.value(inner))
                if level.schedule in ("plain", "auto", "seq") and self.chance(0.5):
                    self.case.add(self.language.begin_if(f"{index} > 0"))
                    self.assign(own, f"{own} + {self.language.element(array, f'{index} - 1')}")
                    self.case.add(self.language.end_if)
            else:
                other = self.language.element(array, f"{size} - 1 - {index}")
                self.assign(self.cell("c", inner.cell()), other)
            self.case.add(self.language.end_loop)

    def write_level(self, number: int, place: Place, prefix: str = "loop") -> None:
        level, is_last = self.levels[number], number + 1 == len(self.levels)
        has_code = not is_last and number >= self.first_single and self.chance(0.7)
        can_own = has_code and level.schedule != "plain"
        scalar = self.case.declare("t", "int") if can_own and self.chance(0.5) else ""
        array = self.case.declare("w", "int", ROW) if can_own and self.chance(0.3) else ""
        partial = self.new_reduction() if can_own and self.chance(0.5) else None
        joining = self.random.choice(("collapse", "collapse", "force", "tile"))
        between = self.case.declare("t", "int") if level.loops > 1 and joining == "force" else ""
        private = [name for name in (scalar, array, between, partial and partial.name) if name]
        level.clauses = [f"private({', '.join(private)})"] if private else []
        if level.loops > 1 and joining == "tile" and "dim" not in level.schedule:
            level.clauses.append(f"tile({', '.join(('8', '*', '2')[: level.loops])})")
        elif level.loops > 1:
            level.clauses.append(f"collapse({'force:' if between else ''}{level.loops})")
        if level.schedule != "plain":
            self.case.add(self.language.directive(prefix, *self.loop_clauses(level, place)))
        place = Place(list(place.counters), list(place.values), list(place.reductions))
        for position in range(level.loops):
            if position == 1 and between:
                self.assign(between, self.value(place))
                place.values.append(between)
            place.counters.append(self.open_loop(place, level.loops == 1))
        if scalar:
            self.assign(
                scalar, self.masked(f"{self.value(place)} + {self.read('b', place.cell())}")
            )
            place.values.append(scalar)
        if has_code and self.chance(0.5):
            self.update(place)
            place.values.append(self.read("b", place.cell()))
        if array:
            self.through_private_array(number + 1, place, array)
        if partial:
            self.start(partial)
            place.reductions.append(partial)
        if is_last:
            self.innermost(place)
        else:
            self.write_level(number + 1, place)
        if partial:
            self.store(self.cell("c", f"{3 * REGION} + {place.cell()}"), partial)
        if has_code and self.chance(0.4):
            self.update(place)
        self.case.add(*[self.language.end_loop] * level.loops)

    def write(self) -> Case:
        reductions = [self.new_reduction() for _ in range(self.random.choice((0, 0, 1, 2)))]
        self.implicit &= self.levels[0].schedule in ("none", "gang", "gang vector")
        for reduction in reductions:
            self.start(reduction)
        if self.levels[0].schedule != "seq" and self.chance(0.1):
            self.histogram = self.case.declare("h", "int", BINS)
            for i in range(BINS):
                self.assign(self.language.element(self.histogram, str(i)), str(i))
        head, place = [self.construct, *self.geometry()], Place([], [], reductions)
        if self.levels[0].schedule != "seq" and self.chance(0.6):
            self.write_level(0, place, " ".join([self.construct, "loop", *head[1:]]))
        else:
            for reduction in [] if self.implicit or self.construct == "kernels" else reductions:
                is_copied = self.levels[0].schedule != "seq" and self.chance(0.5)
                head.append(f"copy({reduction.name})" if is_copied else self.clause(reduction))
            opening, closing = self.language.block(self.construct)
            self.case.add(self.language.directive(*head), opening)
            self.write_level(0, place)
            self.case.add(closing)
        for reduction in reductions:
            self.store(self.next_result(), reduction)
        for i in range(BINS if self.histogram else 0):
            self.assign(self.next_result(), self.language.element(self.histogram, str(i)))
        return self.case

    def new_reduction(self) -> Reduction:
        """Logical reductions always get their clause."""
        reduction = super().new_reduction()
        return self.new_reduction() if self.implicit and reduction.kind == "logical" else reduction


def declared_nest(random: Random, language: Language) -> Case:
    return Nest(random, language).write()
