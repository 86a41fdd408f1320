"""The program's entry point, which sets up the process before anything large is imported."""

import gc
import os
import sys


def main() -> None:
    # Modules and parsed records hold no garbage cycles, so collecting as often as Python does only costs time.
    gc.set_threshold(100_000)
    # typer's pydantic would otherwise search every installed package for plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # pyarrow's own allocator holds 20 MB more.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # openpyxl and pyarrow import numpy wherever it is installed, and nothing here needs it.
    sys.modules.setdefault("numpy", None)  # type: ignore[arg-type]
    from jsonl_lint.cli import application
    from jsonl_lint.cli.streams import prepare_streams

    prepare_streams()
    try:
        # On Windows typer would expand $x, %x% and * in every value, a template's too.
        application(sys.argv[1:])(prog_name="jsonl-lint", windows_expand_args=False)
    finally:
        # Spares the interpreter a last collection of everything that was imported.
        gc.freeze()


if __name__ == "__main__":
    main()
