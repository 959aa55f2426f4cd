"""Renders one scene with Cycles, on the CPU or on the CUDA devices alone."""

import argparse
import sys
from pathlib import Path

import bpy

from scenes import SCENES


def use_cuda() -> None:
    preferences = bpy.context.preferences.addons["cycles"].preferences
    preferences.compute_device_type = "CUDA"
    preferences.refresh_devices()
    for device in preferences.devices:
        device.use = device.type == "CUDA"
    names = [device.name for device in preferences.devices if device.use]
    if not names:
        sys.exit("Blender lists no CUDA device")
    print("Blender lists under CUDA:", ", ".join(names), flush=True)
    bpy.context.scene.cycles.device = "GPU"


def write_bytes(picture: Path) -> None:
    """Writes the picture's colours beside it, a byte each, for readers that have no PNG decoder."""
    channels = enumerate(bpy.data.images.load(str(picture.resolve())).pixels[:])
    picture.with_suffix(".rgb").write_bytes(bytes(round(255 * value) for index, value in channels if index % 4 < 3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=["cpu", "cuda"])
    parser.add_argument("scene", choices=SCENES)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--width", type=int, required=True)
    parser.add_argument("--samples", type=int, required=True)
    parser.add_argument(
        "--smooth", action="store_true", help="denoise and sample adaptively, as Blender does by default"
    )
    options = parser.parse_args()

    bpy.ops.wm.read_factory_settings()
    SCENES[options.scene]()
    render, cycles = bpy.context.scene.render, bpy.context.scene.cycles
    render.engine, render.filepath = "CYCLES", str(options.picture.resolve())
    render.resolution_x, render.resolution_y = options.width, options.width * 9 // 16
    render.image_settings.color_mode, render.image_settings.compression = "RGB", 100
    cycles.seed, cycles.samples = 1, options.samples
    # Both would hide differences: one smooths them away, and one decides by device when to stop.
    cycles.use_denoising = cycles.use_adaptive_sampling = options.smooth
    # Blender would note its times and paths in the file.
    for setting in dir(render):
        if setting.startswith("use_stamp"):
            setattr(render, setting, False)
    if options.device == "cuda":
        use_cuda()
    bpy.ops.render.render(write_still=True)
    write_bytes(options.picture)


if __name__ == "__main__":
    main()
