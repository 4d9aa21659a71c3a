/* The places were read from what nvcc 13.0 emits for each special register. */
#include "frontend/emulate/machine/driver_bank.h"

#include "common/target.h"

#include <math.h>
#include <string.h>

enum { ABSENT = 0xffff, SCRATCH_OFFSET_BYTES = 64 };

struct contents {
    struct dimensions block, grid, cluster, cluster_grid;
    float cluster_reciprocals[3];
    uint32_t stack_top, dynamic_shared_bytes, sm_count, reserved_shared_bytes, scratch_address;
    uint32_t workspace_high_first[2], has_clusters, cluster_blocks;
    uint64_t shared_window, local_window, grid_id, bank_0, bank_3, parameters, memory_descriptor;
};

#define FIELD(name) offsetof(struct contents, name), sizeof(((struct contents *)0)->name)

static const struct slot {
    size_t field_offset, bytes;
    uint16_t places[BANK_LAYOUT_COUNT]; /* offsets in the bank */
} SLOTS[] = {
    {FIELD(block), {0x0, 0x0}},
    {FIELD(grid), {0xc, 0xc}},
    {FIELD(shared_window), {0x18, 0x18}},
    {FIELD(local_window), {0x20, 0x20}},
    {FIELD(stack_top), {0x28, 0x28}},
    {FIELD(dynamic_shared_bytes), {0x2c, 0x2c}},
    {FIELD(grid_id), {0x30, 0x30}},
    {FIELD(bank_0), {0x40, 0xc0}},
    {FIELD(bank_3), {0x50, 0xd0}},
    {FIELD(workspace_high_first), {0x8c, 0x44}},
    {FIELD(sm_count), {0x10c, 0x10c}},
    {FIELD(reserved_shared_bytes), {0x114, 0x114}},
    {FIELD(memory_descriptor), {0x118, 0x208}},
    {FIELD(scratch_address), {0x124, 0x6c}},
    {FIELD(has_clusters), {ABSENT, 0x140}},
    {FIELD(cluster), {ABSENT, 0x144}},
    {FIELD(cluster_reciprocals), {ABSENT, 0x150}},
    {FIELD(cluster_grid), {ABSENT, 0x15c}},
    {FIELD(cluster_blocks), {ABSENT, 0x188}},
    {FIELD(parameters), {ABSENT, 0x198}},
};

static uint32_t place_of(const struct slot *slot, const struct machine_program *program)
{
    return slot->places[target_of(program->target_sm)->bank_layout];
}

bool driver_bank_note_read(struct machine_program *program, uint32_t offset_bytes)
{
    for (const struct slot *slot = SLOTS; slot < SLOTS + COUNT_OF(SLOTS); slot++) {
        if (offset_bytes - place_of(slot, program) < slot->bytes) {
            program->uses_reserved_shared |= slot->field_offset == offsetof(struct contents, scratch_address);
            program->reads_grid_id |= slot->field_offset == offsetof(struct contents, grid_id);
            return true;
        }
    }
    return offset_bytes >= program->kernel->info.parameter_base;
}

/* The code multiplies a block's index by this and truncates, so it must not be too small. */
static float reciprocal(uint32_t size)
{
    float nearest = 1.0F / (float)size;
    return (double)nearest * size < 1 ? nextafterf(nearest, 1) : nearest;
}

void driver_bank_fill(const struct machine_grid *grid)
{
    const struct machine_program *program = grid->program;
    const struct cubin_kernel *info = &program->kernel->info;
    const struct launch *shape = grid->shape;
    struct dimensions whole = grid->launch->whole_grid;
    struct dimensions cluster = shape->cluster;
    const struct contents contents = {
        .block = shape->block,
        .grid = whole,
        .cluster = cluster,
        .cluster_grid = {whole.x / shape->cluster.x, whole.y / shape->cluster.y, whole.z / shape->cluster.z},
        .cluster_reciprocals = {reciprocal(cluster.x), reciprocal(cluster.y), reciprocal(cluster.z)},
        .stack_top = STACK_TOP,
        .dynamic_shared_bytes = grid->launch->dynamic_shared_bytes,
        .sm_count = grid->machine->options.sm_count,
        .reserved_shared_bytes = target_has(program->target_sm, TARGET_RESERVES_SHARED) ? RESERVED_SHARED_BYTES : 0,
        .scratch_address = grid->reserved_shared_address + SCRATCH_OFFSET_BYTES,
        .workspace_high_first = {(uint32_t)(grid->workspace >> 32), (uint32_t)grid->workspace},
        .has_clusters = grid->cluster_blocks > 1 || info->cluster[0],
        .cluster_blocks = grid->cluster_blocks,
        .shared_window = GENERIC_SHARED_BASE,
        .local_window = GENERIC_LOCAL_BASE,
        .grid_id = grid->machine->launch_count,
        .bank_0 = program->banks[0].address,
        .bank_3 = program->banks[3].address,
        .parameters = program->banks[0].address + info->parameter_base,
    };
    uint8_t *bank = program->banks[0].data;
    for (const struct slot *slot = SLOTS; slot < SLOTS + COUNT_OF(SLOTS); slot++)
        if (place_of(slot, program) + slot->bytes <= info->parameter_base)
            memcpy(bank + place_of(slot, program), (const uint8_t *)&contents + slot->field_offset, slot->bytes);
    if (info->parameter_bytes)
        memcpy(bank + info->parameter_base, grid->launch->parameters, info->parameter_bytes);
}
