from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edge.cli.run import ConfigOption
from edge.errors import EdgeError

if TYPE_CHECKING:
    from edge.device.config import Config

bundle_commands = typer.Typer(help="Look into a bundle, or install one.", no_args_is_help=True)


@bundle_commands.command()
def show(
    bundle: Annotated[Path | None, typer.Argument(help="The config's bundle if left out.")] = None,
    config: ConfigOption = None,
    json: Annotated[bool, typer.Option("--json", help="Print the whole manifest.")] = False,
) -> None:
    """Say what a bundle detects, and how it looks at video."""
    import msgspec

    from edge.bundle import Bundle

    loaded = Bundle.load(bundle or _configured(config)[0])
    manifest = loaded.manifest
    if json:
        print(msgspec.json.encode({"id": loaded.id} | msgspec.to_builtins(manifest)).decode())
        return
    analysis = manifest.vision.analysis
    print(f"bundle {loaded.id}, format {manifest.format}")
    print(f"analyses up to {analysis.width}x{analysis.height} at {analysis.rate:g} frames a second")
    width = max(len("label"), *(len(label.name) for label in manifest.labels))
    print(f"\n{'label':{width}}  scored on  examples  threshold")
    for label in manifest.labels:
        kind = f"{label.kind}s"
        print(f"{label.name:{width}}  {kind:9}  {label.examples:8}  {label.threshold:9.2f}")
    if manifest.pairs:
        print("\nstates: " + ", ".join(" / ".join(pair) for pair in manifest.pairs))
    if manifest.regions:
        # In the config's own form, so that it can be pasted there and adjusted.
        print("\nregions:")
        for name, box in manifest.regions.items():
            print(f"  {msgspec.json.encode(name).decode()}: {[round(side, 3) for side in box]}")


@bundle_commands.command()
def install(
    bundle: Annotated[Path | None, typer.Argument(help="The new bundle.")] = None,
    config: ConfigOption = None,
    rollback: Annotated[
        bool, typer.Option("--rollback", help="Go back to the bundle that was replaced.")
    ] = False,
) -> None:
    """Check a bundle and put it in place of the config's. A running daemon takes it up."""
    from edge.device import bundles

    if rollback == bool(bundle):
        raise EdgeError("name a bundle to install, or give --rollback, but not both")
    target, settings = _configured(config)
    if rollback and not bundles.previous(target).exists():
        raise EdgeError(f"{target}: `edge bundle install` has kept no earlier bundle to go back to")
    installed = bundles.install(bundle or bundles.previous(target), target, settings.site)
    undo = "; --rollback undoes this" if bundles.previous(target).exists() else ""
    print(f"{target} is now bundle {installed.id}{undo}")


def _configured(config: Path | None) -> tuple[Path, "Config"]:
    from edge.device.config_file import find_config, load_config

    path = find_config(config)
    settings = load_config(path)
    if not settings.bundle:
        raise EdgeError(f"{path}: names no bundle; add a line such as `bundle: hall.edge`")
    return settings.bundle, settings
