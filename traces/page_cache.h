/* A launch's inflated pages: those that a cursor stands on, and the most recently used others within a budget. */
#ifndef TRACES_PAGE_CACHE_H
#define TRACES_PAGE_CACHE_H

#include "traces/directory.h"

#include <sys/queue.h>

struct page {
    struct sink content; /* padded */
    uint32_t number, users;
    TAILQ_ENTRY(page) idle;
};

/* The caller keeps other threads out. */
struct page_cache {
    const struct record_input *input;
    const struct directory *directory;
    struct page **pages; /* by number; NULL if not in memory */
    TAILQ_HEAD(, page) idle;
    size_t idle_bytes;
};

/* False if memory ran out. */
bool page_cache_init(struct page_cache *cache, const struct record_input *input, const struct directory *directory);
void page_cache_free(struct page_cache *cache);
struct page *page_acquire(struct page_cache *cache, uint32_t number, struct error *error);
void page_release(struct page_cache *cache, struct page *page);

#endif
