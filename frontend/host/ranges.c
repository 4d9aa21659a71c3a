/* NVTX loads the library that NVTX_INJECTION64_PATH names and lets it fill a table of functions, so ranges are seen
 * even before CUDA starts. All domains share one stack. */
#include "frontend/host/ranges.h"

#include "frontend/host/marks.h"

#include <stdio.h>
#include <string.h>
#include <wchar.h>

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

enum { MAX_DEPTH = 64, PATH_BYTES = 8192 }; /* names past either are left out; one of PyTorch's can take 300 bytes */

static _Thread_local struct {
    char path[PATH_BYTES];
    unsigned short outer_lengths[MAX_DEPTH];
    int depth;
} open_ranges;

const char *ranges_now_open(void)
{
    return open_ranges.path[0] ? open_ranges.path : NULL;
}

static int push(const char *name)
{
    size_t length = strlen(open_ranges.path);
    if (marks_take_range(name, open_ranges.depth))
        name = NULL;
    if (open_ranges.depth < MAX_DEPTH) {
        open_ranges.outer_lengths[open_ranges.depth] = (unsigned short)length;
        if (name && length + 1 + strlen(name) < PATH_BYTES)
            snprintf(open_ranges.path + length, PATH_BYTES - length, "%s%s", length ? "/" : "", name);
    }
    return open_ranges.depth++;
}

static int pop(void)
{
    if (open_ranges.depth == 0)
        return -1;
    if (--open_ranges.depth < MAX_DEPTH)
        open_ranges.path[open_ranges.outer_lengths[open_ranges.depth]] = '\0';
    marks_end_range(open_ranges.depth);
    return open_ranges.depth;
}

static int push_wide(const wchar_t *name)
{
    char narrow[PATH_BYTES];
    return push(name && snprintf(narrow, sizeof narrow, "%ls", name) >= 0 ? narrow : NULL);
}

/* A registered string's handle is a copy of the string. */
static int push_described(const nvtxEventAttributes_t *range)
{
    if (!range || range->messageType == NVTX_MESSAGE_UNKNOWN)
        return push(NULL);
    return range->messageType == NVTX_MESSAGE_TYPE_UNICODE ? push_wide(range->message.unicode)
                                                           : push(range->message.ascii);
}

static nvtxStringHandle_t register_string(nvtxDomainHandle_t domain, const char *text)
{
    (void)domain;
    return text ? (nvtxStringHandle_t)strdup(text) : NULL;
}

static int push_in_domain(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *range)
{
    (void)domain;
    return push_described(range);
}

static int pop_in_domain(nvtxDomainHandle_t domain)
{
    (void)domain;
    return pop();
}

/* NOLINTNEXTLINE(readability-identifier-naming): NVTX's name for it */
__attribute__((visibility("default"))) int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_export_table)
{
    static const struct {
        NvtxCallbackModule module;
        unsigned id;
        NvtxFunctionPointer function;
    } hooks[] = {
        {NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_RangePushA, (NvtxFunctionPointer)push},
        {NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_RangePushW, (NvtxFunctionPointer)push_wide},
        {NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_RangePushEx, (NvtxFunctionPointer)push_described},
        {NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_RangePop, (NvtxFunctionPointer)pop},
        {NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_DomainRegisterStringA, (NvtxFunctionPointer)register_string},
        {NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_DomainRangePushEx, (NvtxFunctionPointer)push_in_domain},
        {NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_DomainRangePop, (NvtxFunctionPointer)pop_in_domain},
    };
    const NvtxExportTableCallbacks *callbacks = get_export_table(NVTX_ETID_CALLBACKS);
    for (size_t i = 0; callbacks && i < sizeof hooks / sizeof hooks[0]; i++) {
        NvtxFunctionTable table = NULL;
        unsigned count = 0;
        if (callbacks->GetModuleFunctionTable(hooks[i].module, &table, &count) && hooks[i].id < count &&
            table[hooks[i].id])
            *table[hooks[i].id] = hooks[i].function;
    }
    return callbacks != NULL;
}
