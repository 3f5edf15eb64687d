/* Making the scene's clouds. They are blurred over the shutter in a frame that moves with what the
 * camera looks at, so that spray which a camera follows stays sharp. */
#pragma once

#include "tools/render/scene.h"

/* How far anything is drawn, in metres. */
#define RENDER_CLOUD_REACH 1e4

/* The width of the finest detail that the picture can show within `radius` of a place. It grows
 * outside the view. */
double render_footprint(const render_scene *scene, vec3 position, double radius);
/* How many nodes one cloud may have. */
size_t render_cloud_budget(const render_scene *scene);

/* splat.c: puts the small points in the element's cloud, and lists the rest in its `spheres`. */
bool render_splat_points(const render_scene *scene, render_element *element);
/* resample.c: fills the cloud of a density. */
bool render_resample_density(const render_scene *scene, render_element *element,
                             brine_context *context, brine_error *error);

/* Makes them all, and sets the scene's `clouds`. */
bool render_voxelize(render_scene *scene, const render_request *request, brine_error *error);
