/* translate GLSL TABLE BITCODE...: writes every kernel and task as a GLSL function, and a table in
 * C that leads from each kernel to its functions. They are found by their sections, which are
 * "value KERNEL", "gradient KERNEL" and "task". */
#include "tools/shader/routine.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Config/llvm-config.h>
#include <stdlib.h>
#include <string.h>

/* What comes before ThinLTO's link is the usual simplifying, without the vectorising. */
#define PASSES                                                                                     \
    "globaldce,always-inline,globaldce,function(sroa,scalarizer),thinlto-pre-link<O2>,"            \
    "function(scalarizer,instcombine,lower" SWITCH ",fix-irreducible,loop-simplify,lcssa)"
#if LLVM_VERSION_MAJOR < 19
#define SWITCH "switch"
#else
#define SWITCH "-switch"
#endif

static _Noreturn void give_up(const char *subject, const char *why) {
    fprintf(stderr, "%s: %s\n", subject, why);
    exit(1);
}

_Noreturn void shader_refuse(const shader_routine *routine, LLVMValueRef culprit, const char *why) {
    fprintf(stderr, "%s has no form for a GPU, since %s:\n%s\n",
            LLVMGetValueName2(routine->function, &(size_t){0}), why,
            LLVMPrintValueToString(culprit));
    exit(1);
}

void *shader_allocate(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory)
        give_up("translate", "out of memory");
    return memory;
}

/* ---- Linking and optimising ---- */

static LLVMModuleRef read_module(const char *path) {
    LLVMMemoryBufferRef bytes = NULL;
    LLVMModuleRef module = NULL;
    char *message = NULL;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &bytes, &message) ||
        LLVMParseBitcode2(bytes, &module))
        give_up(path, message ? message : "it is not LLVM's bitcode");
    /* The host's layout, but with no reason to widen or narrow a 32-bit number. */
    LLVMSetDataLayout(module, "e-i64:64-n32");
    return module;
}

static const char *section_of(LLVMValueRef function) {
    return LLVMGetSection(function) ? LLVMGetSection(function) : "";
}

static void optimise(LLVMModuleRef module) {
    LLVMAttributeRef always = LLVMCreateEnumAttribute(
        LLVMGetModuleContext(module), LLVMGetEnumAttributeKindForName("alwaysinline", 12), 0);
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function)) {
        if (LLVMIsDeclaration(function) || *section_of(function))
            continue;
        LLVMSetLinkage(function, LLVMInternalLinkage);
        LLVMAddAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, always);
    }
    LLVMErrorRef error = LLVMRunPasses(module, PASSES, NULL, LLVMCreatePassBuilderOptions());
    if (error)
        give_up("LLVM", LLVMGetErrorMessage(error));
}

/* ---- Writing ---- */

typedef struct translation {
    char *body;
    size_t instructions;
} translation;

static translation translate(LLVMValueRef function, shader_space argument) {
    translation result;
    size_t size = 0;
    shader_routine routine = {function, LLVMGetModuleDataLayout(LLVMGetGlobalParent(function)),
                              .out = open_memstream(&result.body, &size)};
    shader_survey(&routine, argument);
    shader_print_body(&routine);
    fclose(routine.out);
    free(routine.values);
    result.instructions = routine.value_count;
    return result;
}

typedef struct output {
    FILE *glsl, *table;
    int form_count;
} output;

/* A kernel that has no use for gradients has just one form. */
static void write_kernel(output *out, LLVMModuleRef module, const char *name) {
    static const char *const suffixes[] = {"value", "gradient"};
    translation forms[2];
    fprintf(out->table, "    KERNEL(%s", name);
    for (int i = 0; i < 2; i++) {
        char full[256];
        snprintf(full, sizeof full, "%s_%s", name, suffixes[i]);
        forms[i] = translate(LLVMGetNamedFunction(module, full), SHADER_CALL);
        if (i == 0 || strcmp(forms[0].body, forms[1].body) != 0)
            fprintf(out->glsl, "// %s\nvoid form_%d(uint64_t v0) {\n%s}\n", full, out->form_count++,
                    forms[i].body);
        fprintf(out->table, ", {%d, %zu}", out->form_count - 1, forms[i].instructions);
    }
    fputs(") \\\n", out->table);
    free(forms[0].body);
    free(forms[1].body);
}

static void write_kernels(output *out, LLVMModuleRef module) {
    fputs("#include \"engine/device/shader.h\"\n#define KERNELS \\\n", out->table);
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        if (strncmp(section_of(function), "value ", 6) == 0)
            write_kernel(out, module, section_of(function) + 6);
    fputs("\n#define KERNEL(name, ...) brine_kernel name;\nKERNELS\n#undef KERNEL\n"
          "#define KERNEL(name, ...) {name, {__VA_ARGS__}},\n"
          "const brine_shader_kernel brine_shader_kernels[] = {KERNELS {0}};\n",
          out->table);
    fprintf(out->table, "_Static_assert(%d <= BRINE_MAX_FORMS, \"raise it\");\n", out->form_count);
    fputs("void brine_run_form(uint form, uint64_t call) {\nswitch (form) {\n", out->glsl);
    for (int form = 0; form < out->form_count; form++)
        fprintf(out->glsl, "case %d: form_%d(call); break;\n", form, form);
    fputs("}\n}\n", out->glsl);
}

static void write_tasks(FILE *glsl, LLVMModuleRef module) {
    for (int pass = 0; pass < 2; pass++) {
        fputs(pass ? "void run_task(uint64_t job, uint index) {\n" : "", glsl);
        for (LLVMValueRef task = LLVMGetFirstFunction(module); task;
             task = LLVMGetNextFunction(task)) {
            const char *name = LLVMGetValueName2(task, &(size_t){0});
            if (strcmp(section_of(task), "task") != 0)
                continue;
            if (pass) {
                fprintf(glsl, "task_%s(job, index);\n", name);
                continue;
            }
            char *body = translate(task, SHADER_GLOBAL).body;
            fprintf(glsl, "void task_%s(uint64_t v0, uint v1) {\n%s}\n", name, body);
            free(body);
        }
    }
    fputs("}\n", glsl);
}

int main(int count, char **arguments) {
    if (count < 4)
        give_up("usage", "translate GLSL TABLE BITCODE...");
    LLVMModuleRef module = read_module(arguments[3]);
    for (int i = 4; i < count; i++)
        if (LLVMLinkModules2(module, read_module(arguments[i])))
            give_up(arguments[i], "it cannot be linked");
    optimise(module);
    output out = {fopen(arguments[1], "w"), fopen(arguments[2], "w")};
    if (!out.glsl || !out.table)
        give_up(arguments[out.glsl ? 2 : 1], "it cannot be written");
    write_kernels(&out, module);
    write_tasks(out.glsl, module);
    return fclose(out.glsl) | fclose(out.table);
}
