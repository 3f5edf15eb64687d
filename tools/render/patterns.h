/* Patterns on a plane, in cells of size 1. Detail that is smaller than a `footprint` fades out. */
#pragma once

/* From about -1 to 1, and 0 on average. */
double render_fractal(double x, double y, double footprint, int octaves);

typedef struct render_foam {
    double cover;     /* the share of the light that meets foam */
    double churn;     /* how much air is in the water under it, from 0 to 1 */
    double slopes[2]; /* of its lumps */
} render_foam;

/* Foam as lace, at a place in metres. On average it keeps its cover. */
render_foam render_lace(double x, double y, double footprint, double cover);
