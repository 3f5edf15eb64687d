/* One line of GLSL for each instruction. An integer is unsigned, with zeros above its width. A
 * double is a `real`, and all that is done to one goes through engine/device/reals.glsl. A vector
 * of one lane is printed as that lane, and the only others are four floats that were read at once.
 */
#include "tools/shader/routine.h"

#include <string.h>

/* ---- Types and values ---- */

static LLVMTypeRef type_of(LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind && LLVMGetVectorSize(type) == 1
               ? LLVMGetElementType(type)
               : type;
}

static bool is_a(LLVMValueRef value, LLVMTypeKind kind) {
    return LLVMGetTypeKind(type_of(value)) == kind;
}

static unsigned width_of(LLVMValueRef value) {
    if (type_of(value) == LLVMVectorType(LLVMFloatType(), 4))
        return 128;
    return is_a(value, LLVMIntegerTypeKind) ? LLVMGetIntTypeWidth(type_of(value))
           : is_a(value, LLVMFloatTypeKind) ? 32
                                            : 64;
}

static const char *type_name(const shader_routine *routine, LLVMValueRef value) {
    if (is_a(value, LLVMFloatTypeKind) || is_a(value, LLVMDoubleTypeKind))
        return is_a(value, LLVMFloatTypeKind) ? "float" : "real";
    unsigned width = width_of(value);
    if (width == 128 && is_a(value, LLVMVectorTypeKind))
        return "vec4";
    if (width > 64 || !(is_a(value, LLVMIntegerTypeKind) || is_a(value, LLVMPointerTypeKind)))
        shader_refuse(routine, value, "it has a type that shaders lack");
    return width == 1 ? "bool" : width <= 32 ? "uint" : "uint64_t";
}

static void print_constant(const shader_routine *routine, LLVMValueRef value) {
    if (LLVMIsAConstantDataVector(value))
        value = LLVMGetElementAsConstant(value, 0);
    else if (LLVMIsAConstantVector(value))
        value = LLVMGetOperand(value, 0);
    if (LLVMIsAUndefValue(value) || LLVMIsNull(value)) {
        fprintf(routine->out, "%s(0)", type_name(routine, value));
    } else if (LLVMIsAConstantInt(value)) {
        fprintf(routine->out, "%s(%llu%s)", type_name(routine, value),
                LLVMConstIntGetZExtValue(value), width_of(value) > 32 ? "ul" : "u");
    } else if (LLVMIsAConstantFP(value)) {
        union {
            double number;
            unsigned long long bits;
        } wide = {LLVMConstRealGetDouble(value, &(LLVMBool){0})};
        union {
            float number;
            unsigned bits;
        } narrow = {(float)wide.number};
        if (is_a(value, LLVMFloatTypeKind))
            fprintf(routine->out, "float_of_bits(%#xu)", narrow.bits);
        else
            fprintf(routine->out, "real_of_bits(%#llxul)", wide.bits);
    } else if (shader_value_of(routine, value).space) {
        fprintf(routine->out, "(LOCAL_TAG + %lluul)", shader_value_of(routine, value).offset);
    } else {
        shader_refuse(routine, value, "it has a constant that shaders lack");
    }
}

void shader_print_value(const shader_routine *routine, LLVMValueRef value) {
    if (LLVMIsAConstant(value))
        print_constant(routine, value);
    else
        fprintf(routine->out, "v%zu", shader_number(value));
}

static void print_signed(const shader_routine *routine, LLVMValueRef value) {
    unsigned width = width_of(value), spare = (width <= 32 ? 32 : 64) - width;
    fputs(width <= 32 ? "(int(" : "(int64_t(", routine->out);
    shader_print_value(routine, value);
    fprintf(routine->out, spare ? ") << %u >> %u)" : "))", spare, spare);
}

void shader_print(const shader_routine *routine, LLVMValueRef instruction, const char *pattern) {
    for (const char *next = pattern; *next; next++) {
        char mark = *next;
        if (mark != '$' && mark != '#')
            fputc(mark, routine->out);
        else if (*++next == 'v')
            shader_print_value(routine, instruction);
        else if (*next == 't')
            fputs(type_name(routine, instruction), routine->out);
        else
            (mark == '#' ? print_signed : shader_print_value)(
                routine, LLVMGetOperand(instruction, (unsigned)(*next - '0')));
    }
}

/* ---- Arithmetic ---- */

