#include "frontend/emulate/core/images.h"

#include "frontend/emulate/folder.h"

#include <elf.h>
#include <string.h>

/* The other options change nothing in code that is compiled with no debugger and no link-time optimization. */
enum jit_option {
    JIT_MAX_REGISTERS = 0,
    JIT_WALL_TIME = 2,
    JIT_INFO_LOG = 3,
    JIT_INFO_LOG_BYTES = 4,
    JIT_ERROR_LOG = 5,
    JIT_ERROR_LOG_BYTES = 6,
    JIT_OPTIMIZATION_LEVEL = 7,
    JIT_CACHE_MODE = 14,
    JIT_GLOBAL_SYMBOL_COUNT = 19,
    JIT_LAST_OPTION = 34,
};

enum { HIGHEST_PTXAS_LEVEL = 3, MAX_CUBIN_BYTES = 1 << 30 };

static enum status read_option(struct jit_request *request, unsigned option, void **value)
{
    static const char *const load_caches[] = {NULL, "cg", "ca"};
    unsigned number = (unsigned)(uintptr_t)*value;
    switch (option) {
    case JIT_MAX_REGISTERS:
        return answer(&request->options.max_registers, number);
    case JIT_WALL_TIME:
        return answer(&request->wall_time_ms, value);
    case JIT_INFO_LOG:
        return answer(&request->info_log, *value);
    case JIT_INFO_LOG_BYTES:
        return answer(&request->info_log_bytes, value);
    case JIT_ERROR_LOG:
        return answer(&request->error_log, *value);
    case JIT_ERROR_LOG_BYTES:
        return answer(&request->error_log_bytes, value);
    case JIT_OPTIMIZATION_LEVEL:
        return answer(&request->options.optimization_level, 1 + (uint32_t)min_u64(number, HIGHEST_PTXAS_LEVEL));
    case JIT_CACHE_MODE:
        RETURN_IF_REFUSED(check_range("a cache mode", (int)number, 0, (int)COUNT_OF(load_caches) - 1));
        return answer(&request->options.load_cache, load_caches[number]);
    case JIT_GLOBAL_SYMBOL_COUNT:
        if (number)
            core_unsupported("CU_JIT_GLOBAL_SYMBOL_NAMES");
        return STATUS_OK;
    default:
        return check_range("a compiler option", (int)option, 0, JIT_LAST_OPTION);
    }
}

enum status jit_request_read(struct jit_request *request, const unsigned *options, void **values, unsigned count)
{
    if (count && (!options || !values))
        return refuse_null();
    for (unsigned i = 0; i < count; i++)
        RETURN_IF_REFUSED(read_option(request, options[i], &values[i]));
    return STATUS_OK;
}

/* An empty log leaves the room as it is, since a link writes to the same log several times. */
static void write_log(char *log, void **bytes, const char *text)
{
    size_t room = bytes ? (unsigned)(uintptr_t)*bytes : 0;
    if (!log || !room)
        return;
    snprintf(log, room, "%s", text);
    if (*text)
        *bytes = as_pointer(strlen(log));
}

enum status jit_request_answer(const struct jit_request *request, enum status status, const struct error *cause)
{
    write_log(request->info_log, request->info_log_bytes, "");
    write_log(request->error_log, request->error_log_bytes, status ? cause->message : "");
    if (request->wall_time_ms)
        *request->wall_time_ms = NULL;
    return status ? refuse(status, "%s", cause->message) : STATUS_OK;
}

/* A program gives no size with an image. A cubin ends with its table of sections or of segments. */
static uint64_t cubin_bytes(const void *image)
{
    Elf64_Ehdr header;
    memcpy(&header, image, sizeof header);
    if (header.e_machine != EM_CUDA || header.e_shoff > MAX_CUBIN_BYTES || header.e_phoff > MAX_CUBIN_BYTES)
        return 0;
    uint64_t bytes = max_u64(header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize,
                             header.e_phoff + (uint64_t)header.e_phnum * header.e_phentsize);
    return max_u64(bytes, sizeof header);
}

static enum status copy_cubin(const void *image, struct gpu_code *code, struct error *cause)
{
    struct cubin cubin;
    size_t bytes = cubin_bytes(image);
    if (!bytes)
        return error_set(cause, "the image is an ELF file, but no cubin"), STATUS_INVALID_IMAGE;
    if (!cubin_open(&cubin, image, bytes, cause))
        return STATUS_INVALID_IMAGE;
    code->virtual_sm = cubin.target_sm;
    cubin_close(&cubin);
    if (!cubin_runs_on(code->virtual_sm, module_target_sm())) {
        error_set(cause, "the cubin is for sm_%u; compile it for sm_%u", code->virtual_sm, module_target_sm());
        return STATUS_NO_BINARY;
    }
    code->cubin = (struct code_file){memcpy(must_have(malloc(bytes)), image, bytes), bytes, "cubin"};
    return STATUS_OK;
}

enum status ptx_compile(const char *ptx, struct jit_options options, struct code_file *cubin, struct error *cause)
{
    if (!ptx_target_sm(ptx))
        return error_set(cause, "the image is no cubin, no fat binary and no PTX"), STATUS_INVALID_IMAGE;
    return jit_compile(ptx, module_target_sm(), options, cubin, cause) ? STATUS_OK : STATUS_INVALID_PTX;
}

static enum status extract(const void *image, struct jit_options options, struct gpu_code *code, struct error *cause)
{
    if (strncmp(image, ELFMAG, SELFMAG) == 0)
        return copy_cubin(image, code, cause);
    const void *fatbin = fatbin_of_image(image);
    if (fatbin)
        return fatbin_extract(fatbin, module_target_sm(), options, code, cause) ? STATUS_OK : STATUS_NO_BINARY;
    code->virtual_sm = ptx_target_sm(image);
    return ptx_compile(image, options, &code->cubin, cause);
}

enum status image_load(struct module **module, const void *image, const struct jit_request *request)
{
    struct gpu_code code;
    struct error cause;
    if (!module || !image)
        return refuse_null();
    RETURN_IF_REFUSED(jit_request_answer(request, extract(image, request->options, &code, &cause), &cause));
    return answer(module, module_of_code(&code));
}

enum status image_load_file(struct module **module, const char *path, const struct jit_request *request)
{
    struct error cause;
    size_t bytes;
    if (!path)
        return refuse_null();
    char *image = file_contents(path, &bytes, &cause);
    if (!image)
        return refuse(STATUS_FILE_NOT_FOUND, "%s", cause.message);
    bool is_cut = strncmp(image, ELFMAG, SELFMAG) == 0 ? bytes < sizeof(Elf64_Ehdr) || cubin_bytes(image) > bytes
                                                       : !fatbin_fits(image, bytes);
    enum status status =
        is_cut ? refuse(STATUS_INVALID_IMAGE, "%s is cut short", path) : image_load(module, image, request);
    free(image);
    return status;
}
