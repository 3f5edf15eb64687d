#include "engine/linear/junctions.h"

typedef struct listing {
    const brine_poisson *problem;
    brine_links *links;
    bool ok;
} listing;

static void list_link(void *user, const brine_junction *junction) {
    listing *job = user;
    const brine_tiles *tiles = &job->problem->state->tiles;
    brine_link link = {.coarse = (uint32_t)junction->coarse,
                       .level = (uint8_t)junction->level,
                       .owns_fine = brine_owns_cell(tiles, junction->fine[0]),
                       .owns_coarse = brine_owns_cell(tiles, junction->coarse)};
    float sum = 0;
    for (int k = 0; k < 4; k++) {
        link.fine[k] = (uint32_t)junction->fine[k];
        link.ghosts[k] = (uint32_t)junction->ghosts[k];
        sum += link.couplings[k] =
            job->problem->arrays->coupling[junction->axis][brine_fine_face(junction, k)];
    }
    link.shares_gradient = brine_shares_gradient(link.couplings);
    job->ok &= sum == 0 || BRINE_PUSH(*job->links, link);
}

bool brine_list_links(const brine_poisson *problem, brine_links *links) {
    listing job = {problem, links, true};
    brine_each_junction(problem->state, list_link, &job);
    return job.ok;
}

void brine_mirror_links(const brine_links *links, float *cells) {
    for (size_t i = 0; i < links->count; i++)
        for (int k = 0; links->items[i].owns_coarse && k < 4; k++)
            cells[links->items[i].ghosts[k]] = cells[links->items[i].coarse];
}

/* It is summed from differences, like the stencil. */
double brine_add_links(const brine_links *links, const float *input, float *output, float factor) {
    double dot = 0;
    for (size_t i = 0; i < links->count; i++) {
        const brine_link *link = &links->items[i];
        float coarse = input[link->ghosts[0]], rises[4], flux = 0, sum = 0;
        for (int k = 0; k < 4; k++) {
            rises[k] = link->couplings[k] > 0 ? input[link->fine[k]] - coarse : 0;
            flux += link->couplings[k] * rises[k];
            sum += link->couplings[k];
        }
        for (int k = 0; link->owns_fine && link->shares_gradient && k < 4; k++) {
            float excess = link->couplings[k] * (flux / sum - rises[k]);
            output[link->fine[k]] += factor * excess;
            dot += (double)excess * rises[k];
        }
        if (!link->owns_coarse)
            continue;
        output[link->coarse] -= factor * flux;
        dot -= (double)flux * coarse;
        for (int k = 0; k < 4; k++)
            output[link->ghosts[k]] = 0;
    }
    return dot;
}
