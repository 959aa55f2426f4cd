"""The scenes that Blender renders. Each starts from the factory settings, and needs no file."""

import math
from collections.abc import Callable
from typing import Any

import bpy

Color = tuple[float, float, float]


def cube() -> None:
    """The default cube, as it is."""


def still_life() -> None:
    """Glass and metal on a textured floor, under an area light and an environment map."""
    for name in ("Cube", "Light"):
        bpy.data.objects.remove(bpy.data.objects[name])
    camera = bpy.context.scene.camera
    camera.location, camera.rotation_euler = (0, -7.5, 2.9), (math.radians(74), 0, 0)

    bpy.ops.mesh.primitive_plane_add(size=12)
    tree, shader = new_material({"Roughness": 0.6})
    tiles = tree.nodes.new("ShaderNodeTexImage")
    tiles.image = paint("tiles", 256, 256, tile_color, high_range=False)
    tree.links.new(tiles.outputs["Color"], shader.inputs["Base Color"])

    bpy.ops.mesh.primitive_uv_sphere_add(location=(-1.2, -0.6, 1))
    bpy.ops.object.shade_smooth()
    new_material({"Transmission Weight": 1.0, "Roughness": 0.0, "Base Color": (0.9, 1, 0.95, 1)})

    bpy.ops.mesh.primitive_torus_add(
        location=(1.2, 0.4, 1.1), rotation=(math.radians(75), 0, -0.5), major_radius=0.8, minor_radius=0.33
    )
    bpy.ops.object.shade_smooth()
    new_material({"Metallic": 1.0, "Roughness": 0.2, "Base Color": (1, 0.7, 0.3, 1)})

    bpy.ops.object.light_add(type="AREA", location=(-3, -2, 5), rotation=(0.35, -0.5, 0))
    bpy.context.object.data.energy, bpy.context.object.data.size = 400, 2

    # By default Cycles would evaluate the environment at half a million points first.
    bpy.context.scene.world.cycles.sampling_method = "MANUAL"
    bpy.context.scene.world.cycles.sample_map_resolution = 128
    world = bpy.context.scene.world.node_tree
    sky = world.nodes.new("ShaderNodeTexEnvironment")
    sky.image = paint("sky", 128, 64, sky_color, high_range=True)
    world.links.new(sky.outputs["Color"], world.nodes["Background"].inputs["Color"])


SCENES = {"cube": cube, "still-life": still_life}


def new_material(inputs: dict[str, object]) -> tuple[Any, Any]:
    """Gives the active object a material. Returns its nodes, and the shader among them."""
    material = bpy.data.materials["Material"].copy()
    bpy.context.object.data.materials.append(material)
    shader = material.node_tree.nodes["Principled BSDF"]
    for name, value in inputs.items():
        shader.inputs[name].default_value = value
    return material.node_tree, shader


def paint(name: str, width: int, height: int, color: Callable[[float, float], Color], *, high_range: bool) -> Any:
    image = bpy.data.images.new(name, width, height, float_buffer=high_range)
    centres = (((x + 0.5) / width, (y + 0.5) / height) for y in range(height) for x in range(width))
    image.pixels = [channel for u, v in centres for channel in (*color(u, v), 1.0)]
    return image


def tile_color(u: float, v: float) -> Color:
    is_pale = (int(u * 16) + int(v * 16)) % 2 == 0
    return (0.85, 0.83, 0.78) if is_pale else (0.15 + 0.7 * u, 0.25, 0.85 - 0.7 * u)


def sky_color(u: float, v: float) -> Color:
    height = max(2 * v - 1, 0) ** 0.5
    sun = 12 * math.exp(-((u - 0.7) ** 2 + (v - 0.68) ** 2) / 0.001)
    return (0.6 - 0.5 * height + sun, 0.5 - 0.3 * height + 0.8 * sun, 0.45 + 0.1 * height + 0.5 * sun)