/* For any numbers; and for doubles and truths, where that differs. */
static const struct {
    const char *any, *real, *truth;
} operations[] = {
    [LLVMAdd] = {"$0 + $1", NULL, "$0 != $1"},
    [LLVMSub] = {"$0 - $1", NULL, "$0 != $1"},
    [LLVMMul] = {"$0 * $1", NULL, "$0 && $1"},
    [LLVMUDiv] = {"$0 / $1"},
    [LLVMSDiv] = {"#0 / #1"},
    [LLVMURem] = {"$0 % $1"},
    [LLVMSRem] = {"#0 - #0 / #1 * #1"},
    [LLVMShl] = {"$0 << $1"},
    [LLVMLShr] = {"$0 >> $1"},
    [LLVMAShr] = {"#0 >> $1"},
    [LLVMAnd] = {"$0 & $1", NULL, "$0 && $1"},
    [LLVMOr] = {"$0 | $1", NULL, "$0 || $1"},
    [LLVMXor] = {"$0 ^ $1", NULL, "$0 != $1"},
    [LLVMFNeg] = {"-$0", "real_negate($0)"},
    [LLVMFAdd] = {"$0 + $1", "real_add($0, $1)"},
    [LLVMFSub] = {"$0 - $1", "real_add($0, real_negate($1))"},
    [LLVMFMul] = {"$0 * $1", "real_multiply($0, $1)"},
    [LLVMFDiv] = {"$0 / $1", "real_divide($0, $1)"},
    [LLVMTrunc] = {"$0", NULL, "uint($0) & 1u"},
    [LLVMZExt] = {"$0"},
    [LLVMSExt] = {"#0"},
    [LLVMFPToUI] = {"$0", "real_truncate($0)"},
    [LLVMFPToSI] = {"float_truncate($0)", "real_truncate($0)"},
    [LLVMUIToFP] = {"$0", "real_of_integer(int64_t($0))"},
    [LLVMSIToFP] = {"#0", "real_of_integer(int64_t(#0))"},
    [LLVMFPTrunc] = {"real_narrow($0)"},
    [LLVMFPExt] = {"real_widen($0)"},
    [LLVMPtrToInt] = {"$0"},
    [LLVMSelect] = {"$0 ? $1 : $2"},
    [LLVMFreeze] = {"$0"},
    [LLVMInsertElement] = {"$1"},
};

static const char *const integer_tests[] = {
    [LLVMIntEQ] = "$0 == $1",  [LLVMIntNE] = "$0 != $1",  [LLVMIntUGT] = "$0 > $1",
    [LLVMIntUGE] = "$0 >= $1", [LLVMIntULT] = "$0 < $1",  [LLVMIntULE] = "$0 <= $1",
    [LLVMIntSGT] = "#0 > #1",  [LLVMIntSGE] = "#0 >= #1", [LLVMIntSLT] = "#0 < #1",
    [LLVMIntSLE] = "#0 <= #1",
};

static const char *const float_tests[] = {
    [LLVMRealOEQ] = "same($0, $1)",
    [LLVMRealOGT] = "below($1, $0)",
    [LLVMRealOGE] = "at_most($1, $0)",
    [LLVMRealOLT] = "below($0, $1)",
    [LLVMRealOLE] = "at_most($0, $1)",
    [LLVMRealONE] = "below($0, $1) || below($1, $0)",
    [LLVMRealORD] = "at_most($0, $1) || below($1, $0)",
    [LLVMRealUNO] = "!(at_most($0, $1) || below($1, $0))",
    [LLVMRealUEQ] = "!(below($0, $1) || below($1, $0))",
    [LLVMRealUGT] = "!at_most($0, $1)",
    [LLVMRealUGE] = "!below($0, $1)",
    [LLVMRealULT] = "!at_most($1, $0)",
    [LLVMRealULE] = "!below($1, $0)",
    [LLVMRealUNE] = "!same($0, $1)",
};

static const char in_prelude[] =
    " llvm.fma.f32 llvm.sqrt.f32 llvm.floor.f32 llvm.ceil.f32 llvm.fabs.f32 llvm.minnum.f32 "
    "llvm.maxnum.f32 llvm.exp.f32 llvm.log.f32 llvm.log2.f32 llvm.exp.f64 llvm.log2.f64 "
    "llvm.floor.f64 llvm.sqrt.f64 llvm.fabs.f64 brine_lane_read brine_lane_write "
    "brine_task_argument brine_task_report brine_run_form ";

