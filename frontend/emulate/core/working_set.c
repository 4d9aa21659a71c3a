#include "frontend/emulate/core/working_set.h"

#include "common/digest.h"
#include "common/hash_map.h"
#include "common/order.h"
#include "frontend/emulate/core/modules.h"

#include <string.h>

enum { BLOCK_BYTES = 512, WORD_BLOCKS = 64, PAGE_WORDS = 8, PAGE_BLOCKS = PAGE_WORDS * WORD_BLOCKS };
enum { CONSTANT_BANK_BYTES = 64 << 10 };

/* A bit for each block of one page of addresses. */
struct page_marks {
    uint64_t number;
    uint64_t read[PAGE_WORDS], written[PAGE_WORDS];
};

static ARRAY(struct page_marks) pages;
static HASH_MAP(uint64_t, size_t) page_places; /* by number: one more than the index in `pages` */
static size_t latest_place;

static struct page_marks *page_of(uint64_t number)
{
    if (latest_place && pages.items[latest_place - 1].number == number)
        return &pages.items[latest_place - 1];
    size_t *place = must_have(hash_map_insert(&page_places, &number));
    if (!*place) {
        must_push(&pages, (struct page_marks){.number = number});
        *place = pages.count;
    }
    latest_place = *place;
    return &pages.items[latest_place - 1];
}

static void note_access(void *context, uint64_t address, uint64_t bytes, bool is_write)
{
    (void)context;
    for (uint64_t block = address / BLOCK_BYTES; block < divide_up(address + bytes, BLOCK_BYTES); block++) {
        struct page_marks *page = page_of(block / PAGE_BLOCKS);
        (is_write ? page->written : page->read)[block % PAGE_BLOCKS / WORD_BLOCKS] |= UINT64_C(1)
                                                                                      << block % WORD_BLOCKS;
    }
}

/* The machine does not report reads of constant memory, so every variable that might lie there counts as read. */
static void note_variable(uint64_t address, uint64_t bytes)
{
    if (bytes <= CONSTANT_BANK_BYTES)
        note_access(NULL, address, bytes, false);
}

void working_set_watch(struct machine_launch *launch, const struct module *module)
{
    pages.count = latest_place = 0;
    hash_map_free(&page_places);
    launch->on_access = note_access;
    variables_visit(module, note_variable);
}

static void extend(stretch_list *list, const struct machine_region *region, struct stretch part)
{
    if (list->count && list->items[list->count - 1].end == part.first && part.first != region->address)
        list->items[list->count - 1].end = part.end;
    else
        must_push(list, part);
}

/* Memory that has gone again, such as a cooperative launch's workspace, is left out. Registered memory may start or
 * end within a block. */
static void add_block(struct working_set *set, uint64_t block, bool is_read, bool is_written)
{
    for (uint64_t address = block * BLOCK_BYTES, end = address + BLOCK_BYTES; address < end;) {
        const struct machine_region *region = machine_find_region(core.machine, address);
        if (!region) {
            address++;
            continue;
        }
        struct stretch part = {address, min_u64(end, region->address + region->bytes)};
        extend(&set->touched, region, part);
        if (is_written) {
            extend(&set->written, region, part);
            set->written_bytes += part.end - part.first;
            set->reads_what_it_writes |= is_read;
        }
        address = region->address == (uintptr_t)region->data ? part.end : end;
    }
}

static int compare_pages(const void *a, const void *b)
{
    return ORDER(((const struct page_marks *)a)->number, ((const struct page_marks *)b)->number);
}

/* NULL unless it still lies within one region. */
static uint8_t *data_of(struct stretch stretch)
{
    const struct machine_region *region = machine_find_region(core.machine, stretch.first);
    return region && stretch.end <= region->address + region->bytes ? region->data + (stretch.first - region->address)
                                                                    : NULL;
}

static void note_writes(const struct working_set *set)
{
    for (size_t i = 0; i < set->written.count; i++)
        changes_note(set->written.items[i].first, set->written.items[i].end - set->written.items[i].first);
}

struct working_set working_set_finish(void)
{
    struct working_set set = {0};
    if (pages.count)
        qsort(pages.items, pages.count, sizeof *pages.items, compare_pages);
    for (const struct page_marks *page = pages.items; page != pages.items + pages.count; page++) {
        for (unsigned word = 0; word < PAGE_WORDS; word++) {
            for (uint64_t left = page->read[word] | page->written[word]; left; left &= left - 1) {
                unsigned bit = (unsigned)__builtin_ctzll(left);
                add_block(&set, page->number * PAGE_BLOCKS + word * WORD_BLOCKS + bit, page->read[word] >> bit & 1,
                          page->written[word] >> bit & 1);
            }
        }
    }
    for (size_t i = 0; i < set.touched.count; i++) {
        struct stretch stretch = set.touched.items[i];
        set.host_can_reach |= memory_is_known_at((uintptr_t)data_of(stretch), stretch.end - stretch.first);
    }
    note_writes(&set);
    return set;
}

void working_set_free(struct working_set *set)
{
    array_free(&set->touched);
    array_free(&set->written);
}

static bool lists_are_equal(const stretch_list *a, const stretch_list *b)
{
    return a->count == b->count && (!a->count || memcmp(a->items, b->items, a->count * sizeof *a->items) == 0);
}

bool working_sets_are_equal(const struct working_set *a, const struct working_set *b)
{
    return lists_are_equal(&a->touched, &b->touched) && lists_are_equal(&a->written, &b->written) &&
           a->reads_what_it_writes == b->reads_what_it_writes;
}

uint64_t working_set_digest(const struct working_set *set)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < set->touched.count; i++) {
        struct stretch stretch = set->touched.items[i];
        const uint8_t *data = data_of(stretch);
        digest = data ? digest_bytes(digest, data, stretch.end - stretch.first) : digest_number(digest, stretch.first);
    }
    return digest;
}

uint8_t *working_set_save(const struct working_set *set)
{
    uint8_t *saved = must_have(malloc(set->written_bytes + 1)), *next = saved;
    for (size_t i = 0; i < set->written.count; i++) {
        struct stretch stretch = set->written.items[i];
        next = mempcpy(next, must_have(data_of(stretch)), stretch.end - stretch.first);
    }
    return saved;
}

void working_set_restore(const struct working_set *set, const uint8_t *saved)
{
    for (size_t i = 0; i < set->written.count; i++) {
        struct stretch stretch = set->written.items[i];
        memcpy(must_have(data_of(stretch)), saved, stretch.end - stretch.first);
        saved += stretch.end - stretch.first;
    }
    note_writes(set);
}
