"""Beam's options, as typed after `--`. Beam itself ignores a mistyped one; here it is an error."""

import argparse
import difflib
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from apache_beam.options.pipeline_options import PipelineOptions, _BeamArgumentParser
from apache_beam.runners import create_runner
from apache_beam.runners.portability.portable_runner import PortableRunner

from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.execution.settings import Settings

AddOptions = Callable[[argparse.ArgumentParser], None]
# Beam knows this runner by its full name only.
DASK_RUNNER = "apache_beam.runners.dask.dask_runner.DaskRunner"
EXTRAS = ("dask", "dataflow")


class _Parser(_BeamArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise CompoundryError(f"Bad Beam option: {message}.")


class StrictOptions(PipelineOptions):
    """Checks the options again once a job server has said which ones it adds."""

    def get_all_options(self, *args: Any, **options: Any) -> dict[str, Any]:
        if add_options := options.get("add_extra_args_fn"):
            _parse(self._flags, add_options)
        return super().get_all_options(*args, **options)


def _parse(
    flags: Sequence[str], add_options: AddOptions | None = None, *, strict: bool = True
) -> argparse.Namespace:
    parser = _Parser(allow_abbrev=False, add_help=False)
    for group in {str(group): group for group in PipelineOptions.__subclasses__()}.values():
        group._add_argparse_args(parser)
    if add_options:
        add_options(parser)
    known, unknown = parser.parse_known_args(list(flags))
    if unknown and strict:
        name = unknown[0].partition("=")[0]
        close = difflib.get_close_matches(name, parser._option_string_actions, n=1, cutoff=0.8)
        cure = f"Did you mean {close[0]}?" if close else "compoundry's own options go before `--`."
        raise CompoundryError(f"Beam has no option {name}. {cure}")
    return known


def read_settings(flags: Sequence[str]) -> Settings:
    name = _parse(flags, strict=False).runner or "DirectRunner"
    kind = name.rpartition(".")[2].lower().removesuffix("runner")
    if kind in ("direct", "switchingdirect", "fnapi"):
        known = _parse(flags)
        # Beam's defaults are one worker in memory, so only what was typed counts.
        typed = {flag.partition("=")[0] for flag in flags}
        if known.direct_num_workers < 0:
            raise CompoundryError("--direct_num_workers must be 0 (all cores) or more.")
        return Settings(
            cores=known.direct_num_workers if "--direct_num_workers" in typed else 0,
            processes=known.direct_running_mode == "multi_processing"
            if "--direct_running_mode" in typed
            else None,
        )
    runner = _create_runner(name, kind)  # importing a runner adds its options
    _parse(flags, strict=not isinstance(runner, PortableRunner))
    return Settings(runner=kind)


def _create_runner(name: str, kind: str) -> Any:
    try:
        if kind == "dataflow":
            import apache_beam.runners.dataflow.internal.apiclient  # noqa: F401
        return create_runner(DASK_RUNNER if kind == "dask" else name)
    except (ImportError, AttributeError) as error:
        if kind not in EXTRAS:
            raise CompoundryError(f"Cannot load the runner {name}: {error}.") from error
        raise CompoundryError(
            f"{name} needs more packages. Install compoundry with its `{kind}` extra."
        ) from error
    except ValueError as error:
        raise CompoundryError(
            f"Beam has no runner {name}. Use DirectRunner, DaskRunner, FlinkRunner, "
            "PortableRunner or DataflowRunner."
        ) from error
