"""Compares Brine's reading of animated files with Blender's. tools/validate assets runs it, in an empty folder."""
import json
import math
import os
import subprocess

import bpy
import mathutils
import numpy
from bpy_extras.object_utils import world_to_camera_view

numpy.bool = bool  # Blender 3.4's glTF add-on is older than Debian's numpy
TO_BRINE = numpy.array([(1, 0, 0), (0, 0, -1), (0, 1, 0)])  # for rows
SIZE = (1920, 1080)
failures = []


def check(name, measured, tolerance):
    print(f"{name},{measured:.3g},0,{tolerance},{'pass' if measured <= tolerance else 'fail'}")
    failures.extend([] if measured <= tolerance else [name])


def brine(command, script, frame, *flags):
    with open("graph.lua", "w") as graph:
        graph.write(f"local b = require 'brine' return {script}")
    subprocess.run([os.environ["BRINE_PROGRAM"], command, "graph.lua", "--frame", str(frame), *flags], check=True)


def go_to(frame):
    bpy.context.scene.frame_set(math.floor(frame), subframe=frame % 1)


def mesh_error(things, arguments, frame):
    """The furthest that a vertex of either is from all of the other's, in metres."""
    go_to(frame)
    posed = [thing.evaluated_get(bpy.context.evaluated_depsgraph_get()) for thing in things]
    theirs = numpy.array([each.matrix_world @ vertex.co for each in posed for vertex in each.data.vertices]) @ TO_BRINE
    brine("bake", f"b.mesh {{ {arguments} }}", frame, "-o", "mesh.obj")
    ours = numpy.array([line.split()[1:4] for line in open("mesh.obj") if line.startswith("v ")], float)
    distances = numpy.linalg.norm(ours[:, None] - theirs[None], axis=2)
    return max(distances.min(0).max(), distances.min(1).max())


def camera_error(path, frame):
    """In pixels, over points that fill the view."""
    go_to(frame)
    scene = bpy.context.scene
    brine("handoff", f"{{ sheet = b.grid {{}}, scene = {{ camera = {{ path = '{path}' }} }} }}",
          frame, "-o", "out", "--size", "%dx%d" % SIZE)
    ours, worst = json.load(open("out/scene.json"))["camera"], 0
    for corner in scene.camera.data.view_frame(scene=scene):
        point = scene.camera.matrix_world @ (3 * corner)
        theirs = (numpy.array(world_to_camera_view(scene, scene.camera, point)[:2]) - 0.5) * SIZE
        way = numpy.array(point) @ TO_BRINE - ours["position"]
        right = numpy.cross(ours["forward"], ours["up"])
        screen = numpy.array([way @ right, way @ ours["up"]]) / (way @ ours["forward"])
        pixel = (screen / (2 * math.tan(math.radians(ours["fov"]) / 2)) - ours["shift"]) * SIZE[0]
        worst = max(worst, numpy.linalg.norm(pixel - theirs))
    return worst


def check_fox(path):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=path)
    rig = next(thing for thing in bpy.data.objects if thing.type == "ARMATURE")
    for track in rig.animation_data.nla_tracks:
        track.mute = True
    for clip in ("Survey", "Walk", "Run"):
        rig.animation_data.action = next(action for action in bpy.data.actions if action.name.startswith(clip))
        errors = [mesh_error([bpy.data.objects["fox"]], f"path = '{path}', clip = '{clip}'", f) for f in (1, 7, 12, 16)]
        check(f"fox_{clip}_mm", 10 * max(errors), 1)  # its unit is about a centimetre


def key(owner, name, *values):
    for frame, value in zip((1, 12, 24), values):
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)


def make_scene():
    """A turning parent, a child with a shape key, and a camera that rolls and zooms."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.frame_end, (scene.render.resolution_x, scene.render.resolution_y) = 24, SIZE
    bpy.ops.mesh.primitive_cube_add()
    parent = bpy.context.object
    key(parent, "rotation_euler", (0, 0, 0), (0.3, 1, 0.2), (1, -0.5, 2))
    key(parent, "scale", (1, 1, 1), (1, 2, 0.5), (1, 1, 1.5))
    bpy.ops.mesh.primitive_monkey_add(location=(3, 0, 1))
    child = bpy.context.object
    child.parent = parent
    key(child, "location", (3, 0, 1), (2, 2, 0), (0, 3, 1))
    child.shape_key_add(name="basis")
    bulge = child.shape_key_add(name="bulge")
    for vertex in bulge.data:
        vertex.co += mathutils.Vector((0, vertex.co.x ** 2, 0))
    key(bulge, "value", 0, 1, 0.3)
    bpy.ops.object.camera_add()
    scene.camera = bpy.context.object
    key(scene.camera, "location", (0, -9, 2), (4, -7, 3), (8, -1, 1))
    key(scene.camera, "rotation_euler", (1.4, 0, 0), (1.2, 0.3, 0.5), (1.5, -0.2, 1.4))
    return [parent, child]


if os.environ.get("BRINE_TEST_DATA"):
    check_fox(os.environ["BRINE_TEST_DATA"] + "/animated/fox.glb")
meshes = make_scene()
bpy.ops.export_scene.gltf(filepath="scene.glb", export_cameras=True)
check("gltf_camera_pixels", max(camera_error("scene.glb", frame) for frame in (1, 9, 20)), 0.5)
lens = bpy.context.scene.camera.data
key(lens, "lens", 20, 35, 120)
lens.shift_x, lens.shift_y = 0.1, -0.05
bpy.ops.export_scene.fbx(filepath="scene.fbx", bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False,
                         bake_anim_simplify_factor=0)
check("fbx_zooming_camera_pixels", max(camera_error("scene.fbx", frame) for frame in (1, 9, 20)), 0.5)
for kind in ("glb", "fbx"):
    check(f"{kind}_meshes_mm", 1000 * max(mesh_error(meshes, f"path = 'scene.{kind}'", f) for f in (1, 9, 20)), 1)
if failures:
    raise SystemExit(1)
