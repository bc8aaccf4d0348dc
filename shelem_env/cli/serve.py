"""`shelem serve`."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from .options import hosting_users_bots

USUAL_BOTS = ("neural", "neural,level=medium", "neural,level=easy", "search", "heuristic", "random")


def command(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[
        str, typer.Option(help="The address to listen on; 0.0.0.0 lets your network in.")
    ] = "127.0.0.1",
    bots: Annotated[
        list[str] | None,
        typer.Option(
            "--bot",
            metavar="[NAME=]SPEC",
            help="A bot to offer, such as mine=runs/hokm/policy.onnx; repeat it for more. "
            "By default: neural at each level, search, heuristic and random.",
        ),
    ] = None,
    matches: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where matches are saved. By default, your data folder."),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A host name under which the server may be reached."),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(help="Repeat the same deals. Whoever knows it knows the cards.")
    ] = None,
) -> None:
    """Serve the browser table, and POST /api/act for game servers."""
    from ..errors import MissingExtraError

    try:
        from ..web.server import Server, listen
    except ModuleNotFoundError as error:
        raise MissingExtraError("shelem serve", "web") from error
    from ..playing.saves import default_folder
    from ..web.lineup import Lineup
    from ..web.lobby import Lobby

    logging.basicConfig(format="%(message)s")
    with hosting_users_bots():
        lineup = Lineup(bots or USUAL_BOTS, seed)
    with listen(host, port) as listener:
        lobby = Lobby(matches or default_folder("rooms"), lineup, seed)
        print(f"Matches are saved in {lobby.folder}. Waking the bots...", file=sys.stderr)
        lineup.warm_up()
        shown = f"[{host}]" if ":" in host else host
        print(f"The table is at http://{shown}:{listener.getsockname()[1]}/", flush=True)
        Server(lobby, [host, *(allow_host or ())]).run([listener])
