/* The display transform, through OpenColorIO. */
#pragma once

#include "brine.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Names in the config that $OCIO gives, or else in Brine's own. NULL takes the config's default. */
typedef struct render_view_choice {
    const char *display, *view;
} render_view_choice;

/* From linear Rec. 709 to the display's values, in place. Each pixel has four floats. */
bool render_apply_view(render_view_choice choice, float *pixels, size_t count, brine_error *error);

static inline bool render_check_view(render_view_choice choice, brine_error *error) {
    float pixel[4] = {0};
    return render_apply_view(choice, pixel, 1, error);
}

#ifdef __cplusplus
}
#endif
