"""Prints the best of five times that Blender's Ocean modifier takes to move to a new time.

Its arguments are the modifier's resolution, whose square is the side of its FFT, and the number of
points along the side of the grid that it displaces.
"""
import sys
import time

import bpy

resolution, points = map(int, sys.argv[sys.argv.index("--") + 1:])
bpy.ops.mesh.primitive_grid_add(x_subdivisions=points - 1, y_subdivisions=points - 1, size=50)
ocean = bpy.context.object.modifiers.new("ocean", "OCEAN")
ocean.geometry_mode = "DISPLACE"
ocean.resolution = ocean.viewport_resolution = resolution
ocean.choppiness = 1
bpy.context.view_layer.update()

seconds = []
for frame in range(5):
    start = time.perf_counter()
    ocean.time = 2 + frame / 24
    bpy.context.view_layer.update()
    seconds.append(time.perf_counter() - start)
print("seconds", min(seconds))