/* More of LLVM's own functions, by how their names start. */
static const struct {
    const char *name, *pattern;
} intrinsics[] = {
    {"llvm.abs.", "abs(#0)"},
    {"llvm.smin.", "min(#0, #1)"},
    {"llvm.smax.", "max(#0, #1)"},
    {"llvm.umin.", "min($0, $1)"},
    {"llvm.umax.", "max($0, $1)"},
    {"llvm.usub.sat.", "max($0, $1) - $1"},
    {"llvm.cttz.", "trailing_zeros(uint64_t($0))"},
    {"llvm.ctpop.", "count_ones(uint64_t($0))"},
};

static void print_call(const shader_routine *routine, LLVMValueRef call) {
    size_t length = 0;
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (!LLVMIsAFunction(callee) || !LLVMIsDeclaration(callee))
        shader_refuse(routine, call, "it calls a function by pointer, or recurses");
    const char *name = LLVMGetValueName2(callee, &length);
    for (size_t i = 0; i < sizeof intrinsics / sizeof *intrinsics; i++) {
        if (strncmp(name, intrinsics[i].name, strlen(intrinsics[i].name)) == 0) {
            shader_print(routine, call, intrinsics[i].pattern);
            return;
        }
    }
    char word[128];
    snprintf(word, sizeof word, " %s ", name);
    if (!strstr(in_prelude, word))
        shader_refuse(routine, call,
                      "it calls a function that shaders lack (see docs/developing.md)");
    for (size_t i = 0; i < length; i++)
        fputc(name[i] == '.' ? '_' : name[i], routine->out);
    fputc('(', routine->out);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        fputs(i ? ", " : "", routine->out);
        shader_print_value(routine, LLVMGetOperand(call, i));
    }
    fputc(')', routine->out);
}

/* ---- Memory ---- */

static const char *space_name(const shader_routine *routine, LLVMValueRef pointer) {
    shader_space space = shader_value_of(routine, pointer).space;
    return space == SHADER_LOCAL  ? "LOCAL"
           : space == SHADER_LANE ? "LANE"
           : space == SHADER_ANY  ? "ANY"
                                  : "GLOBAL";
}

static void print_address(const shader_routine *routine, LLVMValueRef address) {
    LLVMTypeRef type = NULL;
    unsigned long long fixed = 0;
    shader_print(routine, address, "$0");
    for (int i = 1; i < LLVMGetNumOperands(address); i++) {
        unsigned long long step = shader_index_step(routine, address, i, &type, &fixed);
        if (!step)
            continue;
        fputs(" + uint64_t(", routine->out);
        print_signed(routine, LLVMGetOperand(address, (unsigned)i));
        fprintf(routine->out, ") * %lluul", step);
    }
    if (fixed)
        fprintf(routine->out, " + %lluul", fixed);
}

/* The functions that turn a value's bits into it, and back. */
static const char *from_bits(LLVMValueRef value) {
    return is_a(value, LLVMFloatTypeKind)    ? "float_of_bits"
           : is_a(value, LLVMDoubleTypeKind) ? "real_of_bits"
                                             : "";
}

static const char *to_bits(LLVMValueRef value) {
    return is_a(value, LLVMFloatTypeKind)    ? "floatBitsToUint"
           : is_a(value, LLVMDoubleTypeKind) ? "real_bits"
                                             : "";
}

/* Values start on a word, or else are narrower and lie within one. */
static unsigned access_width(const shader_routine *routine, LLVMValueRef value) {
    unsigned width = width_of(value);
    if (width > 16 && width % 32)
        shader_refuse(routine, value, "it reads or writes an odd part of a word");
    return width < 32 ? 8 : width;
}

static void print_load(const shader_routine *routine, LLVMValueRef load) {
    fprintf(routine->out, "%s(LOAD_%u(%s, ", from_bits(load), access_width(routine, load),
            space_name(routine, LLVMGetOperand(load, 0)));
    shader_print(routine, load, width_of(load) == 1 ? "$0) & 1u)" : "$0))");
}

/* What follows the place, in a STORE. */
static void print_stored(const shader_routine *routine, LLVMValueRef value) {
    fprintf(routine->out, ", %s(", to_bits(value));
    shader_print_value(routine, value);
    fprintf(routine->out, width_of(value) < 32 ? "), %u);\n" : "));\n",
            (width_of(value) + 7) / 8 * 8);
}

static void print_store(const shader_routine *routine, LLVMValueRef store) {
    fprintf(routine->out, "STORE_%u(%s, ", access_width(routine, LLVMGetOperand(store, 0)),
            space_name(routine, LLVMGetOperand(store, 1)));
    shader_print(routine, store, "$1");
    print_stored(routine, LLVMGetOperand(store, 0));
}

