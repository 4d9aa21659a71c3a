/* Global atomics are carried out in L2, by a unit in the line's home slice. An atomic returns the old value, and a
 * reduction returns nothing. */
#include "sim/memory/l2_access.h"

/* Floating-point additions to one address cannot overlap, since each needs the last one's sum. Gives the wait. */
static double follow_chain(struct atomic_unit *unit, const struct l2_access *access, double chain_ns)
{
    uint64_t key = (uint64_t)access->request->line << LINE_SECTORS | access->request->sectors;
    unit->chain_until_ns = key == unit->chain_key ? unit->chain_until_ns : 0;
    unit->chain_key = key;
    return resource_take(&unit->chain_until_ns, access->now_ns, chain_ns);
}

static void use_atomic_unit(struct l2 *l2, struct l2_partition *home, struct l2_access *access)
{
    const struct request *request = access->request;
    struct atomic_unit *unit = &home->slices[access->slice].atomics;
    double hold_ns = request->repeats * l2->atomic_ns * (request->is_wide ? l2->wide_atomic_ratio : 1);
    double done_ns = resource_take(&unit->busy_until_ns, access->now_ns, hold_ns) + hold_ns;
    enum l2_cause cause = CAUSE_ATOMIC_UNIT;
    if (request->is_float) {
        double chain_ns = (double)divide_up(request->repeats, count_bits(request->sectors)) * l2->float_atomic_ns;
        done_ns = later(done_ns, follow_chain(unit, access, chain_ns) + chain_ns);
        cause = chain_ns > hold_ns ? CAUSE_FLOAT_CHAIN : cause;
        hold_ns = later(hold_ns, chain_ns);
    }
    access->wait_ns = later(access->wait_ns, done_ns);
    size_t number = (size_t)(home - l2->partitions) * l2->slices_per_partition.value + access->slice;
    access->tally->atomic_ns[number % ATOMIC_TALLY_SLOTS] += hold_ns;
    access->tally->cause_ns[cause] += hold_ns;
}

double l2_serve_atomic(struct l2 *l2, struct l2_partition *near, struct l2_partition *home, struct l2_access *access)
{
    const struct request *request = access->request;
    unsigned sector_count = count_bits(request->sectors);
    if (near != home) {
        use_link(l2, home, access, sector_count);
        if (request->kind == REQUEST_ATOMIC)
            use_link(l2, near, access, sector_count - 1);
        count_lookup(access->tally, request->sectors, 0);
    }
    /* Further operations on a sector look it up again, in each partition, and hit. */
    uint64_t lookups_again = (max_u64(request->repeats, sector_count) - sector_count) * (near != home ? 2 : 1);
    access->tally->counts[COUNTER_L2_SECTORS] += lookups_again;
    access->tally->counts[COUNTER_L2_HITS] += lookups_again;
    use_slice(l2, home, access, 0);
    use_atomic_unit(l2, home, access);
    struct cache_line *line = l2_line_in(l2, home, access);
    double done_ns = l2_read_at_home(l2, home, line, request->sectors, access);
    l2_write_words(l2, home, line, access);
    l2_drop_other_copies(l2, home, home, access);
    double taken_ns = access->now_ns + access->wait_ns + l2->hit_latency_ns;
    /* A reduction is acknowledged without waiting for its line to come from DRAM. */
    done_ns = request->kind == REQUEST_REDUCTION ? taken_ns : later(done_ns, taken_ns);
    return done_ns + l2->atomic_latency_ns + (near == home ? 0 : l2->far_latency_ns);
}
