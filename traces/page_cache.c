#include "traces/page_cache.h"

enum { IDLE_BYTES = 64 << 20 };

bool page_cache_init(struct page_cache *cache, const struct record_input *input, const struct directory *directory)
{
    *cache = (struct page_cache){.input = input, .directory = directory};
    TAILQ_INIT(&cache->idle);
    cache->pages = (struct page **)calloc(directory->page_offsets.count + 1, sizeof(struct page *));
    return cache->pages;
}

static size_t page_bytes(const struct page *page)
{
    return sizeof *page + page->content.capacity;
}

static void free_page(struct page *page)
{
    if (page)
        free(page->content.items);
    free(page);
}

void page_cache_free(struct page_cache *cache)
{
    for (size_t i = 0; cache->pages && i < cache->directory->page_offsets.count; i++)
        free_page(cache->pages[i]);
    free((void *)cache->pages);
}

static void end_idleness(struct page_cache *cache, struct page *page)
{
    TAILQ_REMOVE(&cache->idle, page, idle);
    cache->idle_bytes -= page_bytes(page);
}

struct page *page_acquire(struct page_cache *cache, uint32_t number, struct error *error)
{
    struct page *page = cache->pages[number];
    if (page) {
        if (page->users++ == 0)
            end_idleness(cache, page);
        return page;
    }
    page = calloc(1, sizeof *page);
    if (!(page || fail_out_of_memory(error)) ||
        !record_input_read(cache->input, cache->directory->page_offsets.items[number], RECORD_PAGE, &page->content,
                           error)) {
        free_page(page);
        return NULL;
    }
    page->number = number;
    page->users = 1;
    cache->pages[number] = page;
    return page;
}

void page_release(struct page_cache *cache, struct page *page)
{
    if (--page->users)
        return;
    TAILQ_INSERT_TAIL(&cache->idle, page, idle);
    cache->idle_bytes += page_bytes(page);
    for (struct page *oldest = TAILQ_FIRST(&cache->idle); cache->idle_bytes > IDLE_BYTES;) {
        struct page *next = TAILQ_NEXT(oldest, idle);
        end_idleness(cache, oldest);
        cache->pages[oldest->number] = NULL;
        free_page(oldest);
        oldest = next;
    }
}
