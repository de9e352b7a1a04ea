import typer

from edge.cli.run import ConfigOption


def check(config: ConfigOption = None) -> None:
    """Try the config, camera, bundle, broker, disk and clock, and say how to mend each."""
    from edge.device.checks import findings
    from edge.device.config_file import find_config

    failed = False
    for part, finding in findings(find_config(config)):
        print(f"{finding.verdict:4}  {part:6}  {finding.text}", flush=True)
        failed |= finding.verdict == "FAIL"
    raise typer.Exit(failed)
