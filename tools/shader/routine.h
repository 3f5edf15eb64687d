/* Translates Brine's kernels from LLVM's IR to GLSL, while Brine is being built. A routine is one
 * function in which everything has been inlined, so that only numbers, pointers and branches are
 * left. Pointers become 64-bit numbers, and memory is read in words. */
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <stdbool.h>
#include <stdio.h>

/* Where a pointer leads. GLSL reads each in its own way, so it is best known in translating. */
typedef enum shader_space {
    SHADER_UNKNOWN, /* so far, or else null */
    SHADER_GLOBAL,  /* the GPU's memory */
    SHADER_LOCAL,   /* the routine's own variables */
    SHADER_LANE,    /* the sample's lanes */
    SHADER_ANY,     /* one of those three, which its top bits tell when it runs */
    /* These three are global too, and are told apart for the pointers that they hold. */
    SHADER_CALL,       /* a brine_call */
    SHADER_INPUTS,     /* its `inputs` */
    SHADER_LANE_TABLE, /* a brine_lanes or a brine_frame */
} shader_space;

/* An instruction or an argument. */
typedef struct shader_value {
    shader_space space;
    unsigned long long offset; /* of a pointer within a brine_call, or of a local variable */
} shader_value;

/* A static constant, which is copied into a local variable. */
typedef struct shader_table {
    LLVMValueRef global;
    unsigned long long offset;
} shader_table;

enum {
    SHADER_MAX_TABLES = 64
};

typedef struct shader_routine {
    LLVMValueRef function;
    LLVMTargetDataRef layout;
    shader_value *values; /* by their numbers */
    size_t value_count;
    unsigned long long local_bytes;
    shader_table tables[SHADER_MAX_TABLES];
    size_t table_count;
    FILE *out;
} shader_routine;

#define SHADER_EACH_BLOCK(block, function)                                                         \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;                        \
         block = LLVMGetNextBasicBlock(block))
#define SHADER_EACH_INSTRUCTION(instruction, block)                                                \
    for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction;                   \
         instruction = LLVMGetNextInstruction(instruction))

/* These end the program if they fail. */
_Noreturn void shader_refuse(const shader_routine *routine, LLVMValueRef culprit, const char *why);
void *shader_allocate(size_t count, size_t size);

/* ---- spaces.c ---- */

/* Numbers the values, and finds their spaces. The first argument is in the one given. */
void shader_survey(shader_routine *routine, shader_space first);
size_t shader_number(LLVMValueRef value);
shader_value shader_value_of(const shader_routine *routine, LLVMValueRef pointer);
/* For index `i` of an address calculation, from 1: gives the bytes in each of its units, or else 0
 * and adds to `fixed`. `type` is what the indices so far have led to. */
unsigned long long shader_index_step(const shader_routine *routine, LLVMValueRef address, int i,
                                     LLVMTypeRef *type, unsigned long long *fixed);

/* ---- statements.c ---- */

/* Prints a pattern. $0 to $2 are the instruction's operands, and #0 to #2 the same with their
 * signs; $v is the instruction itself, and $t its type. */
void shader_print(const shader_routine *routine, LLVMValueRef instruction, const char *pattern);
void shader_print_value(const shader_routine *routine, LLVMValueRef value);
/* Fills a local variable with a constant. */
void shader_print_table(const shader_routine *routine, LLVMValueRef constant,
                        unsigned long long offset);
/* For anything but a phi or a branch. */
void shader_print_statement(const shader_routine *routine, LLVMValueRef instruction);

/* ---- flow.c ---- */

void shader_print_body(const shader_routine *routine);
