"""Builds a Blender scene from the Brine hand-off in this script's folder, for Cycles.

    blender --python import_blender.py
    blender --background --python import_blender.py --render-output //water --render-frame 1
"""
import json
import math
import pathlib
from typing import Any, Dict, List, Tuple

import bpy
import mathutils
import numpy

Facts = Dict[str, Any]
Array = Any

FORMAT_VERSION = 1
Z_UP = mathutils.Matrix.Rotation(math.pi / 2, 4, "X")
PLY_TYPES = {"float": "f4", "double": "f8", "int": "i4", "uchar": "u1"}
PLY_VECTORS = {"position": ("x", "y", "z"), "normal": ("nx", "ny", "nz"), "velocity": ("vx", "vy", "vz"),
               "color": ("red", "green", "blue")}


# ---- Geometry ----

def read_ply(path: pathlib.Path) -> Tuple[Array, List[List[int]]]:
    """Blender's own importer drops the attributes."""
    header, _, body = path.read_bytes().partition(b"end_header\n")
    lines = [line.split() for line in header.decode().splitlines()]
    counts = {words[1]: int(words[2]) for words in lines if words[0] == "element"}
    columns = [(words[2], PLY_TYPES[words[1]]) for words in lines if words[0] == "property" and len(words) == 3]
    points = numpy.frombuffer(body, columns, counts["vertex"])
    rest, faces = memoryview(body), []
    place = points.nbytes
    for _face in range(counts.get("face", 0)):
        end = place + 1 + 4 * rest[place]
        faces.append(rest[place + 1:end].cast("I").tolist())
        place = end
    return points, faces


def vectors(points: Array, name: str) -> Array:
    if PLY_VECTORS[name][0] not in points.dtype.names:
        return None
    values = numpy.stack([points[column] for column in PLY_VECTORS[name]], axis=1)
    if values.dtype == "u1":  # a colour in bytes is sRGB
        values = numpy.where(values <= 10, values / 255 / 12.92, ((values / 255 + 0.055) / 1.055) ** 2.4)
    return values.astype("f4")


def make_mesh(element: Facts, folder: pathlib.Path, delay: float) -> Any:
    """Cycles blurs to both sides of a point, so points are put where they are in mid-shutter."""
    points, faces = read_ply(folder / element["file"])
    positions, velocities = vectors(points, "position"), vectors(points, "velocity")
    mesh = bpy.data.meshes.new(element["name"])
    mesh.from_pydata((positions if velocities is None else positions + delay * velocities).tolist(), [], faces)
    for name, values in (("velocity", velocities), ("tint", vectors(points, "color"))):  # Cycles reserves "color"
        if values is not None:
            mesh.attributes.new(name, "FLOAT_VECTOR", "POINT").data.foreach_set("vector", values.ravel())
    for name in {"whitecaps", "lace", "damp", "roughness", "radius"}.intersection(points.dtype.names):
        mesh.attributes.new(name, "FLOAT", "POINT").data.foreach_set("value", points[name].astype("f4"))
    normals = vectors(points, "normal")
    if faces and normals is not None:
        mesh.polygons.foreach_set("use_smooth", [True] * len(faces))
        if hasattr(mesh, "use_auto_smooth"):
            mesh.use_auto_smooth = True
        mesh.normals_split_custom_set_from_vertices(normals.tolist())
    return mesh


def add_node(tree: Any, kind: str, **inputs: Any) -> Any:
    """An input is named, or numbered as in _0; it takes a value or another node's output."""
    node = tree.nodes.new(kind)
    for name, value in inputs.items():
        socket = node.inputs[int(name[1:]) if name[0] == "_" else name]
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, socket)
        else:
            socket.default_value = value
    return node


def show_as_spheres(thing: Any, element: Facts, material: Any) -> None:
    tree = bpy.data.node_groups.new(element["name"], "GeometryNodeTree")
    for side, sockets in (("INPUT", "inputs"), ("OUTPUT", "outputs")):
        if hasattr(tree, "interface"):
            tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
        else:
            getattr(tree, sockets).new("NodeSocketGeometry", "Geometry")
    radius = element["radius"]
    if "radius" in thing.data.attributes:
        reader = add_node(tree, "GeometryNodeInputNamedAttribute", Name="radius")
        radius = next(output for output in reader.outputs if output.enabled)
    points = add_node(tree, "GeometryNodeMeshToPoints", Mesh=add_node(tree, "NodeGroupInput").outputs[0],
                      Radius=radius)
    dressed = add_node(tree, "GeometryNodeSetMaterial", Geometry=points.outputs[0], Material=material)
    add_node(tree, "NodeGroupOutput", _0=dressed.outputs[0])
    thing.modifiers.new("spheres", "NODES").node_group = tree


# ---- Materials: a start for a lighter ----

