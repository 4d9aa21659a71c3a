/* Overlays of memory, against using the memory itself. */
#include "common/array.h"
#include "common/numbers.h"
#include "frontend/emulate/machine/overlay.h"
#include "tests/support/test.h"

#include <stdalign.h>

enum { MEMORY_BYTES = 8 * OVERLAY_LINE_BYTES, OVERLAYS = 3, USES = 6, TRIALS = 2000 };

struct use {
    uint32_t offset, bytes;
    unsigned kind; /* 0 for a reduction */
};

static struct use draw_use(uint64_t *state)
{
    uint64_t bits = mix_bits(++*state);
    struct use use = {.bytes = 1 + (uint32_t)(bits % (bits >> 40 & 7 ? 20 : 1200)), .kind = bits >> 50 & 3};
    use.offset = (uint32_t)(mix_bits(bits) % (MEMORY_BYTES - use.bytes));
    return use.kind ? use : (struct use){use.offset / 32 * 32, 32, 0};
}

/* What is written depends on all that was read, so a stale value shows. `overlay` may be NULL. */
static void play(uint8_t *memory, struct overlay *overlay, uint64_t state)
{
    static const struct reduction SUM = {UPDATE_ADD, TYPE_U32, false};
    uint64_t seen = state;
    for (unsigned i = 0; i < USES; i++) {
        struct use use = draw_use(&state);
        uint8_t *place = memory + use.offset, values[32];
        memset(values, (int)seen, sizeof values);
        if (!use.kind && overlay)
            overlay_reduce(overlay, SUM, place, values, use.bytes);
        else if (!use.kind)
            atomic_reduce(SUM, place, values, use.bytes);
        else if (overlay)
            place = overlay_reach(overlay, place, use.bytes, use.kind);
        for (uint32_t n = 0; n < use.bytes; n++) {
            seen = use.kind & OVERLAY_READ ? mix_bits(seen + place[n]) : seen;
            if (use.kind & OVERLAY_WRITE)
                place[n] = (uint8_t)(seen + n);
        }
    }
}

TEST(overlays_that_commit_leave_what_running_in_order_would)
{
    static alignas(OVERLAY_LINE_BYTES) uint8_t memory[MEMORY_BYTES], wanted[MEMORY_BYTES];
    struct overlay *overlays[OVERLAYS + 1];
    for (size_t i = 0; i < COUNT_OF(overlays); i++)
        overlays[i] = overlay_create();
    unsigned wrong = 0, whole_rounds = 0;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        for (size_t i = 0; i < COUNT_OF(overlays); i++)
            overlay_clear(overlays[i], UINT64_MAX);
        for (unsigned i = 0; i < OVERLAYS; i++)
            play(memory, overlays[i], (trial * OVERLAYS + i) * USES);
        unsigned count = 0;
        for (; count < OVERLAYS && overlay_commit(overlays[count], overlays[OVERLAYS]); count++)
            play(wanted, NULL, (trial * OVERLAYS + count) * USES);
        wrong += memcmp(memory, wanted, sizeof memory) != 0;
        whole_rounds += count == OVERLAYS;
    }
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT(whole_rounds > TRIALS / 10 && whole_rounds < TRIALS * 9 / 10);
    for (size_t i = 0; i < COUNT_OF(overlays); i++)
        overlay_free(overlays[i]);
}

TEST(an_overlay_stops_growing_near_its_limit)
{
    static alignas(OVERLAY_LINE_BYTES) uint8_t memory[MEMORY_BYTES];
    struct overlay *overlay = overlay_create();
    overlay_clear(overlay, MEMORY_BYTES / 2);
    size_t offset = 0;
    while (offset < MEMORY_BYTES && overlay_reach(overlay, memory + offset, 1, OVERLAY_WRITE))
        offset += OVERLAY_LINE_BYTES;
    CU_ASSERT(offset >= MEMORY_BYTES / 4 && offset <= MEMORY_BYTES / 2);
    overlay_free(overlay);
}
