/* From branches to GLSL, which has no goto. Each block is printed within the one that dominates it,
 * much as in Ramsey, Beyond Relooper, 2022. A block with one way in is printed at that branch. Any
 * other branch sets `at`, and falls through to a test for its target, which is also where the
 * samples that run together meet again.
 *
 * The branches must be reducible, and a value that leaves a loop must do so through a phi. */
#include "tools/shader/routine.h"

#include <stdlib.h>

enum {
    NONE = -1
};

/* Blocks are numbered in reverse postorder, so only a loop's branches lead to lower numbers. */
typedef struct block {
    LLVMBasicBlockRef source;
    int targets[2], target_count;
    int entrances; /* from lower numbers */
    int dominator;
    int loop;       /* the header of the innermost that holds it; a header's is itself */
    int outer_loop; /* of a header */
    int owner;      /* the block that it is printed in; or the header of the loop that it follows */
    bool follows_loop;
} block;

typedef struct flow {
    const shader_routine *routine;
    block *blocks;
    int count;
} flow;

/* ---- Analysing ---- */

static int number_of(LLVMBasicBlockRef source) {
    return (int)shader_number(LLVMBasicBlockAsValue(source));
}

/* Fills the blocks from the end, and marks those that it has seen by naming them. */
static void visit(flow *flow, LLVMBasicBlockRef source, int *next) {
    if (*LLVMGetBasicBlockName(source) == 'b')
        return;
    LLVMSetValueName2(LLVMBasicBlockAsValue(source), "b_", 2);
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(source);
    for (unsigned i = LLVMGetNumSuccessors(branch); i-- > 0;)
        visit(flow, LLVMGetSuccessor(branch, i), next);
    char name[16];
    LLVMSetValueName2(LLVMBasicBlockAsValue(source), name,
                      (size_t)snprintf(name, sizeof name, "b%d", --*next));
    flow->blocks[*next] = (block){source, .dominator = NONE, .loop = NONE, .owner = NONE};
}

static int common_dominator(const flow *flow, int a, int b) {
    while (a != b)
        *(a > b ? &a : &b) = flow->blocks[a > b ? a : b].dominator;
    return a;
}

static void find_dominators(flow *flow, int first) {
    for (int from = first; from < flow->count; from++) {
        block *self = &flow->blocks[from];
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(self->source);
        if (LLVMIsASwitchInst(branch))
            shader_refuse(flow->routine, branch, "a switch is left in it");
        for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
            int to = self->targets[self->target_count++] = number_of(LLVMGetSuccessor(branch, i));
            block *target = &flow->blocks[to];
            if (to > from)
                target->dominator =
                    target->entrances++ ? common_dominator(flow, target->dominator, from) : from;
        }
    }
}

/* Claims the blocks that lead back to a header. Loops around it have claimed them already. */
static void find_loop(flow *flow, int header) {
    int outer = flow->blocks[header].outer_loop = flow->blocks[header].loop;
    for (bool grows = true; grows;) {
        grows = false;
        for (int from = flow->count - 1; from >= header; from--) {
            block *self = &flow->blocks[from];
            for (int i = 0; i < self->target_count && self->loop == outer; i++) {
                if (self->targets[i] == header || flow->blocks[self->targets[i]].loop == header) {
                    self->loop = header;
                    grows = true;
                }
            }
        }
    }
}

static bool is_in_loop(const flow *flow, int number, int header) {
    int loop = flow->blocks[number].loop;
    while (loop > header)
        loop = flow->blocks[loop].outer_loop;
    return loop == header;
}

static void find_owner(flow *flow, int number) {
    block *self = &flow->blocks[number];
    self->owner = self->dominator;
    for (int loop = flow->blocks[self->dominator].loop; !is_in_loop(flow, number, loop);
         loop = flow->blocks[loop].outer_loop) {
        self->owner = loop;
        self->follows_loop = true;
    }
}

/* ---- Printing ---- */

static void print_tree(const flow *flow, int number);

/* A phi vN is set through pN, since the phis of a block all change at once. */
static void print_phis(const flow *flow, int number, const char *pattern) {
    SHADER_EACH_INSTRUCTION (phi, flow->blocks[number].source)
        if (LLVMIsAPHINode(phi))
            shader_print(flow->routine, phi, pattern);
}