def attribute(tree: Any, name: str, scale: float, offset: float = 0) -> Any:
    reader = add_node(tree, "ShaderNodeAttribute")
    reader.attribute_name = name
    node = add_node(tree, "ShaderNodeMath", _0=reader.outputs["Fac"], _1=scale, _2=offset)
    node.operation = "MULTIPLY_ADD"
    return node.outputs[0]


def scaled(tree: Any, color: Any, factor: Any) -> Any:
    product = add_node(tree, "ShaderNodeVectorMath", _0=color, _1=factor)
    product.operation = "MULTIPLY"
    return product.outputs[0]


def surface_shader(tree: Any, element: Facts, attributes: List[str]) -> Any:
    """Brine's roughness is a slope, which is the square of Blender's."""
    roughness = add_node(tree, "ShaderNodeMath", _0=attribute(tree, "roughness", 1, element["roughness"]))
    roughness.operation = "SQRT"
    is_air = element["kind"] in ("bubbles", "thin_wall", "soap")
    glass = add_node(tree, "ShaderNodeBsdfGlass", IOR=1 / element["ior"] if is_air else element["ior"],
                     Roughness=roughness.outputs[0])
    color = scaled(tree, element["color"], attribute(tree, "damp", -0.4, 1))
    if "tint" in attributes:
        reader = add_node(tree, "ShaderNodeAttribute")
        reader.attribute_name = "tint"
        color = scaled(tree, color, reader.outputs["Vector"])
    matt = add_node(tree, "ShaderNodeBsdfDiffuse", Color=color)
    if "damp" in attributes:
        film = add_node(tree, "ShaderNodeMath", _0=attribute(tree, "damp", 1),
                        _1=add_node(tree, "ShaderNodeFresnel", IOR=1.333).outputs[0])
        film.operation = "MULTIPLY"
        gloss = add_node(tree, "ShaderNodeBsdfAnisotropic", Color=(1, 1, 1, 1), Roughness=0.22)
        matt = add_node(tree, "ShaderNodeMixShader", _0=film.outputs[0], _1=matt.outputs[0], _2=gloss.outputs[0])
    share = (attribute(tree, "opacity", 1, element["diffuse"]) if element["kind"] == "soap"
             else attribute(tree, "lace", 1, element["diffuse"]) if "lace" in attributes
             else attribute(tree, "whitecaps", element["whitecaps"], element["diffuse"]))
    return add_node(tree, "ShaderNodeMixShader", _0=share, _1=glass.outputs[0], _2=matt.outputs[0]).outputs[0]


def water_shader(tree: Any, element: Facts) -> Any:
    """Daylight that the water scatters is given as a glow, which is far less noisy."""
    most = max(*element["absorption"], 1e-6)
    absorbs = add_node(tree, "ShaderNodeVolumeAbsorption", Density=most,
                       Color=(*(1 - part / most for part in element["absorption"]), 1))
    glow = [0.1 * back * math.exp(-4 * lost) for back, lost in zip(element["scattering"], element["absorption"])]
    glows = add_node(tree, "ShaderNodeEmission", Color=(*glow, 1))
    return add_node(tree, "ShaderNodeAddShader", _0=absorbs.outputs[0], _1=glows.outputs[0]).outputs[0]


def make_material(element: Facts, attributes: List[str]) -> Any:
    material = bpy.data.materials.new(element["name"])
    material.use_nodes = True
    tree = material.node_tree
    tree.nodes.clear()
    shaders = {}
    if element["form"] == "fog":
        shaders["Volume"] = add_node(tree, "ShaderNodeVolumePrincipled", Color=(*element["color"], 1),
                                     Density=element["density"], Anisotropy=0.75).outputs[0]
    else:
        shaders["Surface"] = surface_shader(tree, element, attributes)
    if element["form"] == "mesh" and element["kind"] == "water":
        shaders["Volume"] = water_shader(tree, element)
    add_node(tree, "ShaderNodeOutputMaterial", **shaders)
    return material


# ---- The scene ----

def add_object(scene: Any, name: str, data: Any, placement: Any = mathutils.Matrix()) -> Any:
    thing = bpy.data.objects.new(name, data)
    thing.matrix_world = Z_UP @ placement
    scene.collection.objects.link(thing)
    return thing


def add_element(scene: Any, element: Facts, folder: pathlib.Path, delay: float) -> None:
    if element["form"] == "fog":
        data = bpy.data.volumes.new(element["name"])
        data.filepath = str(folder / element["file"])
        data.grids.load()
        data.velocity_grid = "velocity"
        data.velocity_unit = "SECOND"
    else:
        data = make_mesh(element, folder, delay)
    material = make_material(element, [] if element["form"] == "fog" else data.attributes.keys())
    data.materials.append(material)
    thing = add_object(scene, element["name"], data)
    if element["form"] == "points":
        show_as_spheres(thing, element, material)
    thing.visible_shadow = element["form"] != "mesh" or element["diffuse"] > 0
    thing.is_holdout = bool(element.get("holdout"))
    thing.is_shadow_catcher = bool(element.get("shadow_catcher"))


