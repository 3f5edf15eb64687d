"""Renders the depth of the scene that import_blender.py made, at the middles of its pixels."""
import os

import bpy

scene = bpy.data.scenes["Brine"]
scene.cycles.samples = 1
scene.cycles.filter_width = 0.01
scene.view_layers[0].use_pass_z = True
scene.use_nodes = True
nodes = scene.node_tree.nodes
layers = nodes.new("CompositorNodeRLayers")
layers.scene = scene
scene.node_tree.links.new(layers.outputs["Depth"], nodes["Composite"].inputs[0])
scene.render.image_settings.file_format = "OPEN_EXR"
scene.render.filepath = os.path.abspath("depth0001.exr")
bpy.ops.render.render(write_still=True, scene=scene.name)
