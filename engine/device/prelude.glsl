// What translated kernels and tasks call. tools/shader writes those, and they come in at the end.
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_GOOGLE_include_directive : require

layout(local_size_x = 64) in;
layout(constant_id = 0) const uint LANE_COUNT = 8;
layout(constant_id = 1) const uint64_t DISGUISE = 0ul; // see brine_gpu in vulkan.h

layout(push_constant) uniform Pass {
    uint64_t job, report;
    uvec2 arguments;
    uint count;
} pass;

// ---- Memory. Each macro takes a space, as in tools/shader/routine.h. ----

layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint word; };
layout(buffer_reference, buffer_reference_align = 4) readonly buffer ReadWord { uint word; };
layout(buffer_reference, buffer_reference_align = 4) readonly buffer ReadPair { uvec2 words; };
layout(buffer_reference, buffer_reference_align = 16) readonly buffer ReadQuad { vec4 floats; };

uint lanes[LANE_COUNT];

#define LANE_TAG (1ul << 60) // as BRINE_LANE_TAG
#define LOCAL_TAG (2ul << 60)

#define WORD_GLOBAL(p) Word((p) ^ DISGUISE).word
#define WORD_LOCAL(p) local[uint(p) >> 2]
#define WORD_LANE(p) lanes[uint(p) >> 2]
#define IS_IN(space, p) (((p) >> 60) == (space##_TAG >> 60))

#define READ_GLOBAL(p) ReadWord((p) ^ DISGUISE).word
#define READ_LOCAL WORD_LOCAL
#define READ_LANE WORD_LANE
#define READ_ANY(p) (IS_IN(LOCAL, p) ? WORD_LOCAL(p) : IS_IN(LANE, p) ? WORD_LANE(p) : READ_GLOBAL(p))

#define READ_PAIR_GLOBAL(p) ReadPair((p) ^ DISGUISE).words
#define READ_PAIR_LOCAL(p) uvec2(READ_LOCAL(p), READ_LOCAL(p + 4ul))
#define READ_PAIR_LANE(p) uvec2(READ_LANE(p), READ_LANE(p + 4ul))
#define READ_PAIR_ANY(p) uvec2(READ_ANY(p), READ_ANY(p + 4ul))

#define READ_QUAD_GLOBAL(p) ReadQuad((p) ^ DISGUISE).floats

#define WRITE_GLOBAL(p, w) WORD_GLOBAL(p) = w
#define WRITE_LOCAL(p, w) WORD_LOCAL(p) = w
#define WRITE_LANE(p, w) WORD_LANE(p) = w
#define WRITE_ANY(p, w) \
    if (IS_IN(LOCAL, p)) WRITE_LOCAL(p, w); else if (IS_IN(LANE, p)) WRITE_LANE(p, w); else WRITE_GLOBAL(p, w)

// The first of each is for anything narrower than a word.
#define LOAD_8(space, p) (READ_##space((p) & ~3ul) >> 8u * (uint(p) & 3u))
#define LOAD_32(space, p) READ_##space(p)
#define LOAD_64(space, p) packUint2x32(READ_PAIR_##space(p))
#define LOAD_128(space, p) READ_QUAD_##space(p)
#define STORE_8(space, p, w, bits) \
    STORE_32(space, (p) & ~3ul, bitfieldInsert(READ_##space((p) & ~3ul), uint(w), 8 * (int(p) & 3), bits))
#define STORE_32(space, p, w) WRITE_##space(p, w)
#define STORE_64(space, p, w) \
    { uvec2 words = unpackUint2x32(w); STORE_32(space, p, words.x); STORE_32(space, p + 4ul, words.y); }

#define MOVE(space, p, size, ends, whole, byte) { \
    uint i = 0; \
    for (; (uint(ends) & 3u) == 0 && i + 4 <= uint(size); i += 4) { STORE_32(space, p + i, whole); } \
    for (; i < uint(size); i++) { STORE_8(space, p + i, byte, 8); } }
#define FILL(space, p, byte, size) MOVE(space, p, size, p, byte * 0x01010101u, byte)
#define COPY(space, from_space, p, from, size) \
    MOVE(space, p, size, p | from, LOAD_32(from_space, from + i), LOAD_8(from_space, from + i))

// ---- Numbers ----

#define float_of_bits uintBitsToFloat
#define float_truncate(x) int64_t(x)
#define llvm_fma_f32 fma
#define llvm_sqrt_f32 sqrt
#define llvm_floor_f32 floor
#define llvm_ceil_f32 ceil
#define llvm_fabs_f32 abs
#define llvm_minnum_f32 min
#define llvm_maxnum_f32 max
#define llvm_exp_f32 exp
#define llvm_log_f32 log
#define llvm_log2_f32 log2

// These two are only as good as floats.
#define llvm_exp_f64(x) real_widen(exp(real_narrow(x)))
#define llvm_log2_f64(x) real_widen(log2(real_narrow(x)))

#include "reals.glsl"

uint trailing_zeros(uint64_t bits) {
    uvec2 words = unpackUint2x32(bits);
    return words.x != 0 ? findLSB(words.x) : words.y != 0 ? 32 + findLSB(words.y) : 64;
}

uint count_ones(uint64_t bits) {
    ivec2 counts = bitCount(unpackUint2x32(bits));
    return counts.x + counts.y;
}

// ---- What task.h declares ----

#define brine_lane_read(lane) lanes[lane]
#define brine_lane_write(lane, word) lanes[lane] = word
#define brine_task_argument(i) pass.arguments[i]
#define brine_task_report(slot, number) atomicMax(WORD_GLOBAL(pass.report + 4 * (slot)), number)

#include "translated.glsl"

void main() {
    if (gl_GlobalInvocationID.x >= pass.count)
        return;
    run_task(pass.job, gl_GlobalInvocationID.x);

    // Lavapipe ends all loops once they have gone round 65,535 times. Then this one stops short.
    uint rounds = 0;
    while (++rounds < min(pass.count + 1, 3)) {}
    if (rounds < min(pass.count + 1, 3))
        brine_task_report(0, 1);
}
