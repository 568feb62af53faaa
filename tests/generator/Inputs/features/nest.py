"""The compute construct of a case: its loops, and the places in them that roles fill."""

from dataclasses import dataclass, field
from math import prod

from model import Case, Part
from syntax import indented

# The loop has no directive, or belongs to the one before.
PLAIN, JOINED = "plain", "joined"
SIZES = {
    1: ((1,), (7,), (33,), (130,), (300,), (1030,)),
    2: ((3, 5), (2, 140), (37, 4), (9, 33), (131, 2)),
    3: ((3, 4, 5), (2, 3, 70), (35, 2, 3), (5, 9, 17)),
}
SHARED_SCHEDULES = (
    ("",), ("",), ("gang",), ("gang",), ("gang vector",), ("gang worker",), ("gang worker vector",),
    ("gang(static:2)",), ("", ""), ("", PLAIN), ("", "seq"), ("", JOINED), ("gang", "vector"),
    ("gang", "vector"), ("gang", "worker"), ("gang", "worker vector"), ("gang worker", "vector"),
    ("gang", PLAIN), ("gang", ""), ("gang", "auto"), ("gang vector", "seq"),
    ("gang vector", JOINED), ("gang", "worker", "vector"), ("gang", "seq", "vector"),
    ("gang", "vector", "seq"), ("gang", JOINED, "vector"), ("gang", "vector", JOINED),
    ("", JOINED, JOINED), ("", "", ""), ("gang", PLAIN, "vector"),
)  # fmt: skip
KERNELS_SCHEDULES = ((PLAIN, ""), ("seq", "gang vector"), (PLAIN, "gang", "vector"))
ORDERED_SCHEDULES = (
    (PLAIN,), (PLAIN,), (PLAIN,), ("auto",), ("seq",), (PLAIN, PLAIN), (PLAIN, "auto"),
    ("auto", PLAIN), ("seq", PLAIN), ("auto", "auto"), (PLAIN, PLAIN, PLAIN),
)  # fmt: skip
IN_ORDER = (PLAIN, "seq", "auto")


@dataclass
class Place:
    """A list of statements: those before the next loop inwards, or those after it."""

    depth: int
    is_tail: bool
    lines: list[str] = field(default_factory=list)
    values: list[str] = field(default_factory=list)  # ints that are known from here on
    unseen: list[str] = field(default_factory=list)  # those that no result depends on yet

    def offer(self, value: str) -> None:
        self.values.append(value)
        self.unseen.append(value)


@dataclass
class Loop:
    schedule: str
    size: int
    index: str
    bound: str
    clauses: list[str] = field(default_factory=list)

    @property
    def has_directive(self) -> bool:
        return self.schedule not in (PLAIN, JOINED)


