/* What a file of voxels, points or a mesh holds. */
#include "engine/host/facts.h"

#include "engine/bridge/vdb.h"
#include "engine/geometry/names.h"
#include "engine/grid/volume.h"
#include "engine/io/asset/import.h"
#include "engine/io/csv.h"
#include "engine/io/file.h"
#include "engine/io/geometry_file.h"
#include "engine/spatial/neighbours.h"

/* Everything is read before anything is told, so that a failure tells nothing. */
typedef struct grid_facts {
    const brine_grid_header *header;
    brine_vdb_grid grid; /* its leaves are gone, but for their background */
    brine_interval values;
    double slope; /* the median length of the gradient where it crosses 0; NaN if it never does */
    double leak;  /* how far beyond its active voxels' box it is still inside */
    brine_error problem;
    bool has_voxels;        /* that could be read */
    brine_geometry *points; /* of a points grid */
} grid_facts;

static double slope_at_surface(const brine_volume *volume, const brine_affine *to_world) {
    static const int steps[] = {BRINE_BRICK_STEP_X, BRINE_BRICK_STEP_Y, 1};
    brine_affine to_voxels;
    brine_affine_invert(to_world, &to_voxels);
    enum {
        BINS_PER_OCTAVE = 32,
        BINS = 40 * BINS_PER_OCTAVE
    };
    size_t histogram[BINS] = {0}, count = 0;
    for (size_t i = 0; i < volume->brick_count * BRINE_LEAF_VOXELS; i++) {
        brine_coordinate at = brine_coordinate_in_cube((int32_t)(i % BRINE_LEAF_VOXELS), 8, 0);
        const float *here = volume->bricks + i / BRINE_LEAF_VOXELS * BRINE_BRICK_FLOATS +
                            (at.x * steps[0] + at.y * steps[1] + at.z);
        double gradient[3] = {0};
        bool crosses = false;
        for (int axis = 0; axis < 3; axis++) {
            crosses |= (*here < 0) != (here[steps[axis]] < 0);
            for (int c = 0; c < 3; c++)
                gradient[c] += (here[steps[axis]] - *here) * to_voxels.rows[axis][c];
        }
        if (crosses)
            histogram[lround(brine_clamp(
                BINS / 2.0 + BINS_PER_OCTAVE * log2(brine_length(gradient)), 0, BINS - 1))]++;
        count += crosses;
    }
    size_t median = 0;
    for (size_t below = histogram[0]; 2 * below < count; below += histogram[median])
        median++;
    return count ? exp2(((double)median - BINS / 2.0) / BINS_PER_OCTAVE) : NAN;
}

/* A flood fill of an open surface can mark huge tiles as inside. In voxels. */
static double leak_of(const brine_vdb_grid *grid) {
    const brine_coordinate low = grid->active.low, high = grid->active.high;
    double leak = 0;
    for (size_t i = 0; i < grid->leaves.tile_count; i++) {
        const brine_tile_fill *tile = &grid->leaves.tiles[i];
        brine_coordinate first = brine_coordinate_scale(tile->first, 8);
        double size = 8.0 * tile->size;
        double beyond[] = {(double)low.x - first.x, (double)low.y - first.y,
                           (double)low.z - first.z, first.x + size - high.x,
                           first.y + size - high.y, first.z + size - high.z};
        for (size_t side = 0; side < 6 && tile->value[0] < 0; side++)
            leak = brine_max(leak, beyond[side]);
    }
    return leak;
}

static void study_voxels(brine_context *context, brine_vdb_file *file, size_t index,
                         grid_facts *facts) {
    const brine_vdb_grid *grid = brine_vdb_read(file, index, false, &facts->problem);
    if (!grid)
        return;
    facts->has_voxels = true;
    facts->grid = *grid;
    facts->leak = leak_of(grid);
    for (int c = 0; c < facts->header->components; c++) {
        brine_volume volume;
        if (brine_volume_build(&volume, context, &grid->leaves, c, 1, &facts->problem)) {
            facts->values =
                brine_hull(facts->values, (brine_interval){volume.bound.low, volume.bound.high});
            if (facts->header->grid_class == BRINE_GRID_LEVEL_SET)
                facts->slope = slope_at_surface(&volume, &grid->to_world);
        }
        brine_volume_release(&volume);
    }
}

