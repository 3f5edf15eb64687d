/* Sampling a field along a line, over a plane or through a box. */
#include "tools/inspect/inspect.h"

#include "engine/base/error.h"
#include "engine/eval/sampler.h"

inspect_lattice inspect_check_lattice(lua_State *lua, int index) {
    inspect_lattice lattice = {.total = 1};
    double counts[3];
    int top = lua_gettop(lua);
    lua_getfield(lua, index, "origin");
    inspect_check_triple(lua, -1, lattice.origin);
    lua_getfield(lua, index, "counts");
    inspect_check_triple(lua, -1, counts);
    luaL_argcheck(lua, counts[0] * counts[1] * counts[2] <= 1e9, index, "too many samples");
    lua_getfield(lua, index, "width");
    lattice.width = (float)luaL_checknumber(lua, -1);
    lua_getfield(lua, index, "steps");
    for (int axis = 0; axis < 3; axis++, lua_pop(lua, 1)) {
        luaL_argcheck(lua, counts[axis] >= 1, index, "no samples");
        lattice.total *= lattice.counts[axis] = (size_t)counts[axis];
        if (lua_geti(lua, -1, axis + 1) != LUA_TNIL)
            inspect_check_triple(lua, -1, lattice.steps[axis]);
    }
    lua_settop(lua, top);
    return lattice;
}

typedef struct buffers {
    double positions[3][INSPECT_CHUNK];
    float widths[INSPECT_CHUNK], values[3 * INSPECT_CHUNK];
} buffers;

bool inspect_sample_chunk(const inspect_lattice *lattice, size_t chunk, brine_sampler *sampler,
                          double *values, brine_error *error) {
    buffers *own = malloc(sizeof *own);
    if (!own)
        return brine_fail_memory(error);
    const size_t *counts = lattice->counts, first = chunk * INSPECT_CHUNK;
    size_t count = lattice->total - first < INSPECT_CHUNK ? lattice->total - first : INSPECT_CHUNK;
    for (size_t i = 0; i < count; i++) {
        size_t row = (first + i) / counts[0];
        size_t place[] = {(first + i) % counts[0], row % counts[1], row / counts[1]};
        for (int axis = 0; axis < 3; axis++) {
            own->positions[axis][i] = lattice->origin[axis];
            for (int step = 0; step < 3; step++)
                own->positions[axis][i] += (double)place[step] * lattice->steps[step][axis];
        }
        own->widths[i] = lattice->width;
    }
    brine_batch batch = {count, own->positions[0], own->positions[1], own->positions[2],
                         own->widths};
    bool ok = brine_sample(sampler, &batch, &(brine_result){own->values, NULL}, error);
    size_t components = (size_t)brine_components(*sampler->program->nodes);
    for (size_t i = 0; ok && values && i < count * components; i++)
        values[first * components + i] = own->values[i];
    free(own);
    return ok;
}

typedef struct sampling {
    inspect_lattice lattice;
    inspect_values *values;
} sampling;

static bool sample_chunk(void *user, size_t chunk, brine_sampler *sampler, brine_error *error) {
    const sampling *job = user;
    return inspect_sample_chunk(&job->lattice, chunk, sampler, job->values->data, error);
}

int inspect_view_lattice(lua_State *lua) {
    const inspect_view *view = inspect_check_field(lua);
    sampling job = {inspect_check_lattice(lua, 2)};
    job.values =
        inspect_new_values(lua, job.lattice.total, (size_t)brine_components(*view->program->nodes));
    brine_error error;
    size_t chunks = (job.lattice.total + INSPECT_CHUNK - 1) / INSPECT_CHUNK;
    return brine_workers_run(&view->workers, chunks, sample_chunk, &job, &error)
               ? 1
               : brine_raise(lua, &error);
}
