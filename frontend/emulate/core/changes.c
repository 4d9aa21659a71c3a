#include "frontend/emulate/core/changes.h"

enum { LOGGED_CHANGES = 4096 };

static struct stretch latest[LOGGED_CHANGES]; /* a ring */
static uint64_t change_count;
static bool is_distrusted;

void changes_note(uint64_t address, uint64_t bytes)
{
    latest[change_count++ % LOGGED_CHANGES] = (struct stretch){address, address + bytes};
}

void changes_note_all(void)
{
    changes_note(0, UINT64_MAX);
}

void changes_distrust(void)
{
    is_distrusted = true;
}

uint64_t changes_count(void)
{
    return change_count;
}

static bool overlaps(struct stretch change, const struct stretch *stretches, uint64_t count)
{
    uint64_t low = 0; /* becomes the first that ends after the change's start */
    for (uint64_t high = count; low < high;) {
        uint64_t middle = (low + high) / 2;
        if (stretches[middle].end <= change.first)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && stretches[low].first < change.end;
}

bool changes_may_touch(uint64_t count, const struct stretch *stretches, uint64_t stretch_count)
{
    if (is_distrusted || change_count - count > LOGGED_CHANGES)
        return true;
    for (; count < change_count; count++)
        if (overlaps(latest[count % LOGGED_CHANGES], stretches, stretch_count))
            return true;
    return false;
}