/* What stops one grid from being read becomes its warning, and hides no other grid. */
static grid_facts study(brine_context *context, brine_vdb_file *file, const char *path,
                        size_t index) {
    grid_facts facts = {brine_vdb_header(file, index), .values = {INFINITY, -INFINITY}, NAN};
    char number[24];
    snprintf(number, sizeof number, "%zu", index + 1);
    if (strcmp(facts.header->type, "points") == 0)
        facts.points = brine_points_read(&(brine_points_file){path, number}, &facts.problem);
    else
        study_voxels(context, file, index, &facts);
    return facts;
}

static void report_warnings(const fact_sink *report, const grid_facts *facts) {
    bool claims = facts->header->grid_class == BRINE_GRID_LEVEL_SET && facts->grid.active_voxels;
    double background = facts->grid.leaves.background[0];
    brine_error warnings[5] = {facts->problem};
    if (claims && !(background > 0))
        brine_fail(&warnings[1],
                   "not a true level set: its background is %g, so empty space is not outside (set "
                   "'background')",
                   background);
    if (claims && (facts->slope < 0.5 || facts->slope > 2))
        brine_fail(&warnings[2],
                   "not a true level set: its gradient at the surface is %.2g long, not 1, so its "
                   "values are not distances (try value_scale = %.2g)",
                   facts->slope, 1 / facts->slope);
    if (claims && facts->values.low >= 0)
        brine_fail(&warnings[3], "not a true level set: it is never negative, so it has no inside");
    if (claims && facts->leak > 16)
        brine_fail(&warnings[4],
                   "its surface is open, and its inside reaches %.0f voxels beyond its bounds "
                   "(crop = true removes that)",
                   facts->leak);
    tell(report, (brine_fact){BRINE_FACT_LIST, "warnings"});
    for (size_t i = 0; i < BRINE_COUNT_OF(warnings); i++)
        tell_text(report, NULL, *warnings[i].message ? warnings[i].message : NULL);
    tell(report, (brine_fact){BRINE_FACT_LIST_END});
}

static void report_box(const fact_sink *report, const brine_box *box) {
    const double *low = box->low, *high = box->high;
    tell_numbers(report, "bounds",
                 (const double[]){low[0], low[1], low[2], high[0], high[1], high[2]}, 6);
}

void brine_tell_geometry(const fact_sink *report, const brine_geometry *geometry) {
    brine_box box = brine_geometry_bounds(geometry);
    double spacing = geometry->elements.count ? 0 : brine_points_spacing(geometry);
    tell_number(report, "points", (double)geometry->point_count);
    if (geometry->elements.count)
        tell_number(report, "faces", (double)geometry->elements.count);
    if (!brine_box_is_empty(&box))
        report_box(report, &box);
    if (spacing > 0)
        tell_number(report, "spacing", spacing);
    tell(report, (brine_fact){BRINE_FACT_LIST, "attributes"});
    for (size_t i = 0; i < geometry->attribute_count; i++) {
        const brine_attribute *attribute = &geometry->attributes[i];
        char name[200];
        bool needs_kind =
            attribute->components != brine_parse_name(brine_text_of(attribute->name)).components;
        snprintf(name, sizeof name, "%s%s", attribute->name,
                 !needs_kind                  ? ""
                 : attribute->components == 3 ? ":vec3"
                                              : ":float");
        tell_text(report, NULL, name);
    }
    tell(report, (brine_fact){BRINE_FACT_LIST_END});
}

static void report_voxels(const fact_sink *report, const grid_facts *facts) {
    static const char *const classes[] = {"unknown", "level set", "fog volume", "staggered"};
    static const char *const vector_types[] = {
        [BRINE_COLORS] = "invariant",
        [BRINE_GRADIENTS] = "covariant",
        [BRINE_NORMALS] = "covariant normalize",
        [BRINE_DISPLACEMENTS] = "contravariant relative",
        [BRINE_POSITIONS] = "contravariant absolute",
    };
    const brine_vdb_grid *grid = &facts->grid;
    const double(*rows)[4] = grid->to_world.rows;
    double voxel[3], background[3];
    for (int c = 0; c < 3; c++) {
        voxel[c] = brine_length((const double[]){rows[0][c], rows[1][c], rows[2][c]});
        background[c] = grid->leaves.background[c];
    }
    tell_text(report, "class", classes[facts->header->grid_class]);
    if (facts->header->components == 3)
        tell_text(report, "vector_type", vector_types[facts->header->vectors]);
    tell_numbers(report, "voxel_size", voxel, 3);
    tell_number(report, "active_voxels", (double)grid->active_voxels);
    brine_coordinate low = grid->active.low, high = grid->active.high;
    brine_box box = brine_affine_box(&grid->to_world,
                                     &(brine_box){{low.x, low.y, low.z}, {high.x, high.y, high.z}});
    if (grid->active_voxels)
        report_box(report, &box);
    tell_numbers(report, "background", background, facts->header->components);
    tell_numbers(report, "values", (const double[]){facts->values.low, facts->values.high}, 2);
}

