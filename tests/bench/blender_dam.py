"""Prints the time that Blender's liquid takes to bake the dam break, and then where its front is.

The front is given for each frame until it meets the far wall. The arguments are the number of frames
and a folder for the cache.
"""
import os
import sys
import time

import bpy

frames, folder = sys.argv[sys.argv.index("--") + 1:]


def add_box(centre: tuple[float, ...], size: tuple[float, ...], kind: str) -> bpy.types.FluidModifier:
    bpy.ops.mesh.primitive_cube_add(size=1, location=centre, scale=size)
    bpy.context.object.modifiers.new("fluid", "FLUID").fluid_type = kind
    return bpy.context.object.modifiers["fluid"]


def front_on(frame: int) -> float:
    """How far along x the water has run, 10 cm above the floor at y = 0.6 m."""
    bpy.context.scene.frame_set(frame)
    tank = bpy.context.object.evaluated_get(bpy.context.evaluated_depsgraph_get())
    places = (particle.location for particle in tank.particle_systems[0].particles)
    return max(x for x, y, z in places if abs(y - 0.6) < 0.02 and abs(z - 0.1) < 0.01)


column = add_box((0.4, 0.6, 1), (0.8, 1.2, 2), "FLOW").flow_settings
column.flow_type = "LIQUID"
column.flow_behavior = "GEOMETRY"
domain = add_box((1, 1, 1), (2, 2, 2), "DOMAIN").domain_settings
domain.domain_type = "LIQUID"
domain.resolution_max = 128
domain.use_mesh = False
domain.cache_type = "MODULAR"
domain.cache_resumable = True
domain.openvdb_cache_compress_type = "NONE"
domain.cache_directory = folder
domain.cache_frame_end = int(frames)

start = time.perf_counter()
bpy.ops.fluid.bake_data()
seconds = time.perf_counter() - start
fronts = [front_on(1)]
while fronts[-1] < 1.9 and len(fronts) < int(frames):
    fronts.append(front_on(len(fronts) + 1))
print("seconds", seconds, *fronts, flush=True)
os._exit(0)  # Mantaflow may abort while it cleans up
