/* A copy is a second module made from the same cubin. It shares the original's __device__ variables by address. */
#include "frontend/capture/inject/kernels.h"

#include "common/names.h"
#include "common/text.h"
#include "frontend/capture/inject/modules.h"
#include "frontend/capture/inject/process.h"
#include "frontend/capture/inject/recording.h"
#include "frontend/capture/settings.h"

#define CONSTANTS_SECTION ".nv.constant3"
#define VARIABLES_SECTION ".nv.global" /* those with initial values have a suffix */

static ARRAY(struct kernel *) kernels;
static struct name_filter filter;

bool kernels_start(struct error *error)
{
    return name_filter_compile(&filter, process_setting_is_on(SETTING_KERNEL) ? getenv(SETTING_KERNEL) : NULL, error);
}

bool kernels_are_filtered(void)
{
    return filter.is_set;
}

static void discard(struct kernel *kernel)
{
    modules_set_own(true);
    if (kernel->copy_module && kernel->context_id == recording_context(NULL))
        cuda.cuModuleUnload(kernel->copy_module);
    modules_set_own(false);
    instrumented_kernel_free(&kernel->instrumented);
    array_free(&kernel->constants);
    free(kernel->name);
    free(kernel);
}

static void drop_unloaded(void)
{
    static uint64_t seen_unload_count;
    uint64_t unload_count = modules_unload_count();
    if (unload_count == seen_unload_count)
        return;
    seen_unload_count = unload_count;
    size_t kept = 0;
    for (size_t i = 0; i < kernels.count; i++) {
        if (modules_is_loaded(kernels.items[i]->cubin_serial))
            kernels.items[kept++] = kernels.items[i];
        else
            discard(kernels.items[i]);
    }
    kernels.count = kept;
}

static struct kernel *add_kernel(CUfunction function, uint64_t context_id)
{
    const char *name = NULL;
    struct error error;
    if (cuda.cuFuncGetName(&name, function) != CUDA_SUCCESS)
        name = "a kernel without a name";
    struct kernel *kernel = calloc(1, sizeof *kernel);
    if (kernel) {
        *kernel = (struct kernel){function, context_id, .name = strdup(name), name_filter_keeps(&filter, name)};
        if (kernel->name && array_push(&kernels, kernel))
            return kernel;
        discard(kernel);
    }
    (void)fail_out_of_memory(&error);
    recording_fail(&error);
    return NULL;
}

struct kernel *kernel_of(CUfunction handle)
{
    CUfunction function = modules_resolve(handle);
    uint64_t context_id = recording_context(NULL);
    drop_unloaded();
    for (size_t i = 0; i < kernels.count; i++)
        if (kernels.items[i]->original == function && kernels.items[i]->context_id == context_id)
            return kernels.items[i];
    return function ? add_kernel(function, context_id) : NULL;
}

static int attribute_of(CUfunction function, CUfunction_attribute attribute)
{
    int value = 0;
    return cuda.cuFuncGetAttribute(&value, attribute, function) == CUDA_SUCCESS ? value : 0;
}

int kernel_attribute(const struct kernel *kernel, CUfunction_attribute attribute)
{
    return attribute_of(kernel->original, attribute);
}

/* ---- Making the copy. ---- */

static const char *section_of(const struct cubin *cubin, const struct cubin_symbol *symbol)
{
    return symbol->bytes && symbol->section ? cubin->sections[symbol->section].name : "";
}

/* The driver hides some variables. Those with initial values are strings and tables, of which the copy may have its
 * own, and those of one byte are empty objects. Any other holds state that the two modules would not share. */
static bool locate_variables(const struct cubin *cubin, CUmodule module, uint64_t *addresses, struct error *error)
{
    for (uint32_t i = 0; i < cubin->symbol_count; i++) {
        const struct cubin_symbol *symbol = &cubin->symbols[i];
        const char *section = section_of(cubin, symbol);
        CUdeviceptr address = 0;
        if (!text_starts_with(section, VARIABLES_SECTION) && strcmp(section, CONSTANTS_SECTION) != 0)
            continue;
        if (cuda.cuModuleGetGlobal(&address, NULL, module, symbol->name) == CUDA_SUCCESS)
            addresses[i] = address;
        else if (strcmp(section, VARIABLES_SECTION) == 0 && symbol->bytes > 1)
            return fail(error, "the driver does not tell where its variable %s is", symbol->name);
    }
    return true;
}

