"""Prints the time that Blender's liquid takes to bake the dam break.

Its arguments are the number of frames and a folder for the cache.
"""
import os
import sys
import time

import bpy

frames, folder = sys.argv[sys.argv.index("--") + 1:]


def add_box(centre, size, kind):
    bpy.ops.mesh.primitive_cube_add(size=1, location=centre, scale=size)
    bpy.context.object.modifiers.new("fluid", "FLUID").fluid_type = kind
    return bpy.context.object.modifiers["fluid"]


column = add_box((0.4, 0.6, 1), (0.8, 1.2, 2), "FLOW").flow_settings
column.flow_type = "LIQUID"
column.flow_behavior = "GEOMETRY"
domain = add_box((1, 1, 1), (2, 2, 2), "DOMAIN").domain_settings
domain.domain_type = "LIQUID"
domain.resolution_max = 128
domain.timesteps_max = domain.timesteps_min = 1
domain.use_mesh = False
domain.cache_type = "MODULAR"
domain.cache_resumable = True
domain.openvdb_cache_compress_type = "NONE"
domain.cache_directory = folder
domain.cache_frame_end = int(frames)

start = time.perf_counter()
bpy.ops.fluid.bake_data()
print("seconds", time.perf_counter() - start, flush=True)
os._exit(0)  # Mantaflow may abort while it cleans up