static bool is_at_its_branch(const block *self) {
    return self->entrances == 1 && !self->follows_loop;
}

/* Those that come after a block, or after its loop. */
static void declare_owned(const flow *flow, int owner, bool follows_loop) {
    for (int i = owner + 1; i < flow->count; i++)
        if (flow->blocks[i].owner == owner && flow->blocks[i].follows_loop == follows_loop)
            print_phis(flow, i, "$t p$v = $t(0);\n");
}

static void print_owned(const flow *flow, int owner, bool follows_loop) {
    for (int i = owner + 1; i < flow->count; i++) {
        const block *self = &flow->blocks[i];
        if (self->owner != owner || self->follows_loop != follows_loop || is_at_its_branch(self))
            continue;
        fprintf(flow->routine->out, "if (at == %d) {\n", i);
        print_tree(flow, i);
        fputs("}\n", flow->routine->out);
    }
}

static void print_branch(const flow *flow, int from, int to) {
    SHADER_EACH_INSTRUCTION (phi, flow->blocks[to].source) {
        for (unsigned i = 0; LLVMIsAPHINode(phi) && i < LLVMCountIncoming(phi); i++) {
            if (LLVMGetIncomingBlock(phi, i) != flow->blocks[from].source)
                continue;
            shader_print(flow->routine, phi, "p$v = ");
            shader_print_value(flow->routine, LLVMGetIncomingValue(phi, i));
            fputs(";\n", flow->routine->out);
        }
    }
    if (to > from && is_at_its_branch(&flow->blocks[to]))
        print_tree(flow, to);
    else
        fprintf(flow->routine->out, "at = %d;\n", to);
}

static void print_block(const flow *flow, int number) {
    const block *self = &flow->blocks[number];
    FILE *out = flow->routine->out;
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(self->source);
    print_phis(flow, number, "$t $v = p$v;\n");
    SHADER_EACH_INSTRUCTION (instruction, self->source)
        if (!LLVMIsAPHINode(instruction) && instruction != branch)
            shader_print_statement(flow->routine, instruction);
    declare_owned(flow, number, false);
    if (self->target_count == 0) {
        fprintf(out, "at = %d;\n", NONE);
    } else if (self->target_count == 1) {
        print_branch(flow, number, self->targets[0]);
    } else {
        shader_print(flow->routine, branch, "if ($0) {\n");
        print_branch(flow, number, self->targets[0]);
        fputs("} else {\n", out);
        print_branch(flow, number, self->targets[1]);
        fputs("}\n", out);
    }
    print_owned(flow, number, false);
}

static void print_tree(const flow *flow, int number) {
    if (flow->blocks[number].loop != number) {
        print_block(flow, number);
        return;
    }
    declare_owned(flow, number, true);
    fputs("for (;;) {\n", flow->routine->out);
    print_block(flow, number);
    fprintf(flow->routine->out, "if (at != %d) break;\n}\n", number);
    print_owned(flow, number, true);
}

void shader_print_body(const shader_routine *routine) {
    flow flow = {routine, .count = (int)LLVMCountBasicBlocks(routine->function)};
    flow.blocks = shader_allocate((size_t)flow.count, sizeof *flow.blocks);
    SHADER_EACH_BLOCK (source, routine->function)
        LLVMSetValueName2(LLVMBasicBlockAsValue(source), "", 0);
    int first = flow.count;
    visit(&flow, LLVMGetEntryBasicBlock(routine->function), &first);
    find_dominators(&flow, first);
    for (int i = first + 1; i < flow.count; i++)
        find_loop(&flow, i);
    for (int i = first + 1; i < flow.count; i++)
        find_owner(&flow, i);
    fprintf(routine->out, "uint local[%llu];\nint at;\n", routine->local_bytes / 4 + 1);
    for (const shader_table *table = routine->tables;
         table < routine->tables + routine->table_count; table++)
        shader_print_table(routine, LLVMGetInitializer(table->global), table->offset);
    print_tree(&flow, first);
    free(flow.blocks);
}
