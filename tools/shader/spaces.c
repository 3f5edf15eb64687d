/* Following each pointer back to where it came from. */
#include "tools/shader/routine.h"

#include "brine_node.h"

#include <stdlib.h>

size_t shader_number(LLVMValueRef value) {
    size_t length = 0;
    return strtoul(LLVMGetValueName2(value, &length) + 1, NULL, 10);
}

static void name(LLVMValueRef value, size_t number) {
    char text[24];
    LLVMSetValueName2(value, text, (size_t)snprintf(text, sizeof text, "v%zu", number));
}

static void add_offsets(const shader_routine *routine, LLVMValueRef address, shader_value *value) {
    LLVMTypeRef type = NULL;
    for (int i = 1; i < LLVMGetNumOperands(address); i++)
        shader_index_step(routine, address, i, &type, &value->offset);
}

shader_value shader_value_of(const shader_routine *routine, LLVMValueRef pointer) {
    if (!LLVMIsAConstant(pointer))
        return routine->values[shader_number(pointer)];
    for (size_t i = 0; i < routine->table_count; i++)
        if (routine->tables[i].global == pointer)
            return (shader_value){SHADER_LOCAL, routine->tables[i].offset};
    if (!LLVMIsAConstantExpr(pointer))
        return (shader_value){SHADER_UNKNOWN};
    shader_value value = shader_value_of(routine, LLVMGetOperand(pointer, 0));
    add_offsets(routine, pointer, &value);
    return value;
}

static unsigned long long add_local(shader_routine *routine, LLVMTypeRef type) {
    unsigned long long offset = routine->local_bytes;
    routine->local_bytes += (LLVMABISizeOfType(routine->layout, type) + 7) / 8 * 8;
    return offset;
}

static void note_table(shader_routine *routine, LLVMValueRef operand) {
    while (LLVMIsAConstantExpr(operand))
        operand = LLVMGetOperand(operand, 0);
    if (!LLVMIsAGlobalVariable(operand) || shader_value_of(routine, operand).space)
        return;
    if (!LLVMIsGlobalConstant(operand) || !LLVMGetInitializer(operand) ||
        routine->table_count == SHADER_MAX_TABLES)
        shader_refuse(routine, operand, "it uses a global that is not one of a few tables");
    routine->tables[routine->table_count++] =
        (shader_table){operand, add_local(routine, LLVMGlobalGetValueType(operand))};
}

unsigned long long shader_index_step(const shader_routine *routine, LLVMValueRef address, int i,
                                     LLVMTypeRef *type, unsigned long long *fixed) {
    LLVMValueRef index = LLVMGetOperand(address, (unsigned)i);
    if (i > 1 && LLVMGetTypeKind(*type) == LLVMStructTypeKind) {
        unsigned member = (unsigned)LLVMConstIntGetZExtValue(index);
        *fixed += LLVMOffsetOfElement(routine->layout, *type, member);
        *type = LLVMStructGetTypeAtIndex(*type, member);
        return 0;
    }
    *type = i == 1 ? LLVMGetGEPSourceElementType(address) : LLVMGetElementType(*type);
    unsigned long long size = LLVMABISizeOfType(routine->layout, *type);
    if (!LLVMIsAConstantInt(index))
        return size;
    *fixed += size * (unsigned long long)LLVMConstIntGetSExtValue(index);
    return 0;
}

static shader_space space_read_from(shader_value place) {
    size_t member = place.offset;
    switch (place.space) {
    case SHADER_UNKNOWN:
        return SHADER_UNKNOWN;
    case SHADER_LANE_TABLE:
        return SHADER_LANE;
    case SHADER_INPUTS:
        return SHADER_LANE_TABLE;
    case SHADER_CALL:
        if (member == offsetof(brine_call, frame) || member == offsetof(brine_call, result) ||
            member == offsetof(brine_call, warped))
            return SHADER_LANE_TABLE;
        return member == offsetof(brine_call, inputs) ? SHADER_INPUTS : SHADER_GLOBAL;
    default:
        return place.space == SHADER_GLOBAL ? SHADER_GLOBAL : SHADER_ANY;
    }
}

/* Of a phi's or a select's pointers. */
static shader_value common_source(const shader_routine *routine, LLVMValueRef choice) {
    shader_value common = {SHADER_UNKNOWN};
    for (int i = LLVMIsASelectInst(choice) != NULL; i < LLVMGetNumOperands(choice); i++) {
        shader_value next = shader_value_of(routine, LLVMGetOperand(choice, (unsigned)i));
        if (!common.space)
            common = next;
        else if (next.space && next.space <= SHADER_ANY && common.space <= SHADER_ANY)
            common.space = next.space == common.space ? next.space : SHADER_ANY;
        else if (next.space && (next.space != common.space || next.space == SHADER_CALL))
            shader_refuse(routine, choice, "it mixes up the parts of its call");
    }
    return common;
}

static shader_value source_of(const shader_routine *routine, LLVMValueRef pointer) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(pointer);
    if (opcode == LLVMPHI || opcode == LLVMSelect)
        return common_source(routine, pointer);
    if (opcode != LLVMLoad && opcode != LLVMGetElementPtr && opcode != LLVMBitCast &&
        opcode != LLVMFreeze)
        shader_refuse(routine, pointer, "it makes a pointer that cannot be followed");
    shader_value source = shader_value_of(routine, LLVMGetOperand(pointer, 0));
    if (opcode == LLVMLoad)
        return (shader_value){space_read_from(source)};
    add_offsets(routine, pointer, &source);
    return source;
}

static bool is_pointer(LLVMValueRef value) {
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

/* Tells whether anything new was learnt. */
static bool follow(shader_routine *routine, LLVMValueRef instruction) {
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        note_table(routine, LLVMGetOperand(instruction, (unsigned)i));
    if (LLVMIsAStoreInst(instruction) && is_pointer(LLVMGetOperand(instruction, 0)) &&
        shader_value_of(routine, LLVMGetOperand(instruction, 0)).space > SHADER_ANY)
        shader_refuse(routine, instruction, "it keeps a pointer to its call in an array");
    if (!is_pointer(instruction))
        return false;
    shader_value *value = &routine->values[shader_number(instruction)];
    shader_space before = value->space;
    if (!LLVMIsAAllocaInst(instruction))
        *value = source_of(routine, instruction);
    else if (!before)
        *value =
            (shader_value){SHADER_LOCAL, add_local(routine, LLVMGetAllocatedType(instruction))};
    return value->space != before;
}

void shader_survey(shader_routine *routine, shader_space first) {
    for (unsigned i = 0; i < LLVMCountParams(routine->function); i++)
        name(LLVMGetParam(routine->function, i), routine->value_count++);
    SHADER_EACH_BLOCK (block, routine->function)
        SHADER_EACH_INSTRUCTION (instruction, block)
            if (LLVMGetTypeKind(LLVMTypeOf(instruction)) != LLVMVoidTypeKind)
                name(instruction, routine->value_count++);
    routine->values = shader_allocate(routine->value_count, sizeof *routine->values);
    routine->values[0].space = first;
    for (bool is_learning = true; is_learning;) {
        is_learning = false;
        SHADER_EACH_BLOCK (block, routine->function)
            SHADER_EACH_INSTRUCTION (instruction, block)
                is_learning |= follow(routine, instruction);
    }
}
