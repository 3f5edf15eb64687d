/* Every built-in node type, by family. */
#include "brine_kernel.h"

#include "engine/graph/context.h"

/* clang-format off */
#define OCEAN(T) \
    T(ocean) T(wave_spectrum) T(buoy_spectrum) T(gerstner_wave) T(stokes_wave) T(sea_level)
#define SOURCES(T) T(vdb) T(image) T(curves) T(wave_displace)
#define GEOMETRY(T) T(points) T(mesh) T(grid) T(camera_grid) T(scatter) T(merge) T(to_mesh) \
    T(camera_mesh) T(in_camera_space) T(from_camera_space) T(rivulet_paths) \
    T(covered_mesh) T(tracked_mesh) T(soap_fill) T(packed_bubbles)
#define POINTS(T) \
    T(attribute) T(random) T(set_attribute) T(adjust_radius) T(cull) T(split) T(deform) T(advect) \
    T(project_points) T(count_neighbours) T(transfer) T(coalesce) T(attach) T(cloud)
#define FROM_GEOMETRY(T) \
    T(surface_points) T(blobbies) T(fog) T(instance) T(mesh_sdf) T(sized_points) T(point_channel) \
    T(nearest_point) T(placed_copy) T(instance_channels) T(mesh_copies) T(mesh_channel) T(mesh_solid) \
    T(trails) T(fluid_texture) T(reference_lookup) T(foam_layer) T(foam_grid) T(lace) T(lace_holes)
#define SOLVERS(T) \
    T(liquid) T(spray_state) T(mist_state) T(air_state) T(airborne) T(airborne_result) \
    T(whitewater) T(entrainment) T(flow_around) T(buoyancy) T(rigid_body) T(motion) \
    T(wave_curves) T(smoke) T(soap_foam) T(soap_scum) \
    T(near_camera) T(lively) \
    T(particle_solver) T(state) T(stored_curves) T(whitewater_result) T(flow_change) \
    T(simulation) T(liquid_result) T(stored_grid) T(stored_points) T(stored_motion) T(frame_age) \
    T(revised) T(bundle) T(stored_bodies) T(nearest_copies) T(rigid_copy) T(copy_motion) \
    T(rigid_copies)
#define SHAPES(T) T(sphere) T(box) T(plane) T(capsule) T(cylinder) T(torus) T(frustum) T(shape_drift)
#define COMBINING(T) \
    T(union) T(intersection) T(difference) T(boolean_channel) T(mask) T(blend) T(select)
#define SURFACES(T) \
    T(offset) T(shell) T(displace) T(project) T(on_surface) T(newton_step) \
    T(voxelize) T(redistance) T(smooth) \
    T(channel) T(with_channel) T(as_surface) T(as_density) T(as_scalar)
#define SPACE(T) T(transform) T(follow) T(warp) T(read_at) T(carry) T(time_shift) T(time_offset) T(hold)
#define VALUES(T) \
    T(constant) T(param) T(keys) T(position) T(time) T(width) T(noise) T(curl_noise) T(remap) T(ramp)
#define VECTORS(T) T(vector) T(component) T(length) T(normalize) T(dot) T(cross) T(gradient)
#define MATHS(T) \
    T(add) T(subtract) T(multiply) T(divide) T(modulo) T(power) T(negate) T(abs) T(min) T(max) \
    T(clamp) T(floor) T(less) T(greater) T(sqrt) T(exp) T(log) T(sin) T(cos) T(atan2)
#define SHORES(T) T(shore) T(wake_waves) T(stored_sheet) T(stored_statistic) T(widen)
#define SCENE(T) T(settings) T(camera) T(camera_point) T(sky) T(material)

#define FAMILIES(F) \
    F("Ocean", OCEAN) F("Caches, maps and ripples", SOURCES) F("Geometry", GEOMETRY) \
    F("Operations on points", POINTS) F("Fields from geometry", FROM_GEOMETRY) \
    F("Solvers", SOLVERS) F("Shapes", SHAPES) F("Combining", COMBINING) F("Surfaces", SURFACES) \
    F("Space and time", SPACE) F("Values and patterns", VALUES) F("Vectors", VECTORS) \
    F("Maths", MATHS) F("Shores and wakes", SHORES) F("Settings", SCENE)

#define DECLARE_TYPE(name) extern const brine_node_type BRINE_TYPE(name);
#define DECLARE_FAMILY(title, types) types(DECLARE_TYPE)
#define LIST_TYPE(name) &BRINE_TYPE(name),
#define LIST_FAMILY(title, types) {title, (const brine_node_type *const[]){types(LIST_TYPE) NULL}},

FAMILIES(DECLARE_FAMILY)

const brine_family brine_built_in[] = {FAMILIES(LIST_FAMILY) {0}};
/* Each type that is added, in C or in Lua, goes here too. */
const char *const brine_added_types[] = {
    "bundle", "camera_point", "cloud", "copy_motion", "damp", "foam_grid", "foam_layer", "keys", "lace",
    "lace_holes", "lively", "mesh_solid", "motion", "near_camera", "nearest_copies", "revised",
    "rigid_body", "rigid_copies", "rigid_copy", "shape_drift", "shore", "stored_bodies",
    "stored_sheet", "stored_statistic", "tracked_mesh", "wake_waves", "widen", NULL};
/* clang-format on */
