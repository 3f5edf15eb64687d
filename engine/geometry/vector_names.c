#include "engine/geometry/vector_names.h"

#include "engine/geometry/columns.h"

static const struct {
    brine_vector_kind kind;
    const char *words[8];
} kinds[] = {
    {BRINE_COLORS, {"color", "albedo", "tint", "rgb", "uv", "uvw", "rest"}},
    {BRINE_GRADIENTS, {"gradient", "wavevector"}},
    {BRINE_NORMALS, {"normal"}},
    {BRINE_DISPLACEMENTS, {"velocity", "displacement", "acceleration"}},
    {BRINE_POSITIONS, {"position"}},
};

brine_vector_kind brine_vector_kind_of(const char *name, brine_vector_kind otherwise) {
    const char *word = name;
    for (const char *letter = name; *letter; letter++)
        if (strchr("_. ", *letter) && strlen(letter) > 2) /* the n of flow_n is only an index */
            word = letter + 1;
    for (size_t i = 0; *word && i < BRINE_COUNT_OF(kinds); i++)
        if (brine_text_is_any(brine_text_of(brine_usual_name(word, 3)), kinds[i].words))
            return kinds[i].kind;
    return otherwise;
}
