"""Prints a thread's scalars and loops as C++, each value just before its first use."""

import itertools
import math
import textwrap
from collections.abc import Sequence

from ._grid import Grid
from ._kernel import Kernel
from ._registers import RegisterPlan
from ._scalars import Loop, Scalar, Store

_TYPES = """\
typedef float f32;
typedef double f64;
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long long i64;
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;

template <class To, class From> INLINE To bitcast(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}
"""


class Printer:
    """Collects the statements of one kernel.

    A thread may take several positions along one axis of the grid. A scalar that differs between them is printed in
    a copy for each, on neighbouring lines.

    Attributes:
        inputs: the pointers that have been read, in the order of the kernel's parameters.
        stash: the stashed scalars that have been read, in the order in which the stash must hold them.
    """

    def __init__(self, grid: Grid, axes: Sequence[int], outputs: Sequence[Scalar], plan: RegisterPlan) -> None:
        """The kernel has a thread for each position along `axes` of the grid, and writes to the pointers `outputs`."""
        self.inputs: list[Scalar] = []
        self.stash: dict[Scalar, int] = {}
        self._plan = plan
        self._in_warps = grid.warp_axis is not None
        self._outputs = outputs
        self._numbers = itertools.count()
        self._names = {pointer: f"out{number}" for number, pointer in enumerate(outputs)}
        self._lines: dict[Loop | None, list[str]] = {None: []}
        self._quads: dict[Loop | None, dict[int, str]] = {}  # the parts of the stash that each loop has read
        self._threads = self._print_coordinates(grid, axes)
        self._stash_rows = math.prod(grid.shape[axis] for axis in plan.stash_axes)
        self._stash_place = "0"
        for axis in plan.stash_axes:
            self._stash_place = f"({self._stash_place}) * {grid.shape[axis]} + c{axis}"

    def kernel(self) -> Kernel:
        """If anything is stashed, the stash is the last input."""
        input_types = [pointer.ctype for pointer in self.inputs]
        lines = self._lines[None]
        if self.stash:
            lines = [*lines[:1], f"auto stash = in{len(input_types)} + ({self._stash_place});", *lines[1:]]
            input_types.append("Quad")
        output_types = tuple(pointer.ctype for pointer in self._outputs)
        kernel = Kernel("", self._threads, tuple(input_types), output_types, self._in_warps)
        parameters = ", ".join(f"{ctype} {name}" for ctype, name in kernel.parameters())
        return kernel._replace(
            source=f"{_TYPES}\n{_block(f'INLINE void run_thread(u32 thread, {parameters})', lines)}\n"
        )

    def print_store(self, store: Store, scope: Loop | None = None) -> None:
        for scalar in store:
            self._print_with_operands(scalar)
        for copy in self._copies(*store):
            pointer, offset, value, wanted = (self._name(scalar, copy) for scalar in store)
            condition = "" if store.wanted.value else f"if ({wanted}) "
            self._lines[scope].append(f"{condition}{pointer}[{offset}] = {value};")

    def print_loop(self, loop: Loop) -> None:
        before = self._lines[loop.parent]
        body = self._lines[loop] = []
        self._names[loop.step] = step = self._new_name("step")
        for pointer, size in loop.buffers:
            self._names[pointer] = self._new_name("buffer")
            before += [f"{pointer.ctype} {self._name(pointer, copy)}[{size}];" for copy in self._copies(pointer)]
        for carry in loop.carries:
            self._print_with_operands(carry.start)
            self._declare(carry.final, "{0}", [carry.start], "carry")
            self._declare(carry.now, "{0}", [carry.final])  # a copy, since every carry must change at the same time

        if loop.length is None:
            self._print_with_operands(loop.going)
            body.append(f"if (!{self._name(loop.going, 0)}) break;")
        for carry in loop.carries:
            self._print_with_operands(carry.next)
        for store in loop.stores:
            self.print_store(store, loop)
        for carry in loop.carries:
            for copy in self._copies(carry.final):
                body.append(f"{self._name(carry.final, copy)} = {self._name(carry.next, copy)};")

        if loop in self._quads:  # or else the compiler reads every weight before the loop, and spills them
            body.insert(0, "MAY_CHANGE(stash);")
        header = "while (true)" if loop.length is None else f"for (i32 {step} = 0; {step} < {loop.length}; {step}++)"
        before += ["NOT_UNROLLED", _block(header, body)]

    def _print_coordinates(self, grid: Grid, axes: Sequence[int]) -> int:
        """Neighbouring threads differ along the last axis. Returns the number of threads."""
        threads = 1
        definitions = []
        for axis in reversed(axes):
            coordinate = grid.positions[axis]
            self._names[coordinate] = f"c{axis}"
            copies = self._copies(coordinate)
            length = grid.extents[axis] // len(copies)
            for copy in copies:
                name = self._name(coordinate, copy)
                definitions.append(f"i32 {name} = thread / {threads} % {length} + {copy * length};")
            threads *= length
        self._lines[None].append("\n".join(definitions))
        return threads

    def _print_with_operands(self, root: Scalar) -> None:
        """Depth first, with a stack of its own, since a long sum is deeper than Python's."""
        waiting = [root]
        while waiting:
            scalar = waiting[-1]
            if scalar in self._names:
                waiting.pop()
            elif scalar.made_by is not None:
                self.print_loop(scalar.made_by)
            elif not scalar.formula:
                self._names[scalar] = f"in{len(self.inputs)}"
                self.inputs.append(scalar)
            elif scalar.value is not None:
                self._names[scalar] = scalar.formula
            elif missing := [each for each in scalar.operands if not self._is_ready(each, scalar)]:
                waiting += reversed(missing)
            else:
                self._declare(scalar, scalar.formula, scalar.operands)

    def _is_ready(self, operand: Scalar, user: Scalar) -> bool:
        return operand in self._names or self._comes_from_stash(operand, user)

    def _comes_from_stash(self, operand: Scalar, user: Scalar) -> bool:
        return user.scope is not None and bool(user.formula) and operand in self._plan.stashed

    def _declare(self, scalar: Scalar, formula: str, operands: Sequence[Scalar], kind: str = "v") -> None:
        from_stash = {
            each: self._read_stash(each, scalar.scope) for each in operands if self._comes_from_stash(each, scalar)
        }
        self._names[scalar] = self._new_name(kind)
        for copy in self._copies(scalar):
            source = copy if scalar.of_copy is None else scalar.of_copy
            texts = [from_stash.get(operand) or self._name(operand, source) for operand in operands]
            self._lines[scalar.scope].append(f"{scalar.ctype} {self._name(scalar, copy)} = {formula.format(*texts)};")

    def _read_stash(self, scalar: Scalar, scope: Loop | None) -> str:
        """Four weights come in one read."""
        slot = self.stash.setdefault(scalar, len(self.stash))
        quad, part = divmod(slot, 4)
        quads = self._quads.setdefault(scope, {})
        if quad not in quads:
            quads[quad] = self._new_name("quad")
            self._lines[scope].append(f"Quad {quads[quad]} = READ_ONLY(stash, {quad * self._stash_rows}ll);")
        return f"{quads[quad]}.{'xyzw'[part]}"

    def _copies(self, *scalars: Scalar) -> range:
        differs = any(self._plan.copied_axis in scalar.axes for scalar in scalars)
        return range(self._plan.copies if differs else 1)

    def _name(self, scalar: Scalar, copy: int) -> str:
        name = self._names[scalar]
        return f"{name}_{copy}" if self._plan.copied_axis in scalar.axes else name

    def _new_name(self, kind: str) -> str:
        return f"{kind}{next(self._numbers)}"


def _block(header: str, lines: Sequence[str]) -> str:
    body = textwrap.indent("\n".join(lines), "  ")
    return f"{header} {{\n{body}\n}}"
