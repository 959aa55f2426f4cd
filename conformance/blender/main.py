"""The steps of scripts/test-blender."""

import argparse
import sys

import kernels
import pictures

STEPS = {
    "render": pictures.on_lavapipe,
    "here": pictures.on_this_machine,
    "translate": kernels.translate,
    "bench": kernels.bench,
    "radv": kernels.through_radv,
    "anv": kernels.through_anv,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="test-blender")
    parser.add_argument("steps", nargs="+", choices=STEPS)
    # Every step runs, whatever the one before found.
    outcomes = [STEPS[step]() for step in parser.parse_args().steps]
    sys.exit(0 if all(outcomes) else 1)
