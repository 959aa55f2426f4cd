"""Renders on vkcuda and on the CPU, and compares the pictures."""

import math
import re
import subprocess
import sys
from pathlib import Path

from support import HERE, LATEST, LONG_TERM, VKCUDA, WORK, Command, blender, environment, on, report

RENDERS = [(LATEST, "cube"), (LATEST, "still-life"), (LONG_TERM, "cube")]
SIZE = ["--width", "160", "--samples", "8"]
LEAST_PSNR = 35
# A path from the camera to a lit surface. Cycles launches these only to render.
PATH_KERNELS = ["init_from_camera", "intersect_closest", "shade_surface", "intersect_shadow", "shade_shadow"]


def on_lavapipe() -> bool:
    WORK.mkdir(parents=True, exist_ok=True)
    shim = WORK / "hasten_lavapipe.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-O", "-o", shim, HERE / "hasten_lavapipe.c"], check=True)
    return compare_all([*on("lvp"), "env", f"LD_PRELOAD={shim}", "GALLIVM_PERF=nopt"])


def on_this_machine() -> bool:
    return compare_all([])


def compare_all(driver: Command) -> bool:
    outcomes = [compare(driver, version, scene) for version, scene in RENDERS]
    return all(outcomes)


def compare(driver: Command, version: str, scene: str) -> bool:
    theirs, _ = render([], "cpu", version, scene)
    ours, log = render([*driver, VKCUDA, "run", "--"], "cuda", version, scene)
    # Blender can fall back to the CPU in silence.
    launched = set(re.findall(r"the program needs `(kernel_gpu\w+)`", log))
    missing = [name for name in PATH_KERNELS if f"kernel_gpu_integrator_{name}" not in launched]
    if missing:
        return report(False, f"Blender {version}, {scene}: never launched {', '.join(missing)}")
    score = psnr(theirs.with_suffix(".rgb").read_bytes(), ours.with_suffix(".rgb").read_bytes())
    finding = f"{score:.1f} dB from the CPU's render; {len(launched)} kernels launched"
    finding += f", {log.count('translated `kernel_gpu')} translated"
    return report(score >= LEAST_PSNR, f"Blender {version}, {scene}: {finding}; see {ours}")


def render(launcher: Command, device: str, version: str, scene: str) -> tuple[Path, str]:
    """Gives the picture, and what was printed."""
    picture, log = (WORK / f"{scene}-{version}-{device}.{suffix}" for suffix in ("png", "log"))
    WORK.mkdir(parents=True, exist_ok=True)
    picture.unlink(missing_ok=True)
    variables = environment(
        PYTHONPATH=blender(version),
        VKCUDA_LOG="vkcuda::kernel=debug",
        VKCUDA_CACHE_DIR=WORK / "cache",
        MESA_SHADER_CACHE_DIR=WORK / "mesa",
    )
    with log.open("w") as output:
        command = [*launcher, sys.executable, HERE / "render.py", device, scene, picture, *SIZE]
        status = subprocess.run(command, env=variables, stdout=output, stderr=output, check=False).returncode
    if status != 0:
        sys.exit(f"Blender ended with status {status}; see {log}")
    return picture, log.read_text()


def psnr(first: bytes, second: bytes) -> float:
    error = sum((a - b) ** 2 for a, b in zip(first, second, strict=True)) / len(first)
    return 10 * math.log10(255**2 / error) if error else math.inf
