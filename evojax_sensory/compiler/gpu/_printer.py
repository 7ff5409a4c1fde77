"""Prints a thread's scalars and loops as C++, each value just before its first use."""

import itertools
import math
import textwrap
from collections.abc import Sequence

from .._launcher import Kernel
from ._grid import Grid
from ._registers import RegisterPlan
from ._scalars import Loop, Scalar, Store
from ._types import QUAD_SIZE, CType

_QUAD_FIELDS = ("x", "y", "z", "w")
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
        stash: the stashed scalars that have been read, each with its place in the stash, and in that order.
    """

    def __init__(self, grid: Grid, axes: Sequence[int], outputs: Sequence[Scalar], plan: RegisterPlan) -> None:
        """The kernel has a thread for each position along `axes` of the grid, and writes to the pointers `outputs`."""
        self.inputs: list[Scalar] = []
        self.stash: dict[Scalar, int] = {}
        self._grid = grid
        self._axes = axes
        self._outputs = outputs
        self._plan = plan

        self._name_numbers = itertools.count()
        self._names = {pointer: f"out{number}" for number, pointer in enumerate(outputs)}
        for axis in axes:
            self._names[grid.positions[axis]] = f"c{axis}"
        self._lines: dict[Loop | None, list[str]] = {None: []}  # by loop, with None for those outside every loop
        self._quad_names: dict[Loop | None, dict[int, str]] = {}  # of the parts of the stash that each loop has read

    # The whole kernel

    def kernel(self) -> Kernel:
        """The kernel that has been printed. If anything is stashed, the stash is its last input."""
        input_types = [pointer.ctype for pointer in self.inputs]
        lines = [self._coordinate_definitions()]
        if self.stash:
            lines.append(self._stash_definition())
            input_types.append(CType.QUAD)
        lines += self._lines[None]

        kernel = Kernel(
            source="",
            threads=math.prod(self._threads_along(axis) for axis in self._axes),
            input_types=tuple(input_types),
            output_types=tuple(pointer.ctype for pointer in self._outputs),
            in_warps=self._grid.warp_axis is not None,
        )
        function = _block(f"INLINE void run_thread(u32 thread, {kernel.declarations()})", lines)
        return kernel._replace(source=f"{_TYPES}\n{function}\n")

    def _threads_along(self, axis: int) -> int:
        copies = self._copies(self._grid.positions[axis])
        return self._grid.extents[axis] // len(copies)

    def _coordinate_definitions(self) -> str:
        """A thread works its positions out from its number. Neighbouring threads differ along the last axis."""
        definitions = []
        stride = 1
        for axis in reversed(self._axes):
            position = self._grid.positions[axis]
            threads = self._threads_along(axis)
            for copy in self._copies(position):
                name = self._name(position, copy)
                definitions.append(f"i32 {name} = thread / {stride} % {threads} + {copy * threads};")
            stride *= threads
        return "\n".join(definitions)

    def _stash_definition(self) -> str:
        """`stash` points at the thread's first quad."""
        place = "0"
        for axis in self._plan.stash_axes:
            place = f"({place}) * {self._grid.shape[axis]} + c{axis}"
        return f"auto stash = in{len(self.inputs)} + ({place});"

    # Statements

    def print_store(self, store: Store, scope: Loop | None = None) -> None:
        """Print a store, and all that it needs, at the end of the loop `scope` or of the kernel."""
        for scalar in store:
            self._print_with_operands(scalar)
        for copy in self._copies(*store):
            pointer, offset, value, condition = (self._name(scalar, copy) for scalar in store)
            statement = f"{pointer}[{offset}] = {value};"
            if store.condition.value is not True:
                statement = f"if ({condition}) {statement}"
            self._lines[scope].append(statement)

    def print_loop(self, loop: Loop) -> None:
        """Print a loop after all that it needs from outside it."""
        step = self._new_name("step")
        self._names[loop.step] = step
        self._lines[loop] = []
        self._declare_buffers(loop)
        self._declare_carries(loop)
        self._print_step(loop)

        body = self._lines[loop]
        if loop in self._quad_names:  # or else the compiler reads every weight before the loop, and spills them
            body = ["MAY_CHANGE(stash);", *body]
        header = "while (true)" if loop.length is None else f"for (i32 {step} = 0; {step} < {loop.length}; {step}++)"
        self._lines[loop.parent] += ["NOT_UNROLLED", _block(header, body)]

    def _declare_buffers(self, loop: Loop) -> None:
        for pointer, size in loop.buffers:
            self._names[pointer] = self._new_name("buffer")
            for copy in self._copies(pointer):
                self._lines[loop.parent].append(f"{pointer.ctype} {self._name(pointer, copy)}[{size}];")

    def _declare_carries(self, loop: Loop) -> None:
        """A carry lives in the variable that ends up as its final value.

        Each step works on a copy of that, since every carry must change at the same time.
        """
        for carry in loop.carries:
            self._print_with_operands(carry.initial)
            self._declare(carry.final, "{0}", [carry.initial], prefix="carry")
            self._declare(carry.current, "{0}", [carry.final])

    def _print_step(self, loop: Loop) -> None:
        body = self._lines[loop]
        if loop.length is None:
            self._print_with_operands(loop.condition)
            body.append(f"if (!{self._name(loop.condition, copy=0)}) break;")
        for carry in loop.carries:
            self._print_with_operands(carry.next)
        for store in loop.stores:
            self.print_store(store, loop)
        for carry in loop.carries:
            for copy in self._copies(carry.final):
                body.append(f"{self._name(carry.final, copy)} = {self._name(carry.next, copy)};")

    # Scalars

    def _print_with_operands(self, root: Scalar) -> None:
        """Give a scalar a name, after all that it is computed from.

        This goes depth first with a stack of its own, since a long sum is deeper than Python's.
        """
        waiting = [root]
        while waiting:
            scalar = waiting[-1]
            if scalar in self._names:
                waiting.pop()
            elif scalar.made_by is not None:  # a result of an inner loop
                self.print_loop(scalar.made_by)
            elif not scalar.formula:  # a pointer to an input
                self._names[scalar] = f"in{len(self.inputs)}"
                self.inputs.append(scalar)
            elif scalar.value is not None:  # a literal, which is its own name
                self._names[scalar] = scalar.formula
            else:
                missing = [operand for operand in scalar.operands if not self._is_ready(operand, user=scalar)]
                if missing:
                    waiting += reversed(missing)
                else:
                    self._declare(scalar, scalar.formula, scalar.operands)

    def _is_ready(self, operand: Scalar, user: Scalar) -> bool:
        return operand in self._names or self._comes_from_stash(operand, user)

    def _comes_from_stash(self, operand: Scalar, user: Scalar) -> bool:
        """Only formulas within a loop read the stash."""
        return user.scope is not None and user.formula != "" and operand in self._plan.stashed

    def _declare(self, scalar: Scalar, formula: str, operands: Sequence[Scalar], prefix: str = "v") -> None:
        """Print a new variable for each copy of a scalar. Its operands must be ready."""
        from_stash = {}
        for operand in operands:
            if self._comes_from_stash(operand, user=scalar):
                from_stash[operand] = self._read_stash(operand, scalar.scope)

        self._names[scalar] = self._new_name(prefix)
        for copy in self._copies(scalar):
            operand_copy = copy if scalar.of_copy is None else scalar.of_copy
            operand_names = [
                from_stash[operand] if operand in from_stash else self._name(operand, operand_copy)
                for operand in operands
            ]
            expression = formula.format(*operand_names)
            self._lines[scalar.scope].append(f"{scalar.ctype} {self._name(scalar, copy)} = {expression};")

    def _read_stash(self, weight: Scalar, scope: Loop | None) -> str:
        """The name of a stashed weight within a loop. Four come in one read, which is printed for the first of them."""
        if weight not in self.stash:
            self.stash[weight] = len(self.stash)
        quad, field = divmod(self.stash[weight], QUAD_SIZE)

        quad_names = self._quad_names.setdefault(scope, {})
        if quad not in quad_names:
            quad_names[quad] = self._new_name("quad")
            stride = math.prod(self._grid.shape[axis] for axis in self._plan.stash_axes)
            self._lines[scope].append(f"Quad {quad_names[quad]} = READ_ONLY(stash, {quad * stride}ll);")
        return f"{quad_names[quad]}.{_QUAD_FIELDS[field]}"

    # Names

    def _copies(self, *scalars: Scalar) -> range:
        """The numbers of the copies in which a statement about these scalars is printed."""
        differs = any(self._plan.copied_axis in scalar.axes for scalar in scalars)
        return range(self._plan.copies if differs else 1)

    def _name(self, scalar: Scalar, copy: int) -> str:
        name = self._names[scalar]
        return f"{name}_{copy}" if self._plan.copied_axis in scalar.axes else name

    def _new_name(self, prefix: str) -> str:
        return f"{prefix}{next(self._name_numbers)}"


def _block(header: str, lines: Sequence[str]) -> str:
    body = textwrap.indent("\n".join(lines), "  ")
    return f"{header} {{\n{body}\n}}"
