import sys
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from edge.cli.run import ConfigOption
from edge.errors import EdgeError

FOLLOW_LAST = 10


class Type(str, Enum):
    event = "event"
    state = "state"
    motion = "motion"
    health = "health"
    all = "all"


def events(
    state_dirs: Annotated[
        list[Path] | None, typer.Argument(help="State folders to read, in place of the config's.")
    ] = None,
    config: ConfigOption = None,
    since: Annotated[
        str | None, typer.Option(help="2h, 7d, today, 14:30, 2030-01-31 or 2030-01-31T14:30.")
    ] = None,
    until: Annotated[str | None, typer.Option(help="As --since. A date includes its day.")] = None,
    label: Annotated[list[str] | None, typer.Option(help="Only this label. Repeatable.")] = None,
    camera: Annotated[list[str] | None, typer.Option(help="Only this camera. Repeatable.")] = None,
    types: Annotated[
        list[Type] | None, typer.Option("--type", help="Repeatable. All but health if left out.")
    ] = None,
    last: Annotated[
        int | None, typer.Option("--last", "-n", min=0, help="Only the newest so many.")
    ] = None,
    follow: Annotated[
        bool, typer.Option("--follow", "-f", help="Go on with new messages as they come.")
    ] = False,
    csv: Annotated[bool, typer.Option("--csv", help="Write CSV.")] = False,
    json: Annotated[bool, typer.Option("--json", help="Write JSON Lines, as to a pipe.")] = False,
) -> None:
    """List what the daemon has logged."""
    from edge.device import history, listing
    from edge.device.config_file import find_config, load_config

    if csv and json:
        raise EdgeError("give --csv or --json, not both")
    wanted = [each.value for each in types or (Type.event, Type.state, Type.motion)]
    query = history.Query(
        () if Type.all in wanted else wanted,
        label or (),
        camera or (),
        history.moment(since, "--since") if since else "",
        history.moment(until, "--until", end_of_day=True) if until else "~",
    )
    if config or not state_dirs:
        state_dirs = [*(state_dirs or ()), load_config(find_config(config)).state_dir]
    folders = [history.log_folder(state_dir) for state_dir in state_dirs]
    if follow and last is None and not since:
        last = FOLLOW_LAST
    write = listing.write_text if sys.stdout.isatty() and not json else listing.write_json
    found = history.search(folders, query, last, follow=follow)
    (listing.write_csv if csv else write)(found, live=follow)
