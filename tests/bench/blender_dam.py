"""Prints the mean time of a step of Blender's liquid in the dam break, with its cache written.

Its arguments are the number of steps and a folder for the cache. The time to set up and to make
the first frame is taken off.
"""
import sys
import time

import bpy

steps, folder = sys.argv[sys.argv.index("--") + 1:]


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


def bake(frames):
    domain.cache_directory = f"{folder}/{frames}"
    domain.cache_frame_end = frames
    start = time.perf_counter()
    bpy.ops.fluid.bake_data()
    seconds = time.perf_counter() - start
    bpy.ops.fluid.free_data()
    return seconds


first = bake(1)
print("seconds", (bake(int(steps) + 1) - first) / int(steps))
