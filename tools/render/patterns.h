/* Patterns on a plane, in cells of size 1. Detail that is smaller than a `footprint` fades out. */
#pragma once

/* From about -1 to 1, and 0 on average. */
double render_fractal(double x, double y, double footprint, int octaves);
