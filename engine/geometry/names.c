#include "engine/geometry/names.h"

#include <stdio.h>

brine_typed_name brine_parse_name(brine_text written) {
    static const char *const vectors[] = {"position", "velocity",     "normal",       "wavevector",
                                          "color",    "displacement", "acceleration", "uv"};
    brine_typed_name result = {.components = 1};
    char *text = result.name.text;
    snprintf(text, sizeof result.name.text, "%.*s", brine_text_length(written), written.start);
    char *suffix = strrchr(text, ':');
    if (suffix && (strcmp(suffix, ":vec3") == 0 || strcmp(suffix, ":float") == 0)) {
        result.components = suffix[1] == 'v' ? 3 : 1;
        result.is_declared = true;
        *suffix = '\0';
        return result;
    }
    for (size_t i = 0; i < BRINE_COUNT_OF(vectors); i++)
        result.components = strcmp(text, vectors[i]) == 0 ? 3 : result.components;
    result.is_declared =
        result.components == 3 || strcmp(text, "radius") == 0 || strcmp(text, "id") == 0;
    return result;
}

bool brine_find_name(const char *words, const char *name, brine_typed_name *found) {
    for (brine_text rest = brine_text_of(words ? words : ""), word; brine_text_word(&rest, &word);)
        if (strcmp((*found = brine_parse_name(word)).name.text, name) == 0)
            return true;
    return false;
}

size_t brine_list_names(const char *words, brine_typed_name *names, size_t most) {
    brine_text rest = brine_text_of(words ? words : ""), word;
    size_t count = 0;
    while (count < most && brine_text_word(&rest, &word))
        names[count++] = brine_parse_name(word);
    return count;
}
