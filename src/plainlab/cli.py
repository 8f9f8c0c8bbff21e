"""The `plainlab` command. Each subcommand imports what it needs, so that --help is instant."""

import argparse
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from plainlab import __version__, scoring
from plainlab.errors import PlainlabError
from plainlab.runs import jobs, notebooks


def run(arguments: argparse.Namespace) -> int:
    values: dict[str, str] = {}
    options = [(name, getattr(arguments, name)) for name in ("profile", "out") if getattr(arguments, name)]
    for name, value in [*arguments.parameters, *options]:
        if values.setdefault(name, value) != value:
            raise PlainlabError(f"{name} is given twice. Give it once; commas separate the items of a list.")
    chosen = notebooks.find(arguments.notebooks)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a batch system's Ctrl-C
    if arguments.sweep:
        from plainlab.runs.sweep import sweep

        sweep(arguments.sweep, chosen, values, arguments.jobs, arguments.scheduler)
        return 0
    planned = [
        jobs.prepare(notebook, share) for notebook, share in notebooks.share_out(values, chosen).items()
    ]

    from plainlab.runs.execute import run_job
    from plainlab.runs.workers import run_all

    failed = [job.name for job in run_all(run_job, planned, arguments.jobs, arguments.scheduler)]
    if failed and len(planned) > 1:
        raise PlainlabError(f"{len(failed)} of {len(planned)} notebooks failed: {', '.join(failed)}")
    return 1 if failed else 0


def publish(arguments: argparse.Namespace) -> None:
    from plainlab.runs.publish import publish

    chosen = notebooks.find(arguments.notebooks)
    if any(notebook.parent.resolve() != Path("notebooks").resolve() for notebook in chosen):
        raise PlainlabError(
            "Publish from the folder that holds notebooks/: a clone, or one from `plainlab init`."
        )
    for notebook in chosen:
        figures = Path("figures", notebook.stem)
        publish(notebook, Path("runs", "full", notebook.stem), figures)
        print(f"Published {figures} and {notebook}")


def data(arguments: argparse.Namespace) -> None:
    from plainlab.data import catalog

    for name in arguments.names:
        catalog.paths(name)  # refuse an unknown name before any download
    for name in arguments.names:
        print(f"{name}: {len(catalog.files(name))} files checked, in {catalog.local('')}")
    if not arguments.names:
        for name, entry in catalog.datasets().items():
            here = all(catalog.local(path).is_file() for path in catalog.paths(name))
            size = f"{entry['megabytes']} MB" if "megabytes" in entry else ""
            print(f"{name:16}{size:>8}  {'here' if here else '':4}  {entry['what']}")
            print(f"{'':32}{entry['credit']}. Licence: {entry['licence']}")


def init(arguments: argparse.Namespace) -> None:
    copied = notebooks.init(arguments.folder)
    print(f"Copied {len(copied)} notebooks to {arguments.folder / 'notebooks'}; any already there were kept.")


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number, at least 1, not {text!r}")
    return int(text)


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="plainlab", description="Run, publish and score plainlab's notebooks.")
    top.add_argument("--version", action="version", version=f"plainlab {__version__}")
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser("run", help="execute notebooks headless")
    command.add_argument("notebooks", nargs="*", metavar="NN", help="numbers, names or paths; default: all")
    command.add_argument("--profile", help="sample, workshop, full or paper")
    command.add_argument(
        "-p",
        dest="parameters",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a parameter in each notebook that declares it",
    )
    command.add_argument("--out", metavar="DIR", help="where runs go; default: runs/<profile>")
    command.add_argument("--sweep", type=Path, metavar="FILE", help="run a YAML grid of parameters and seeds")
    command.add_argument("--jobs", type=count, metavar="N", help="runs at once, which share the cores")
    command.add_argument("--scheduler", metavar="URL", help="run on the Dask cluster at this address")
    command.set_defaults(command=run)

    command = commands.add_parser("publish", help="make a full run the published figures and outputs")
    command.add_argument("notebooks", nargs="*", metavar="NN", help="default: all")
    command.set_defaults(command=publish)

    command = commands.add_parser("score", help="score a system's outputs")
    scoring.add_arguments(command)
    command.set_defaults(command=scoring.command)

    command = commands.add_parser("data", help="list the data sets, or download some")
    command.add_argument("names", nargs="*", metavar="NAME")
    command.set_defaults(command=data)

    command = commands.add_parser("init", help="copy the notebooks out, to work on")
    command.add_argument("folder", type=Path, metavar="DIR")
    command.set_defaults(command=init)
    return top


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    try:
        return arguments.command(arguments) or 0
    except (PlainlabError, OSError) as error:
        print(f"plainlab: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("plainlab: interrupted. The same command resumes.", file=sys.stderr)
        return 130
