#include "sim/pages.h"

#include "common/numbers.h"

#include <sys/mman.h>

#define HUGE_PAGE_BYTES (2 * MIB) /* Linux aligns a mapping to them only if it is a whole number of them */

void *pages_allocate(size_t bytes)
{
    bytes = round_up(bytes, HUGE_PAGE_BYTES);
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    madvise(pages, bytes, MADV_HUGEPAGE); /* only a hint */
    return pages;
}

void pages_free(void *pages, size_t bytes)
{
    if (pages)
        munmap(pages, round_up(bytes, HUGE_PAGE_BYTES));
}
