#include "nodes/soap/species.h"

#include "brine_base.h"
#include "brine_node.h"

#define PACKING 0.66 /* volume fraction at the rest lengths: just over random close packing */
#define SKIN 0.6F    /* beyond contact, within which pairs are listed */

enum {
    COUNT = SOAP_BLOCK_BUBBLES,
    ROUNDS = 32, /* between which the pairs are listed again */
    SWEEPS = 16
};

typedef struct pair {
    uint16_t a, b;
} pair;

typedef BRINE_ARRAY(pair) pairs;

static double random_deviation(uint64_t seed) {
    for (uint64_t turn = 0;; turn += 2) {
        double deviation = 4 * brine_random_share(seed, turn) - 2;
        if (brine_random_share(seed, turn + 1) < exp(-deviation * deviation / 2))
            return deviation;
    }
}

static void strew(soap_block *block, double spread, double rest, uint64_t seed) {
    double volume = 0;
    for (size_t i = 0; i < COUNT; i++) {
        block->radius[i] = (float)exp(spread * random_deviation(brine_random_bits(seed, 4 * i)));
        volume += 4 * BRINE_PI / 3 * pow(rest * block->radius[i], 3);
    }
    block->side = (float)cbrt(volume / PACKING);
    for (size_t axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < COUNT; i++)
            block->position[axis][i] = block->side * brine_random_share(seed, 4 * i + 1 + axis);
}

/* A Verlet list, by the minimum image. The block is small enough to test every pair. */
static bool list_pairs(const soap_block *block, pairs *near) {
    near->count = 0;
    for (size_t a = 0; a < COUNT; a++) {
        BRINE_EACH_VECTOR (i, a) {
            vfloat square = {0}, reach = vload(block->radius + i) + (block->radius[a] + SKIN);
            for (int axis = 0; axis < 3; axis++) {
                vfloat away = vload(block->position[axis] + i) - block->position[axis][a];
                away -= block->side * vfloor(away * (1 / block->side) + 0.5F);
                square += away * away;
            }
            for (unsigned bits = vbits(vwithin(i, a) & (square < reach * reach)); bits;
                 bits &= bits - 1)
                if (!BRINE_PUSH(*near,
                                (pair){(uint16_t)a, (uint16_t)(i + (size_t)__builtin_ctz(bits))}))
                    return false;
        }
    }
    return true;
}

/* Returns the strain by which the springs would shrink the block. Until they `pull`, they only
 * push, so that the bubbles do not clot. */
static float sweep(soap_block *block, const pairs *near, float rest, bool pull) {
    double virial = 0, stiffness = 1e-30;
    for (const pair *pair = near->items; pair < near->items + near->count; pair++) {
        float away[3], square = 1e-12F, contact = block->radius[pair->a] + block->radius[pair->b];
        for (int axis = 0; axis < 3; axis++) {
            away[axis] = block->position[axis][pair->b] - block->position[axis][pair->a];
            away[axis] -= block->side * rintf(away[axis] / block->side);
            square += away[axis] * away[axis];
        }
        float length = sqrtf(square), stretch = length / (rest * contact);
        if (length > contact || (stretch > 1 && !pull))
            continue;
        float move = fminf(1 - 1 / stretch, SOAP_TENSION) / 2;
        virial += 2 * move * square;
        stiffness += stretch < 1 + SOAP_TENSION ? square : 0;
        for (int axis = 0; axis < 3; axis++) {
            block->position[axis][pair->a] += move * away[axis];
            block->position[axis][pair->b] -= move * away[axis];
        }
    }
    return (float)(virial / stiffness);
}

/* It also brings the bubbles back into the block. */
static void scale_block(soap_block *block, float factor) {
    block->side *= factor;
    for (int axis = 0; axis < 3; axis++) {
        BRINE_EACH_VECTOR (i, COUNT) {
            vfloat at = vload(block->position[axis] + i) * factor;
            vstore(block->position[axis] + i, at - block->side * vfloor(at * (1 / block->side)));
        }
    }
}

BRINE_DISPATCHED(bool, soap_relax_block,
                 (brine_isa isa, soap_block *block, double spread, double rest, uint64_t seed),
                 (isa, block, spread, rest, seed), isa) {
    pairs near = {0};
    bool ok = true;
    strew(block, spread, rest, seed);
    for (int round = 0; ok && round < ROUNDS; round++) {
        bool pull = round >= ROUNDS / 4;
        ok = list_pairs(block, &near);
        for (int turn = 0; ok && turn < (round < 2 ? 2 : SWEEPS); turn++) {
            float strain = sweep(block, &near, (float)rest, pull);
            scale_block(block, pull ? 1 - strain / 2 : 1);
        }
    }
    free(near.items);
    return ok;
}
