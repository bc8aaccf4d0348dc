"""`shelem train`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from .options import hosting_users_bots, parse_assignments


def command(
    config: Annotated[
        str,
        typer.Argument(
            metavar="CONFIG", help="A TOML file, or a shipped name such as shelem-quick."
        ),
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The run's folder; by default runs/CONFIG.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Carry on from the last whole checkpoint.")
    ] = False,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Override a key, such as seed=1."),
    ] = None,
) -> None:
    """Train a bot by self-play, evaluate it and write DIR/policy.onnx."""
    from shelem_training.config import load_config
    from shelem_training.launch import train

    loaded = load_config(config, parse_assignments(settings))
    folder = out or Path("runs", Path(config).stem)
    try:
        with hosting_users_bots():
            summary = train(loaded, folder, resume=resume)
    except KeyboardInterrupt:
        print(f"Stopped. Add --resume to carry on the run in {folder}.", file=sys.stderr)
        raise typer.Exit(130) from None
    if summary:
        low, high = summary["ci95"]
        print(
            f"{summary['model']}: {summary['mean']:+.2f} a hand against {summary['opponent']} "
            f"(95% interval {low:+.2f} to {high:+.2f}, {summary['deals']:,} duplicate deals)"
        )