static void report_grids(const fact_sink *report, const grid_facts *facts, size_t count) {
    tell(report, (brine_fact){BRINE_FACT_GROUP});
    tell_text(report, "format", "vdb");
    tell(report, (brine_fact){BRINE_FACT_LIST, "grids"});
    for (size_t i = 0; i < count; i++) {
        tell(report, (brine_fact){BRINE_FACT_GROUP});
        tell_text(report, "name", facts[i].header->name);
        tell_number(report, "position", (double)i + 1);
        tell_text(report, "type", facts[i].header->type);
        if (facts[i].has_voxels)
            report_voxels(report, &facts[i]);
        if (facts[i].points)
            brine_tell_geometry(report, facts[i].points);
        report_warnings(report, &facts[i]);
        tell(report, (brine_fact){BRINE_FACT_GROUP_END});
    }
    tell(report, (brine_fact){BRINE_FACT_LIST_END});
    tell(report, (brine_fact){BRINE_FACT_GROUP_END});
}

static bool describe_vdb(brine_context *context, const char *path, const fact_sink *report,
                         brine_error *error) {
    brine_vdb_file *file = brine_vdb_open(path, error);
    if (!file)
        return false;
    size_t count = brine_vdb_grid_count(file);
    grid_facts *facts = calloc(count + 1, sizeof *facts);
    bool ok = facts || brine_fail_memory(error);
    for (size_t i = 0; facts && i < count; i++)
        facts[i] = study(context, file, path, i);
    if (facts)
        report_grids(report, facts, count);
    for (size_t i = 0; facts && i < count; i++)
        brine_geometry_destroy(facts[i].points);
    free(facts);
    brine_vdb_close(file);
    return ok;
}

static bool is_mesh_file(const char *path) {
    static const char *const extensions[] = {".obj", ".stl", ".gltf", ".glb",
                                             ".fbx", ".dae", ".off",  ".3ds"};
    for (size_t i = 0; i < BRINE_COUNT_OF(extensions); i++)
        if (brine_has_extension(path, extensions[i]))
            return true;
    return false;
}

/* A table's columns of text, which b.points passes over. */
static void report_left_out(const fact_sink *report, const char *path) {
    size_t size = 0;
    char *content = brine_read_file(path, &size, NULL);
    brine_csv_table table = {0};
    if (content && brine_csv_read_columns((brine_text){content, content + size}, &table, NULL) &&
        table.left_out_count) {
        tell(report, (brine_fact){BRINE_FACT_LIST, "left_out"});
        for (size_t i = 0; i < table.left_out_count; i++)
            tell_text(report, NULL, brine_csv_column_name(&table, table.left_out[i]).text);
        tell(report, (brine_fact){BRINE_FACT_LIST_END});
    }
    free(table.values);
    free(content);
}

static bool describe_geometry(const char *path, const fact_sink *report, brine_error *error) {
    brine_points_file file = {path, .format = "mesh"};
    brine_geometry *geometry =
        is_mesh_file(path) ? brine_mesh_read(path, error) : brine_points_read(&file, error);
    if (!geometry)
        return false;
    tell(report, (brine_fact){BRINE_FACT_GROUP});
    tell_text(report, "format", file.format);
    brine_tell_geometry(report, geometry);
    if (strcmp(file.format, "table") == 0)
        report_left_out(report, path);
    tell(report, (brine_fact){BRINE_FACT_GROUP_END});
    brine_geometry_destroy(geometry);
    return true;
}

bool brine_describe_file(brine_context *context, const char *path, brine_fact_visitor *visit,
                         void *user, brine_error *error) {
    BRINE_USE_LOCALE(brine_c_locale());
    const fact_sink report = {visit, user};
    if (brine_has_extension(path, ".vdb") || brine_file_starts(path, BRINE_VDB_MAGIC))
        return describe_vdb(context, path, &report, error);
    if (brine_file_starts(path, "#YY"))
        return brine_fail(error, "%s is a buoy's record, which b.buoy_spectrum reads", path);
    if (is_mesh_file(path) ? brine_is_asset(path) : brine_is_cache_asset(path))
        return brine_describe_asset(path, &report, error);
    return describe_geometry(path, &report, error);
}
