"""Compiles the kernels of Cycles without running them."""

import json
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support import LATEST, RELEASE, VKCUDA, Command, blender, environment, on, report

KERNEL_COUNT = 74
# The large ones. The others take milliseconds.
CUBE_KERNELS = [
    f"kernel_gpu_integrator_{name}"
    for name in (
        *("init_from_camera", "intersect_closest", "intersect_shadow"),
        *("shade_light", "shade_background", "shade_shadow", "shade_surface"),
    )
]
RADV_CHIPS = {"gfx803": "radv:polaris10", "gfx1201": "radv:gfx1201"}
ANV_PATIENCE_SECONDS = 600


@dataclass
class Run:
    succeeded: bool
    rows: list[dict[str, Any]]
    seconds: float
    cpu_seconds: float
    peak_mib: int

    def __str__(self) -> str:
        cost = f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s of CPU) and {self.peak_mib} MiB"
        return f"{len(self.rows)} kernels in {cost}"


def compile_kernels(driver: Command, arguments: list[str], program: Path = VKCUDA, **variables: str) -> Run:
    """Runs `vkcuda compile`, on two cores and with no cache unless VKCUDA_CACHE_DIR is given."""
    (module,) = blender(LATEST).glob("bpy/*/scripts/addons_core/cycles/lib/kernel_compute_*.ptx.zst")
    command = [*driver, program, "compile", module, "--json", "--jobs", "2", "--block", "256", *arguments]
    variables["CUDA_CACHE_DISABLE"] = "0" if "VKCUDA_CACHE_DIR" in variables else "1"
    settings = environment(MESA_SHADER_CACHE_DISABLE="true", VKCUDA_LOG="error", **variables)
    start = time.monotonic()
    with subprocess.Popen(command, env=settings, stdout=subprocess.PIPE) as process:
        rows = [json.loads(line) for line in process.stdout or []]
        _, status, usage = os.wait4(process.pid, 0)
    return Run(status == 0, rows, time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10)


def only(kernels: list[str]) -> list[str]:
    return [f"--kernel={name}" for name in kernels]


def is_whole(run: Run) -> bool:
    return run.succeeded and len(run.rows) == KERNEL_COUNT


def translate() -> bool:
    outcomes = []
    for target in RADV_CHIPS:
        with tempfile.TemporaryDirectory() as folder:
            run = compile_kernels([], ["--target", target, "-o", folder])
            validator = [*on("lvp"), "spirv-val", "--target-env", "vulkan1.2"]
            valid = sum(subprocess.call([*validator, file]) == 0 for file in Path(folder).glob("*.spv"))
        growth = max(row["ir_operations"] / row["ptx_instructions"] for row in run.rows)
        finding = f"{target}: {run}; {valid} valid; at most {growth:.2f} IR operations for a PTX instruction"
        outcomes.append(report(is_whole(run) and valid == KERNEL_COUNT and growth <= 2, finding))
    return all(outcomes)


def through_radv() -> bool:
    outcomes = []
    for profile, chip in RADV_CHIPS.items():
        run = compile_kernels(on(chip), [], VKCUDA_PROFILE=profile)
        spills = max((row["driver"]["Spilled VGPRs"] for row in run.rows), default=0)
        outcomes.append(report(is_whole(run), f"RADV, {profile}: {run}; at most {spills:.0f} VGPRs spilled"))
    return all(outcomes)


def through_anv() -> bool:
    """Smallest first, up to the first that fails."""
    driver: Command = ["prlimit", f"--cpu={ANV_PATIENCE_SECONDS}", *on("anv:bmg")]
    runs = ((name, compile_kernels(driver, only([name]), VKCUDA_PROFILE="intel-xe2")) for name in CUBE_KERNELS)
    return all(report(run.succeeded, f"ANV, {name}: {run}") for name, run in runs)


def bench() -> bool:
    """Fails only if a compilation does."""
    runs = {
        "load, and translate the smallest": compile_kernels(
            [], ["--target=gfx803", *only(["kernel_gpu_integrator_reset"])], RELEASE
        ),
        "translate all": compile_kernels([], ["--target=gfx803"], RELEASE),
    }
    for profile, chip in RADV_CHIPS.items():
        with tempfile.TemporaryDirectory() as cache:
            for turn in ("first", "second"):
                run = compile_kernels(
                    on(chip), only(CUBE_KERNELS), RELEASE, VKCUDA_PROFILE=profile, VKCUDA_CACHE_DIR=cache
                )
                runs[f"the cube's kernels through RADV for {profile}, {turn} run"] = run
    outcomes = [report(run.succeeded, f"{name}: {run}") for name, run in runs.items()]
    return all(outcomes)
