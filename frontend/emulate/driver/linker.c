/* The cuLink family, which links relocatable GPU code into a cubin. */
#include "frontend/emulate/core/images.h"
#include "frontend/emulate/driver/api.h"
#include "frontend/emulate/folder.h"

#include <string.h>

struct CUlinkState_st {
    struct jit_request request;
    ARRAY(struct code_file) inputs;
    struct code_file cubin;
};

static enum status create(unsigned count, const CUjit_option *options, void **values, CUlinkState *link)
{
    struct jit_request request = {.options.is_relocatable = true};
    RETURN_IF_REFUSED(jit_request_read(&request, options, values, count));
    RETURN_IF_REFUSED(answer(link, must_have(calloc(1, sizeof **link))));
    (*link)->request = request;
    return STATUS_OK;
}

static enum status add(CUlinkState link, CUjitInputType type, const char *data, size_t bytes, unsigned option_count,
                       const CUjit_option *options, void **values)
{
    static const char *const extensions[] = {[CU_JIT_INPUT_CUBIN] = "cubin",
                                             [CU_JIT_INPUT_FATBINARY] = "fatbin",
                                             [CU_JIT_INPUT_OBJECT] = "o",
                                             [CU_JIT_INPUT_LIBRARY] = "a"};
    if (!link)
        return refuse(STATUS_INVALID_HANDLE, "the link is null");
    RETURN_IF_REFUSED(data && bytes ? STATUS_OK : refuse_null());
    RETURN_IF_REFUSED(check_range("a kind of input", (int)type, 0, CU_JIT_INPUT_LIBRARY));
    struct jit_request request = link->request;
    RETURN_IF_REFUSED(jit_request_read(&request, options, values, option_count));
    struct code_file input = {memcpy(must_have(calloc(bytes + 1, 1)), data, bytes), bytes, extensions[type]};
    if (type == CU_JIT_INPUT_PTX) {
        struct error cause;
        char *ptx = input.data;
        enum status status = ptx_compile(ptx, request.options, &input, &cause);
        free(ptx);
        if (status)
            return jit_request_answer(&request, status, &cause);
    }
    must_push(&link->inputs, input);
    return STATUS_OK;
}

static enum status add_file(CUlinkState link, CUjitInputType type, const char *path, unsigned option_count,
                            const CUjit_option *options, void **values)
{
    struct error cause;
    size_t bytes;
    if (!path)
        return refuse_null();
    char *data = file_contents(path, &bytes, &cause);
    enum status status = data ? add(link, type, data, bytes, option_count, options, values)
                              : refuse(STATUS_FILE_NOT_FOUND, "%s", cause.message);
    free(data);
    return status;
}

/* The link keeps the cubin until it is destroyed. */
static enum status complete(CUlinkState link, void **cubin, size_t *bytes)
{
    struct error cause;
    if (!link)
        return refuse(STATUS_INVALID_HANDLE, "the link is null");
    bool is_linked =
        link->cubin.data || jit_link(link->inputs.items, link->inputs.count, module_target_sm(), &link->cubin, &cause);
    RETURN_IF_REFUSED(jit_request_answer(&link->request, is_linked ? STATUS_OK : STATUS_INVALID_SOURCE, &cause));
    if (bytes)
        *bytes = link->cubin.bytes;
    return answer(cubin, link->cubin.data);
}

static enum status destroy(CUlinkState link)
{
    if (!link)
        return refuse(STATUS_INVALID_HANDLE, "the link is null");
    for (size_t i = 0; i < link->inputs.count; i++)
        free(link->inputs.items[i].data);
    array_free(&link->inputs);
    free(link->cubin.data);
    free(link);
    return STATUS_OK;
}

DRIVER_CALL(cuLinkCreate(unsigned numOptions, CUjit_option *options, void **optionValues, CUlinkState *stateOut),
            create(numOptions, options, optionValues, stateOut))
/* An input's name is only for messages. */
DRIVER_CALL(cuLinkAddData(CUlinkState state, CUjitInputType type, void *data, size_t size, const char *name,
                          unsigned numOptions, CUjit_option *options, void **optionValues),
            ((void)name, add(state, type, data, size, numOptions, options, optionValues)))
DRIVER_CALL(cuLinkAddFile(CUlinkState state, CUjitInputType type, const char *path, unsigned numOptions,
                          CUjit_option *options, void **optionValues),
            add_file(state, type, path, numOptions, options, optionValues))
DRIVER_CALL(cuLinkComplete(CUlinkState state, void **cubinOut, size_t *sizeOut), complete(state, cubinOut, sizeOut))
DRIVER_CALL(cuLinkDestroy(CUlinkState state), destroy(state))