static bool pair_constants(struct kernel *kernel, const struct cubin *cubin, const uint64_t *addresses,
                           struct error *error)
{
    for (uint32_t i = 0; i < cubin->symbol_count; i++) {
        struct mirrored_constant constant = {.original = addresses[i]};
        if (!addresses[i] || strcmp(section_of(cubin, &cubin->symbols[i]), CONSTANTS_SECTION) != 0)
            continue;
        if (!driver_did(
                cuda.cuModuleGetGlobal(&constant.copy, &constant.bytes, kernel->copy_module, cubin->symbols[i].name),
                "find a constant of its probed copy", error))
            return false;
        if (!array_push(&kernel->constants, constant))
            return fail_out_of_memory(error);
    }
    return true;
}

static bool load_copy(struct kernel *kernel, const struct cubin *cubin, const uint64_t *addresses, struct error *error)
{
    static const char action[] = "load its probed copy";
    modules_set_own(true);
    bool is_done =
        driver_did(cuda.cuModuleLoadData(&kernel->copy_module, kernel->instrumented.image), action, error) &&
        driver_did(cuda.cuModuleGetFunction(&kernel->copy, kernel->copy_module, kernel->name), action, error) &&
        driver_did(cuda.cuFuncLoad(kernel->copy), action, error) && pair_constants(kernel, cubin, addresses, error);
    modules_set_own(false);
    free(kernel->instrumented.image);
    kernel->instrumented.image = NULL;
    return is_done;
}

static bool store_code(struct kernel *kernel, struct error *error)
{
    struct sass_code *code = &kernel->instrumented.code;
    if (process_setting_is_on(SETTING_NO_LISTING))
        for (uint32_t i = 0; i < code->code.instruction_count; i++)
            code->instructions[i].text = NULL;
    return trace_writer_add_code(recording_writer(), &code->code, &kernel->code_id, error);
}

/* 0 also stands for a count that is not known. */
static uint32_t count_barriers(const struct cubin *cubin, const char *name)
{
    struct cubin_kernel info;
    struct error ignored;
    if (!cubin_kernel_open(cubin, name, &info, &ignored))
        return 0;
    uint32_t count = info.barrier_count;
    cubin_kernel_close(&info);
    return count;
}

static bool make_copy(struct kernel *kernel, const struct context *context, struct error *error)
{
    CUmodule module = NULL;
    cuda.cuFuncGetModule(&module, kernel->original);
    const struct cubin *cubin = module ? modules_cubin(module, kernel->name, &kernel->cubin_serial) : NULL;
    if (!cubin)
        return fail(error, "the driver did not show which code it was loaded from");
    kernel->barrier_count = count_barriers(cubin, kernel->name);
    uint64_t *addresses = calloc(cubin->symbol_count, sizeof *addresses);
    bool is_done =
        (addresses || fail_out_of_memory(error)) && locate_variables(cubin, module, addresses, error) &&
        instrument_kernel(&kernel->instrumented, cubin, kernel->name, addresses, &context->rings.layout, error) &&
        load_copy(kernel, cubin, addresses, error) && store_code(kernel, error);
    free(addresses);
    return is_done;
}

static bool mirror_attributes(const struct kernel *kernel, struct error *error)
{
    static const CUfunction_attribute settable[] = {
        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,     CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
        CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT,           CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH,
    };
    for (size_t i = 0; i < COUNT_OF(settable); i++) {
        int wanted = kernel_attribute(kernel, settable[i]);
        if (wanted != attribute_of(kernel->copy, settable[i]) &&
            !driver_did(cuda.cuFuncSetAttribute(kernel->copy, settable[i], wanted), "set up its probed copy", error))
            return false;
    }
    return true;
}

bool kernel_ready_copy(struct kernel *kernel, const struct context *context, CUstream stream, struct error *error)
{
    if (kernel->refusal.message[0] || (!kernel->copy && !make_copy(kernel, context, &kernel->refusal))) {
        *error = kernel->refusal;
        return false;
    }
    bool is_done = mirror_attributes(kernel, error);
    for (size_t i = 0; is_done && i < kernel->constants.count; i++) {
        const struct mirrored_constant *constant = &kernel->constants.items[i];
        is_done = driver_did(cuda.cuMemcpyDtoDAsync(constant->copy, constant->original, constant->bytes, stream),
                             "copy its constants", error);
    }
    return is_done;
}