class Nest:
    """Depth 0 is inside the construct and outside its loops."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.construct = case.pick(
            "parallel", "parallel", "parallel", "kernels", "kernels", "serial"
        )
        self.is_kernels = self.construct == "kernels"
        # The loops promise nothing, so iterations may depend on each other.
        self.is_ordered = case.chance(0.1 if self.construct == "parallel" else 0.55)
        shared = SHARED_SCHEDULES + KERNELS_SCHEDULES * 2 * self.is_kernels
        schedules = case.pick(*(ORDERED_SCHEDULES if self.is_ordered else shared))
        sizes = case.pick(*SIZES[len(schedules)])
        self.loops = [Loop(s, n, i, str(n)) for s, n, i in zip(schedules, sizes, "ijk")]
        self.is_combined = self.loops[0].has_directive and case.chance(0.5)
        has_one_gang = self.is_ordered or case.chance(0.1)
        self.is_redundant = self.construct == "parallel" and not has_one_gang
        self.clauses = self.launch_clauses()
        self.heads = [Place(depth, False) for depth in range(len(self.loops) + 1)]
        self.tails = [Place(depth, True) for depth in range(len(self.loops) + 1)]
        # Statements that only the serial build needs after the construct.
        self.serial_only: list[str] = []

    def launch_clauses(self) -> list[str]:
        case, clauses = self.case, []
        if self.construct == "parallel" and not self.is_redundant:
            clauses.append("num_gangs(1)")
        elif self.construct != "serial" and case.chance(0.3):
            clauses.append(f"num_gangs({case.pick('2', '5', '3 * one', '64')})")
        if self.construct != "serial" and case.chance(0.2):
            clauses.append(f"num_workers({case.pick(1, 2, 3, 4)})")
        if self.construct != "serial" and case.chance(0.2):
            clauses.append(f"vector_length({case.pick(1, 32, 64, 96, 128)})")
        if case.runs_on_host:
            clauses.append(case.pick("if(one > 1)", "self(one > 0)"))
        elif case.chance(0.1):
            clauses.append(case.pick("if(one > 0)", "self(one > 1)"))
        return clauses

    def depths(self) -> list[int]:
        """Those at which statements may stand."""
        inner = [loop.schedule for loop in self.loops[1:]] + [""]
        depths = [depth for depth, schedule in enumerate(inner, 1) if schedule != JOINED]
        return depths if self.is_combined else [0, *depths]

    def single_depths(self) -> list[int]:
        """Those whose statements run once for each iteration, and not once in each gang."""
        return [depth for depth in self.depths() if depth or not self.is_redundant]

    def pick_place(self, least_depth: int = 1) -> Place:
        depths = [depth for depth in self.single_depths() if depth >= least_depth]
        depth = self.case.pick(*depths, depths[-1])
        return self.case.pick(self.heads, self.heads, self.tails)[depth]

    def loop_at(self, depth: int) -> Loop:
        """The loop whose directive, if it has one, governs this depth."""
        return next(loop for loop in reversed(self.loops[:depth]) if loop.schedule != JOINED)

    def has_free_lanes(self, depth: int) -> bool:
        """Whether a vector loop may stand at this depth."""
        schedules = [loop.schedule for loop in self.loops[:depth]]
        is_taken = any("vector" in schedule or schedule in ("", "auto") for schedule in schedules)
        return bool(depth) and "gang" in schedules[0] and not is_taken

    def is_one_thread_per_gang(self, depth: int) -> bool:
        return all(
            loop.schedule in ("gang", "gang(static:2)", "seq", PLAIN, JOINED)
            for loop in self.loops[:depth]
        )

    def cells(self, depth: int) -> int:
        return prod(loop.size for loop in self.loops[:depth])

    def cell(self, depth: int) -> str:
        """The number of the iteration, from 0."""
        terms = []
        for position, loop in enumerate(self.loops[:depth], 1):
            counter = f"int({loop.index})" if self.case.syntax.is_fortran else f"(int){loop.index}"
            stride = self.cells(depth) // self.cells(position)
            terms.append(f"{counter} * {stride}" if position < depth else counter)
        return " + ".join(terms) or "0"

    def value(self, place: Place) -> str:
        """An int in 0..100 that depends on the iteration and on some of what is known there."""
        known = [value for head in self.heads[: place.depth + 1] for value in head.values]
        known += place.values if place.is_tail else []
        terms = self.case.random.sample(known, min(len(known), self.case.pick(0, 1, 1, 2)))
        number = str(self.case.random.randrange(1, 50))
        return self.case.syntax.remainder(" + ".join((self.cell(place.depth), number, *terms)), 101)

    def loop_lines(self, loop: Loop, body: list[str]) -> list[str]:
        case, index, bound = self.case, loop.index, loop.bound
        if case.syntax.is_fortran:
            case.add(Part.DECLARATIONS, f"integer({case.pick(4, 4, 4, 8, 2)}) :: {index}")
            limits = case.pick(*(f"0, {bound} - 1",) * 4, f"{bound} - 1, 0, -1")
            return [f"do {index} = {limits}", *indented(body), "end do"]
        kind = case.pick("int", "int", "int", "long", "unsigned", "size_t", "short")
        header = case.pick(
            *(f"{kind} {index} = 0; {index} < {bound}; {index}++",) * 4,
            f"{kind} {index} = 0; {index} <= {bound} - 1; {index} += 1",
            f"int {index} = {bound} - 1; {index} >= 0; --{index}",
        )
        return [f"for ({header}) {{", *indented(body), "}"]

    def loop_clauses(self, position: int) -> list[str]:
        loop = self.loops[position]
        clauses = [loop.schedule, *loop.clauses]
        joined = 1
        while [other.schedule for other in self.loops[position + joined :]][:1] == [JOINED]:
            joined += 1
        if joined > 1:
            tile = f"tile({', '.join(['4'] * joined)})"
            may_tile = not loop.schedule and position + joined == len(self.loops)
            clauses.append(tile if may_tile and self.case.chance(0.2) else f"collapse({joined})")
        if self.is_kernels and loop.schedule not in IN_ORDER and self.case.chance(0.7):
            clauses.append("independent")
        return clauses

    def lines(self) -> list[str]:
        syntax, body = self.case.syntax, self.heads[-1].lines + self.tails[-1].lines
        for position, loop in reversed(list(enumerate(self.loops))):
            body = self.loop_lines(loop, body)
            if loop.has_directive:
                clauses = self.loop_clauses(position)
                if self.is_combined and not position:
                    return [
                        syntax.directive(self.construct, "loop", *clauses, *self.clauses),
                        *body,
                    ]
                body = [syntax.directive("loop", *clauses), *body]
            body = self.heads[position].lines + body + self.tails[position].lines
        return syntax.region(self.construct, self.clauses, body)
