#include "tests/bench/scalar_sea.hh"

#include <algorithm>
#include <cmath>
#include <utility>

namespace {

struct Spline {
    int cell;
    float weight[4], slope[4];

    explicit Spline(double along)
        : cell((static_cast<int>(std::floor(along)) - 1) & (BRINE_TILE_SIZE - 1)) {
        const float t = static_cast<float>(along - std::floor(along)), s = 1 - t;
        weight[0] = s * s * s * (1.F / 6);
        weight[1] = t * t * (t * 0.5F - 1) + 2.F / 3;
        weight[2] = s * s * (s * 0.5F - 1) + 2.F / 3;
        weight[3] = t * t * t * (1.F / 6);
        slope[0] = -0.5F * s * s;
        slope[1] = t * (1.5F * t - 2);
        slope[2] = s * (2 - 1.5F * s);
        slope[3] = 0.5F * t * t;
    }
};

struct Motion {
    float value[3], along_x[3], along_z[3]; // of y, x and z
};

// `share` is a value, and its slopes along x and z.
void add_tile(Motion &sum, const brine_part &part, int tile, double x, double z,
              const float share[3]) {
    const auto &map = part.band->tiles[tile].to_texels;
    const Spline down(map[0][0] * x + map[0][1] * z), across(map[1][0] * x + map[1][1] * z);
    const float *texels =
        part.surface[0]->texels[tile] + 4L * (down.cell * BRINE_TILE_PITCH + across.cell);
    for (int c = 0; c < 3; c++) {
        float value = 0, by_column = 0, by_row = 0;
        for (int i = 0; i < 4; i++) {
            float height = 0, slope = 0;
            for (int j = 0; j < 4; j++) {
                const float tap = texels[4 * (j * BRINE_TILE_PITCH + i) + c];
                height += tap * down.weight[j];
                slope += tap * down.slope[j];
            }
            value += height * across.weight[i];
            by_column += height * across.slope[i];
            by_row += slope * across.weight[i];
        }
        sum.value[c] += value * share[0];
        for (int axis = 0; axis < 2; axis++)
            (axis ? sum.along_z : sum.along_x)[c] +=
                value * share[1 + axis] + share[0] * (by_row * static_cast<float>(map[0][axis]) +
                                                      by_column * static_cast<float>(map[1][axis]));
    }
}

float excess(float x, float z, float reach) {
    return std::clamp(0.8F * (x * x + z * z) / (reach * reach) - 0.8F, 0.F, 1.F);
}

class Column {
  public:
    Column(const brine_sea &sea, double x, double z) : sea(sea), x(x), z(z) {}

    float solve(float width) {
        for (int p = 0; p < sea.part_count; p++) {
            const brine_part &part = sea.parts[p];
            shares[p] = {scalar_fade(width / static_cast<float>(part.measures->wavelength)), u, v};
            if (shares[p].weight > 0) {
                read(p);
                step(presence(p), part.stride);
            }
            if (p > 0 && part.settles)
                refresh(p + 1, part.stride / 4);
        }
        for (int pass = 0; pass < 8; pass++) {
            const float limit = sea.last_stride / static_cast<float>(1 << pass);
            const float unsolved = excess(u + follow(1), v + follow(2), sea.tolerance);
            if (unsolved > 0)
                step(unsolved, limit);
            if (!refresh(sea.part_count, limit) && unsolved == 0)
                break;
        }
        return follow(0);
    }

  private:
    struct Share {
        float weight, u, v;
        Motion tangent;
    };

    float presence(int p) const {
        return std::min(64 * shares[p].weight, 1.F);
    }

    float follow(int c) const {
        return sum.value[c] + sum.along_x[c] * u + sum.along_z[c] * v;
    }

    void read(int p) {
        const brine_part &part = sea.parts[p];
        Share &share = shares[p];
        double turning[2];
        const auto angle =
            static_cast<float>(mixing_angle(part.band, x + share.u, z + share.v, turning));
        const float cosine = share.weight * std::cos(angle), sine = share.weight * std::sin(angle);
        const auto by_x = static_cast<float>(turning[0]), by_z = static_cast<float>(turning[1]);
        const float mix[2][3] = {{cosine, -sine * by_x, -sine * by_z},
                                 {sine, cosine * by_x, cosine * by_z}};
        Motion motion{{share.weight * share.weight *
                       static_cast<float>(sea.ocean->chop * part.measures->drop)}};
        for (int tile = 0; tile < 2; tile++)
            add_tile(motion, part, tile, x + share.u, z + share.v, mix[tile]);
        for (int c = 0; c < 3; c++) {
            const float value =
                motion.value[c] - motion.along_x[c] * share.u - motion.along_z[c] * share.v;
            sum.value[c] += value - std::exchange(share.tangent.value[c], value);
            sum.along_x[c] +=
                motion.along_x[c] - std::exchange(share.tangent.along_x[c], motion.along_x[c]);
            sum.along_z[c] +=
                motion.along_z[c] - std::exchange(share.tangent.along_z[c], motion.along_z[c]);
        }
    }

    void step(float share, float limit) {
        float a = 1 + sum.along_x[1], d = 1 + sum.along_z[2];
        const float b = sum.along_z[1], c = sum.along_x[2], miss_x = u + follow(1),
                    miss_z = v + follow(2);
        const float raise =
            std::max(0.25F - (a + d - std::sqrt((a - d) * (a - d) + (b + c) * (b + c))) / 2, 0.F);
        a += raise;
        d += raise;
        const float scale = 1 / (a * d - b * c);
        const float du = (d * miss_x - b * miss_z) * scale, dv = (a * miss_z - c * miss_x) * scale;
        if (const float square = du * du + dv * dv; square > limit * limit)
            share *= limit / std::sqrt(square);
        u -= du * share;
        v -= dv * share;
    }

    bool refresh(int count, float limit) {
        bool any = false;
        for (int p = 0; p < count; p++) {
            Share &share = shares[p];
            const float staleness =
                excess(u - share.u, v - share.v, sea.parts[p].reach) * presence(p);
            if (staleness == 0)
                continue;
            share.u += (u - share.u) * staleness;
            share.v += (v - share.v) * staleness;
            read(p);
            step(std::min(4 * staleness, 1.F), limit);
            any = true;
        }
        return any;
    }

    const brine_sea &sea;
    const double x, z;
    float u = 0, v = 0;
    Motion sum{};
    Share shares[BRINE_MAX_RANKS]; // each is set before its use
};

} // namespace

float scalar_smoothstep(float t) {
    t = std::clamp(t, 0.F, 1.F);
    return t * t * (3 - 2 * t);
}

float scalar_fade(float width_over_wavelength) {
    return scalar_smoothstep((0.5F - width_over_wavelength) * (1 / 0.375F));
}

float scalar_sea_height(const brine_sea &sea, double x, double z, float width) {
    return Column(sea, x, z).solve(
        width); // NOLINT(clang-analyzer-optin.cplusplus.UninitializedObject)
}
