"""`shelem export`."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from .options import RuleOptions, parse_rules


def command(
    checkpoint: Annotated[
        str,
        typer.Argument(
            metavar="CHECKPOINT", help="A .safetensors checkpoint, or neural for a shipped model."
        ),
    ],
    out: Annotated[
        Path, typer.Argument(metavar="OUT", help="OUT.onnx, or OUT.safetensors for weights alone.")
    ],
    game: Annotated[str | None, typer.Option(help="With neural: shelem or hokm.")] = None,
    rule: RuleOptions = None,
) -> None:
    """Write a model as OUT.onnx, with its sidecar OUT.json."""
    suffix = out.suffix.lower()
    if suffix not in (".onnx", ".safetensors"):
        raise ValueError(f"{out} must end in .onnx, or in .safetensors for weights alone.")
    if checkpoint.lower() != "neural":
        if game or rule:
            raise ValueError("--game and --rule go with neural; a checkpoint has its own rules.")
        if out.resolve() == Path(checkpoint).resolve():
            raise ValueError(f"{out} is the checkpoint itself. Choose another name.")
        from shelem_training.export.writer import export_checkpoint

        export_checkpoint(Path(checkpoint), out)
    elif game is None:
        raise ValueError("say which shipped model to copy: --game shelem or --game hokm.")
    else:
        from ..bots.model import shipped_model

        source = shipped_model(parse_rules(game, rule)).path
        out.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source.with_suffix(suffix), out)
        if suffix == ".onnx":
            shutil.copyfile(source.with_suffix(".json"), out.with_suffix(".json"))
    print(out)
