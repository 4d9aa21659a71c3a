/* A CUDA runtime looks up the driver's calls before any tool is loaded, so the only sign of them is their names: in the
 * runtime's library, or in the program if the runtime is linked into that. */
#include "frontend/capture/inject/unseen_calls.h"

#include "common/array.h"
#include "frontend/capture/inject/libraries.h"

#include <link.h>

/* One name for each release that brought calls to follow. */
static const struct {
    unsigned release;
    const char *name;
} signs[] = {{12050, "cuCtxRecordEvent"},
             {12080, "cuMemcpyBatchAsync"},
             {13000, "cuMemPrefetchBatchAsync"},
             {13010, "cuMemcpyWithAttributesAsync"}};

/* The program itself has an empty path. */
static int holds_name(struct dl_phdr_info *object, size_t object_bytes, void *name)
{
    (void)object_bytes;
    if (object->dlpi_name[0] && !strstr(object->dlpi_name, "libcudart"))
        return false;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers */
        const void *start = (const void *)(object->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_R && !(segment->p_flags & PF_W) &&
            memmem(start, segment->p_filesz, name, strlen(name)))
            return true;
    }
    return false;
}

bool program_may_make_unseen_calls(void)
{
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (signs[i].release > cupti_release() && signs[i].release <= driver_release() &&
            dl_iterate_phdr(holds_name, (void *)signs[i].name))
            return true;
    return false;
}
