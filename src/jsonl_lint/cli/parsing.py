"""Where the command line is read differently from typer's way."""

import os
from functools import partial
from typing import Any, get_type_hints

from typer.core import TyperCommand, TyperGroup

# The shells of Windows pass ~ and wildcards on as they are.
_SHELL_LEAVES_PATHS = os.name == "nt"

COMMANDS = ("check", "convert", "docs", "stats", "upload", "rule")
"""Each is a function in the module of its name."""


def _bare_flags(parameters: list[Any]) -> list[Any]:
    """typer's help writes <bool> after a flag, as if it took a value."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


def _convert_on_need(command: Any, ctx: Any) -> None:
    """typer loads pydantic to convert any value, which takes a third of a short run. Text and defaults need none."""
    kinds = get_type_hints(command.callback)
    for parameter in command.get_params(ctx):
        parameter.process_value = partial(_processed, parameter, kinds.get(parameter.name))


def _processed(parameter: Any, kind: object, ctx: Any, value: Any) -> Any:
    is_list = kind in (list[str], list[str] | None)
    is_ready = is_list or kind in (str, str | None, bool | None) or value is parameter.default
    if not is_ready or (parameter.required and parameter.value_is_missing(value)):
        return type(parameter).process_value(parameter, ctx, value)
    value = list(value) if is_list and value is not None else value
    if _SHELL_LEAVES_PATHS and parameter.param_type_name == "argument" and value:
        value = [match for path in value for match in _matches(path)] if is_list else os.path.expanduser(value)  # noqa: PTH111
    return parameter.callback(ctx, parameter, value) if parameter.callback else value


def _matches(path: str) -> list[str]:
    from glob import glob

    path = os.path.expanduser(path)  # noqa: PTH111
    return [path] if os.path.lexists(path) else sorted(glob(path, recursive=True)) or [path]  # noqa: PTH207


class Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _bare_flags(super().get_params(ctx))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _convert_on_need(self, ctx)
        return super().parse_args(ctx, args)


class CheckByDefault(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _bare_flags(super().get_params(ctx))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _convert_on_need(self, ctx)
        own_options = {name for parameter in self.get_params(ctx) for name in parameter.opts}
        if args and args[0] not in self.commands and args[0] not in own_options:
            args = ["check", *args]
        return super().parse_args(ctx, args)
