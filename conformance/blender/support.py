"""Where things are, and how to run them."""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
VKCUDA = ROOT / "target/debug/vkcuda"
# Times are of the build that users run.
RELEASE = ROOT / "target/release/vkcuda"
WORK = ROOT / "target/blender"

LATEST, LONG_TERM = "5.0.1", "4.5.18"

Command = list[str | Path]


def blender(version: str) -> Path:
    """The folder that holds this version of bpy."""
    folder = Path.home() / ".cache/vkcuda-blender" / version
    if not folder.exists():
        unfinished = folder.with_name(f"{version}.part")
        install = ["install", "--no-compile", "--upgrade", "--target", str(unfinished), f"bpy=={version}"]
        subprocess.run([sys.executable, "-m", "pip", *install], check=True)
        unfinished.rename(folder)
    return folder


def on(device: str) -> Command:
    """What to put before a command to run it with one of the drivers that need no GPU."""
    return [ROOT / "scripts/drivers/on", device]


def environment(**variables: str | Path) -> dict[str, str]:
    return {**os.environ, "VKCUDA_CHECK": "0", **{name: str(value) for name, value in variables.items()}}


def report(passed: bool, finding: str) -> bool:
    print("ok    " if passed else "FAILED", finding, flush=True)
    return passed
