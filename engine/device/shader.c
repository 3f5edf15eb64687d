/* See the SPIR-V specification, 2.3 and 2.4, for the layout of a module. */
#include "engine/device/shader.h"

#include "brine_base.h"
#include "engine/io/gzip.h"

enum {
    ID_BOUND = 3, /* the place of that word in the header */
    HEADER_WORDS = 5
};

enum {
    OP_NAME = 5,
    OP_FUNCTION = 54,
    OP_FUNCTION_END = 56,
    OP_LABEL = 248,
    OP_RETURN = 253
};

bool brine_shader_serves(const brine_shader_plan *made, const brine_shader_plan *wanted) {
    bool serves = strcmp(made->task, wanted->task) == 0 && made->lanes >= wanted->lanes;
    for (size_t i = 0; i < BRINE_COUNT_OF(made->forms); i++)
        serves &= !(wanted->forms[i] & ~made->forms[i]);
    return serves;
}

/* A function's name goes on with a bracket and its arguments' types. */
static bool is_unwanted(const char *name, const brine_shader_plan *plan) {
    if (strncmp(name, "task_", 5) == 0)
        return strcspn(name + 5, "(") != strlen(plan->task) ||
               strncmp(name + 5, plan->task, strlen(plan->task)) != 0;
    if (strncmp(name, "form_", 5) != 0)
        return false;
    unsigned long form = strtoul(name + 5, NULL, 10);
    return !(plan->forms[form / 64] >> form % 64 & 1);
}

static uint32_t opcode_of(const uint32_t *instruction) {
    return *instruction & 0xffff;
}

static uint32_t *after(uint32_t *instruction) {
    return instruction + (*instruction >> 16);
}

/* Leaves a body that only returns, and gives the new end. The build leaves nothing in such a body
 * with a decoration, and names are dropped here. */
static uint32_t *empty_functions(uint32_t *code, const uint32_t *end, const brine_shader_plan *plan,
                                 bool *unwanted) {
    uint32_t *kept = code + HEADER_WORDS;
    bool is_in_unwanted = false;
    for (uint32_t *next = kept, *at = next; at < end; at = next) {
        next = after(at);
        if (opcode_of(at) == OP_NAME && is_unwanted((const char *)(at + 2), plan))
            unwanted[at[1]] = true;
        if (opcode_of(at) == OP_FUNCTION)
            is_in_unwanted = unwanted[at[2]];
        bool starts_body = is_in_unwanted && opcode_of(at) == OP_LABEL;
        if (opcode_of(at) != OP_NAME)
            kept = (uint32_t *)memmove(kept, at, (size_t)(next - at) * sizeof *at) + (next - at);
        if (!starts_body)
            continue;
        while (opcode_of(next) != OP_FUNCTION_END)
            next = after(next);
        *kept++ = 1 << 16 | OP_RETURN;
    }
    return kept;
}

uint32_t *brine_shader_link(const brine_spirv *module, const brine_shader_plan *plan, size_t *words,
                            brine_error *error) {
    size_t bytes = module->bytes;
    uint32_t *code = (uint32_t *)brine_gunzip(module->packed, &bytes, error);
    bool *unwanted = code ? calloc(code[ID_BOUND], sizeof *unwanted) : NULL;
    if (!unwanted) {
        brine_fail_memory(error);
        free(code);
        return NULL;
    }
    *words = (size_t)(empty_functions(code, code + bytes / sizeof *code, plan, unwanted) - code);
    free(unwanted);
    return code;
}
