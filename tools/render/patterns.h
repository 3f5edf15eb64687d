/* Patterns on a plane, in cells of size 1. Detail that is smaller than a `footprint` fades out. */
#pragma once

/* From about -1 to 1, and 0 on average. */
double render_fractal(double x, double y, double footprint, int octaves);

/* The share of a place that foam hides, where it covers this much on average. It gathers in the
 * walls between holes, as it does when bubbles burst. Coordinates are in metres. */
double render_lace(double x, double y, double footprint, double cover);
