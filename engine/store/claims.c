#include "engine/store/claims.h"

#include "engine/base/map.h"
#include "engine/store/frames.h"

static void print(FILE *stream, const brine_claim *claim) {
    fprintf(stream, BRINE_KEY_FORMAT " " BRINE_KEY_FORMAT " " BRINE_KEY_FORMAT "\t%.*s\t%.*s\n",
            BRINE_KEY_WORDS(claim->written), BRINE_KEY_WORDS(claim->upstream),
            BRINE_KEY_WORDS(claim->version), (int)strcspn(claim->graph, "\t\n"), claim->graph,
            (int)strcspn(claim->overrides, "\n"), claim->overrides);
}

static bool parse(char *line, brine_claim *claim) {
    brine_text keys = brine_text_of(strsep(&line, "\t"));
    claim->written = brine_take_key(&keys);
    claim->upstream = brine_take_key(&keys);
    claim->version = brine_take_key(&keys);
    claim->graph = strsep(&line, "\t");
    claim->overrides = line;
    return line != NULL;
}

bool brine_claims_any(const char *folder, const char *file, brine_claim_test *matches, void *user) {
    size_t size = 0;
    char *text = brine_read_file(brine_path_of("%s/%s", folder, file).text, &size, NULL);
    bool found = false;
    brine_claim claim;
    for (char *rest = text; rest && !found;)
        found = parse(strsep(&rest, "\n"), &claim) && matches(user, &claim);
    free(text);
    return found;
}

static bool is_same(void *user, const brine_claim *other) {
    const brine_claim *claim = user;
    return brine_keys_are_equal(claim->written, other->written) &&
           brine_keys_are_equal(claim->upstream, other->upstream) &&
           brine_keys_are_equal(claim->version, other->version) &&
           strcmp(claim->graph, other->graph) == 0 &&
           strcmp(claim->overrides, other->overrides) == 0;
}

/* The line goes out in one write, so processes that add claims at once do not mix them. */
void brine_claim_add(const char *folder, const char *file, const brine_claim *claim) {
    if (brine_claims_any(folder, file, is_same, (void *)claim))
        return;
    char buffer[2 * PATH_MAX];
    FILE *stream = fopen(brine_path_of("%s/%s", folder, file).text, "ae");
    if (!stream)
        return;
    setvbuf(stream, buffer, _IOFBF, sizeof buffer);
    print(stream, claim);
    fclose(stream);
}
