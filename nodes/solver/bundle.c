/* A list of nodes as one, for inputs that take lists and for solvers that have many inputs. */
#include "brine_kernel.h"
#include "brine_solver.h"

extern const brine_node_type BRINE_TYPE(bundle);

static bool is_bundle(const brine_node *node) {
    return node->type == &BRINE_TYPE(bundle);
}

/* Long lists nest, so that no node has too many inputs. It recurses as deep as they do. */
const brine_node *brine_make_bundle(brine_builder *builder, const brine_node *const *members,
                                    size_t count) {
    brine_value parts[BRINE_MAX_INPUTS];
    size_t each = (count + BRINE_MAX_INPUTS - 1) / BRINE_MAX_INPUTS, part_count = 0;
    for (size_t first = 0; first < count; first += each)
        parts[part_count++] = (brine_value){
            .node = each == 1 ? members[first]
                              : brine_make_bundle(builder, members + first,
                                                  count - first < each ? count - first : each)};
    return brine_make(builder, "bundle", parts, part_count);
}

size_t brine_unbundle(const brine_node *const *nodes, size_t count, const brine_node **members) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_bundle(nodes[i])) {
            found += brine_unbundle(nodes[i]->inputs, nodes[i]->input_count,
                                    members ? members + found : NULL);
            continue;
        }
        if (members)
            members[found] = nodes[i];
        found++;
    }
    return found;
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    return node->input_count <= BRINE_MAX_INPUTS
               ? node
               : brine_make_bundle(builder, node->inputs, node->input_count);
}

const brine_node_type BRINE_TYPE(bundle) = {
    .name = "bundle",
    .doc = "A list of nodes. It has no value of its own.",
    .example =
        "b.liquid { initial = b.sphere {}, voxel = 0.3, bodies = { b.rigid_body { b.box {} } } }",
    .flags = BRINE_INTERNAL,
    .traits = {BRINE_GEOMETRY},
    .inputs = (const brine_input[]){{"members", BRINE_FIELD | BRINE_GEOMETRY, "Any nodes.",
                                     BRINE_UNSAMPLED | BRINE_REPEATS},
                                    {0}},
    .expand = expand,
};
