/* An ocean's waves, for a host that synthesises them itself. */
#include "nodes/ocean/sea.h"

#include "engine/eval/snapshot.h"

#include <stdlib.h>

_Static_assert((int)BRINE_WAVE_COLUMNS == BRINE_MODE_COLUMNS &&
                   (int)BRINE_WAVE_HARMONICS == BRINE_HARMONICS,
               "brine.h states these");

static float phase_at(double phase, double rate, double time) {
    double turns = phase - rate * time;
    return (float)(turns - floor(turns));
}

static void export_band(brine_wave_band *out, const brine_sea *sea, const brine_band *band,
                        double mask) {
    out->mixing_seed = band->mixing_seed;
    out->wavelength = band->measures.wavelength;
    out->rise = mask * mask * sea->ocean->chop * band->measures.drop;
    out->slope_variance = mask * mask * band->measures.slope_squared;
    for (int t = 0; t < 2; t++) {
        for (int i = 0; i < 4; i++)
            out->to_tile[t][i / 2][i % 2] =
                band->tiles[t].to_texels[i / 2][i % 2] / BRINE_TILE_SIZE;
        for (int i = 0; i < BRINE_MODE_ROWS * BRINE_MODE_COLUMNS; i++) {
            const brine_mode_row *row = &band->tiles[t].rows[i / BRINE_MODE_COLUMNS];
            int column = i % BRINE_MODE_COLUMNS;
            brine_wave_mode *mode = &out->modes[t][i / BRINE_MODE_COLUMNS][column];
            mode->lean = row->lean[column];
            for (int way = 0; way < 2; way++) {
                mode->amplitude[way] = (float)mask * row->amplitude[way][column];
                mode->rate[way] = row->rate[way][column];
                mode->phase[way] = phase_at(row->phase[way][column], mode->rate[way], sea->time);
            }
        }
    }
}

static brine_wave_train export_train(const brine_sea *sea, const brine_train *train, double mask) {
    double sway = sea->ocean->chop * train->lean * train->amplitude,
           rise = sea->ocean->chop * train->measures.drop;
    brine_wave_train out = {{train->center[0], train->center[1]},
                            {train->direction[0], train->direction[1]},
                            train->measures.wavelength,
                            phase_at(0, train->rate, sea->time),
                            train->rate,
                            .sway = mask * sway,
                            .rise = mask * mask * rise,
                            .per_crest_length = train->per_crest_length,
                            .per_group_length = train->per_group_length,
                            .group_position = train->group_drift * sea->time,
                            .group_speed = train->group_drift};
    out.heights[0] = train->is_stokes ? -mask * rise : 0;
    out.heights[1] = mask * train->amplitude;
    for (int j = 0; train->is_stokes && j < BRINE_HARMONICS; j++)
        out.heights[j + 1] = mask * train->heights[j];
    out.squeeze = train->is_stokes ? sway * train->measures.wavenumber : 0;
    return out;
}

brine_waves *brine_snapshot_waves(const brine_snapshot *snapshot, size_t output,
                                  brine_error *error) {
    if (!brine_program_check_field(snapshot->program, output, error))
        return NULL;
    uint32_t step = snapshot->plan.outputs.items[output];
    const brine_node *node = snapshot->plan.steps.items[step].node;
    const brine_sea *sea = node->type->prepare == brine_sea_prepare ? snapshot->states[step] : NULL;
    size_t band_count = 0;
    bool has_mask = false;
    for (int p = 0; sea && p < sea->part_count; p++) {
        band_count += sea->parts[p].band != NULL;
        has_mask |= sea->parts[p].has_mask;
    }
    if (!sea || has_mask) {
        brine_fail(error, sea ? "the ocean has a mask, so its waves are not the same everywhere"
                              : "the output is not a plain ocean");
        return NULL;
    }
    brine_waves *waves =
        calloc(1, sizeof *waves + band_count * sizeof *waves->bands +
                      ((size_t)sea->part_count - band_count) * sizeof *waves->trains);
    if (!waves) {
        brine_fail_memory(error);
        return NULL;
    }
    waves->chop = sea->ocean->chop;
    waves->bands = (brine_wave_band *)(waves + 1);
    waves->trains = (brine_wave_train *)(waves->bands + band_count);
    for (const brine_part *part = sea->parts; part < sea->parts + sea->part_count; part++) {
        double mask = *node->inputs[part->input]->inputs[0]->value;
        if (part->band)
            export_band(&waves->bands[waves->band_count++], sea, part->band, mask);
        else
            waves->trains[waves->train_count++] = export_train(sea, part->train, mask);
    }
    return waves;
}