def pose_camera(thing: Any, facts: Facts) -> None:
    forward, up = mathutils.Vector(facts["forward"]), mathutils.Vector(facts["up"])
    turn = (Z_UP.to_3x3() @ mathutils.Matrix((forward.cross(up), up, -forward)).transposed()).to_quaternion()
    turn.make_compatible(thing.rotation_quaternion)
    thing.location, thing.rotation_quaternion = Z_UP @ mathutils.Vector(facts["position"]), turn
    thing.data.angle = math.radians(facts["fov"])
    thing.data.shift_x, thing.data.shift_y = facts.get("shift", (0, 0))


def add_camera(scene: Any, facts: Facts) -> None:
    camera = bpy.data.cameras.new("camera")
    camera.sensor_fit = "HORIZONTAL"
    camera.clip_start, camera.clip_end = 1e-3 * facts["focus"], 1e6
    scene.camera = add_object(scene, "camera", camera)
    scene.camera.rotation_mode = "QUATERNION"
    motion, shutter = facts.get("motion", []), facts["shutter_close"] - facts["shutter_open"]
    pose_camera(scene.camera, facts)
    for number, moment in enumerate(motion):  # Cycles centres its shutter on the frame
        pose_camera(scene.camera, moment)
        frame = scene.frame_current + shutter * (number / (len(motion) - 1) - 0.5)
        for owner, name in ((scene.camera, "location"), (scene.camera, "rotation_quaternion"), (camera, "lens")):
            owner.keyframe_insert(name, frame=frame)
    if facts["aperture"] > 0:
        camera.dof.use_dof = True
        camera.dof.focus_distance = facts["focus"]
        camera.dof.aperture_fstop = camera.lens / 1000 / facts["aperture"]
    scene.render.resolution_x, scene.render.resolution_y = facts["size"]
    scene.render.resolution_percentage = 100
    scene.view_settings.exposure = facts["exposure"]
    scene.render.use_motion_blur = facts["shutter_close"] > facts["shutter_open"]
    scene.render.motion_blur_shutter = facts["shutter_close"] - facts["shutter_open"]


def add_sky(scene: Any, facts: Facts, folder: pathlib.Path) -> None:
    scene.world = bpy.data.worlds.new("sky")
    scene.world.use_nodes = True
    scene.render.film_transparent = not facts.get("visible", 1)
    tree = scene.world.node_tree
    tree.nodes.clear()
    if "environment" in facts:
        turned = add_node(tree, "ShaderNodeMapping", Vector=add_node(tree, "ShaderNodeTexCoord").outputs[0],
                          Rotation=(0, 0, math.radians(facts["azimuth"] - 90)))
        sky, strength = add_node(tree, "ShaderNodeTexEnvironment", Vector=turned.outputs[0]), 1.0
        sky.image = bpy.data.images.load(str(folder / facts["environment"]))
        sky.image.colorspace_settings.is_data = True  # Brine reads a PNG as linear, and ignores its alpha
        sky.image.alpha_mode = "CHANNEL_PACKED"
    else:
        sky, strength = add_node(tree, "ShaderNodeTexSky"), 0.07
        sky.sun_elevation = math.radians(facts["sun_elevation"])
        sky.sun_rotation = math.radians(facts["sun_azimuth"] + 90)
    light = add_node(tree, "ShaderNodeBackground", Color=sky.outputs[0], Strength=strength * facts["intensity"])
    add_node(tree, "ShaderNodeOutputWorld", Surface=light.outputs[0])


def load(folder: pathlib.Path) -> Any:
    """Adds a scene, and leaves those that are open alone."""
    facts = json.loads((folder / "scene.json").read_text(encoding="utf-8"))
    if facts["brine_handoff"] > FORMAT_VERSION:
        raise ValueError(f"{folder} is from a newer Brine: use the script that came with it")
    scene = bpy.data.scenes.new("Brine")
    scene.render.engine = "CYCLES"
    scene.cycles.samples = 64
    scene.cycles.use_denoising = False  # not every build has a denoiser
    rate = facts["fps"] / facts.get("time_scale", 1)  # velocities are in the world's seconds
    scene.render.fps = min(max(round(rate), 1), 30000)
    scene.render.fps_base = scene.render.fps / rate
    delay = (facts["camera"]["shutter_open"] + facts["camera"]["shutter_close"]) / 2 / rate
    for element in facts["elements"]:
        add_element(scene, element, folder, delay)
    add_camera(scene, facts["camera"])
    add_sky(scene, facts["sky"], folder)
    for window in bpy.context.window_manager.windows:
        window.scene = scene
    return scene


if __name__ == "__main__":
    load(pathlib.Path(__file__).resolve().parent)