void shader_print_table(const shader_routine *routine, LLVMValueRef constant,
                        unsigned long long offset) {
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsAConstantAggregateZero(constant)) {
        fprintf(routine->out, "FILL(LOCAL, %lluul, 0u, %llu)\n", offset,
                LLVMABISizeOfType(routine->layout, type));
    } else if (is_a(constant, LLVMStructTypeKind)) {
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            shader_print_table(routine, LLVMGetOperand(constant, i),
                               offset + LLVMOffsetOfElement(routine->layout, type, i));
    } else if (is_a(constant, LLVMArrayTypeKind)) {
        for (unsigned i = 0; i < LLVMGetArrayLength(type); i++)
            shader_print_table(
                routine,
                LLVMIsAConstantDataArray(constant) ? LLVMGetElementAsConstant(constant, i)
                                                   : LLVMGetOperand(constant, i),
                offset + i * LLVMABISizeOfType(routine->layout, LLVMGetElementType(type)));
    } else {
        fprintf(routine->out, "STORE_%u(LOCAL, %lluul", access_width(routine, constant), offset);
        print_stored(routine, constant);
    }
}

/* A memset or a memcpy. */
static void print_block_move(const shader_routine *routine, LLVMValueRef call) {
    const char *to = space_name(routine, LLVMGetOperand(call, 0));
    if (LLVMIsAMemSetInst(call))
        fprintf(routine->out, "FILL(%s, ", to);
    else
        fprintf(routine->out, "COPY(%s, %s, ", to, space_name(routine, LLVMGetOperand(call, 1)));
    shader_print(routine, call, "$0, $1, $2)\n");
}

/* ---- Statements ---- */

static void print_operation(const shader_routine *routine, LLVMValueRef instruction) {
    size_t opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode >= sizeof operations / sizeof *operations || !operations[opcode].any)
        shader_refuse(routine, instruction, "it has an operation that shaders lack");
    LLVMValueRef first = LLVMGetOperand(instruction, 0);
    if (width_of(first) > 64 || is_a(first, LLVMVectorTypeKind))
        shader_refuse(routine, instruction, "it works on a type that shaders lack");
    bool is_real = is_a(instruction, LLVMDoubleTypeKind) || is_a(first, LLVMDoubleTypeKind);
    const char *special = is_real                      ? operations[opcode].real
                          : width_of(instruction) == 1 ? operations[opcode].truth
                                                       : NULL;
    shader_print(routine, instruction, special ? special : operations[opcode].any);
}

static void print_expression(const shader_routine *routine, LLVMValueRef instruction) {
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMAlloca:
        fprintf(routine->out, "LOCAL_TAG + %lluul",
                routine->values[shader_number(instruction)].offset);
        break;
    case LLVMGetElementPtr:
        print_address(routine, instruction);
        break;
    case LLVMLoad:
        print_load(routine, instruction);
        break;
    case LLVMCall:
        print_call(routine, instruction);
        break;
    case LLVMBitCast:
        fprintf(routine->out, "%s(%s(", from_bits(instruction),
                to_bits(LLVMGetOperand(instruction, 0)));
        shader_print(routine, instruction, "$0))");
        break;
    case LLVMExtractElement:
        shader_print(routine, instruction,
                     width_of(LLVMGetOperand(instruction, 0)) == 128 ? "$0[uint($1)]" : "$0");
        break;
    case LLVMICmp:
        shader_print(routine, instruction, integer_tests[LLVMGetICmpPredicate(instruction)]);
        break;
    case LLVMFCmp:
        shader_print(routine, instruction, float_tests[LLVMGetFCmpPredicate(instruction)]);
        break;
    default:
        print_operation(routine, instruction);
    }
}

void shader_print_statement(const shader_routine *routine, LLVMValueRef instruction) {
    if (LLVMIsAStoreInst(instruction)) {
        print_store(routine, instruction);
    } else if (LLVMIsAMemSetInst(instruction) || LLVMIsAMemCpyInst(instruction)) {
        print_block_move(routine, instruction);
    } else if (!is_a(instruction, LLVMVoidTypeKind)) {
        unsigned width = width_of(instruction);
        shader_print(routine, instruction, "$t $v = $t(");
        print_expression(routine, instruction);
        fputc(')', routine->out);
        if (width > 1 && width % 32)
            fprintf(routine->out, " & %#llx%s", (1ULL << width) - 1, width > 32 ? "ul" : "u");
        fputs(";\n", routine->out);
    } else if (!LLVMIsAIntrinsicInst(instruction) || LLVMIsAMemIntrinsic(instruction)) {
        print_call(routine, instruction); /* the other intrinsics that give nothing are hints */
        fputs(";\n", routine->out);
    }
}
