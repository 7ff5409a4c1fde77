"""A function's bytecode as text, in which comments, docstrings, layout and the names of variables do not count."""

import contextlib
import dis
import types
from collections.abc import Callable
from typing import Any

from ..design import import_own

_BOOKKEEPING = {"NOP", "EXTENDED_ARG", "RESUME", "MAKE_CELL", "COPY_FREE_VARS", "LOAD_CLOSURE"}


class BytecodeReader:
    """Describes the body of one function, with the functions that are nested in it.

    Args:
        describe: gives the text for a constant, or for a global or enclosed value that the code names.
        note_attribute: is told the name of each attribute that the code uses.
    """

    def __init__(
        self, function: types.FunctionType, describe: Callable[[Any], str], note_attribute: Callable[[str], None]
    ) -> None:
        self._code = function.__code__
        self._globals = function.__globals__
        self._enclosed = _enclosed_values(function)
        self._describe = describe
        self._note_attribute = note_attribute

    def text(self) -> str:
        return self._text_of(self._code, outer_variables={})

    def _text_of(self, code: types.CodeType, outer_variables: dict[str, int]) -> str:
        """Variables are numbered: the arguments in their order, and then the others as they appear."""
        variables = dict(outer_variables)
        arguments = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        words = [self._variable(name, code, variables) for name in arguments]
        constants: list[Any] = []  # that have been loaded so far
        for instruction in dis.get_instructions(code):
            if instruction.opname in _BOOKKEEPING:
                continue
            if instruction.opcode in dis.hasconst:
                constants.append(_constant_of(instruction, code))
            elif instruction.opname == "LOAD_SMALL_INT":  # from Python 3.14 on
                constants.append(instruction.arg)
            words.append(instruction.opname)
            words += self._operands(instruction, code, variables, constants)
        return " ".join(words)

    def _operands(
        self, instruction: dis.Instruction, code: types.CodeType, variables: dict[str, int], constants: list[Any]
    ) -> list[str]:
        operand = instruction.argval
        if instruction.opcode in dis.haslocal or instruction.opcode in dis.hasfree:
            names = operand if isinstance(operand, tuple) else [operand]  # from Python 3.13 on, it may be a pair
            return [self._variable(name, code, variables) for name in names]
        if instruction.opname == "LOAD_GLOBAL":
            is_builtin = operand not in self._globals
            return [operand if is_builtin else self._describe(self._globals[operand])]
        if instruction.opname == "IMPORT_NAME":
            level, members = constants[-2:]  # which an import statement loads just before
            return [operand, *self._imported("." * level + operand, members)]
        if instruction.opcode in dis.hasname:
            self._note_attribute(operand)
            return [operand]
        if instruction.opcode in dis.hasconst:
            constant = _constant_of(instruction, code)
            if isinstance(constant, types.CodeType):
                return [self._text_of(constant, variables)]
            return [self._describe(constant)]
        return [str(instruction.arg)]

    def _variable(self, name: str, code: types.CodeType, variables: dict[str, int]) -> str:
        """An enclosed variable stands for its value. Any other gets its number in `variables`."""
        if name in self._enclosed and name in code.co_freevars:
            return self._describe(self._enclosed[name])
        if name not in variables:
            variables[name] = len(variables)
        return f"v{variables[name]}"

    def _imported(self, module: str, members: tuple[str, ...] | None) -> list[str]:
        own_modules = import_own(self._globals, module, () if members is None else members)
        return [self._describe(own_module) for own_module in own_modules]


def _constant_of(instruction: dis.Instruction, code: types.CodeType) -> Any:
    """`argval` lacks it for some instructions, such as KW_NAMES in Python 3.11."""
    assert instruction.arg is not None
    return code.co_consts[instruction.arg]


def _enclosed_values(function: types.FunctionType) -> dict[str, Any]:
    if function.__closure__ is None:
        return {}
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__, strict=True):
        with contextlib.suppress(ValueError):  # the variable has no value yet
            values[name] = cell.cell_contents
    return values
