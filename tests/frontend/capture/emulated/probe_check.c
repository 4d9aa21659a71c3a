/* usage: probe-check CUBIN KERNEL...
 * Runs each kernel of tests/gpu/code.cu in the emulator twice: as it is, traced by the emulator, and with probes,
 * traced through the rings as on a GPU. Fails unless the results and the traces are the same. */
#include "frontend/capture/drain.h"
#include "frontend/emulate/machine/machine.h"
#include "traces/reader.h"

#include <stdio.h>
#include <string.h>

/* The rings are small, so that probes have to wait for room. */
enum { BLOCKS = 6, THREADS = 96, ARRAY_WORDS = 4096, RING_COUNT = 4, RING_BYTES = 4096, MAX_CUBIN_BYTES = 1 << 22 };

static struct error error;

#define require(is_done) ((is_done) ? (void)0 : (fprintf(stderr, "%s: %s\n", #is_done, error.message), exit(1)))

struct trial {
    struct machine *machine;
    struct machine_module *module;
    struct trace_writer *writer;
    uint64_t array;
    uint32_t *words;
    struct machine_launch launch;
};

static void begin(struct trial *trial, const void *image, size_t bytes, const char *path)
{
    trial->machine = machine_create(&(struct machine_options){.sm_count = BLOCKS}, &error);
    require(trial->machine && (trial->array = machine_allocate(trial->machine, ARRAY_WORDS * sizeof *trial->words)));
    trial->words = (void *)machine_find_region(trial->machine, trial->array)->data;
    for (uint32_t i = 0; i < ARRAY_WORDS; i++)
        trial->words[i] = i;
    trial->module = machine_load(trial->machine, image, bytes, &error);
    trial->writer = trace_writer_create(path, &error);
    require(trial->module && trial->writer);
    trial->launch = (struct machine_launch){.parameters = &trial->array,
                                            .operation.launch = {.flags = LAUNCH_COOPERATIVE,
                                                                 .grid = {BLOCKS, 1, 1},
                                                                 .block = {THREADS / 2, 2, 1},
                                                                 .cluster = {1, 1, 1},
                                                                 .parent = NO_OPERATION}};
}

static void run(struct trial *trial, struct machine_module *module, const char *name)
{
    if (strcmp(name, "shaped") != 0)
        trial->launch.operation.launch.block = (struct dimensions){THREADS, 1, 1};
    trial->launch.kernel = machine_find_kernel(module, name, &error);
    require(trial->launch.kernel && machine_run(trial->machine, &trial->launch, &error) == FAULT_NONE);
}

static void make_rings(struct machine *machine, struct rings *rings)
{
    rings->layout = (struct ring_layout){RING_COUNT, .bytes = RING_BYTES};
    rings->memory = aligned_alloc(RING_CURSOR_STRIDE, round_up(ring_memory_bytes(&rings->layout), RING_CURSOR_STRIDE));
    require(rings->memory && machine_map(machine, rings->memory, ring_memory_bytes(&rings->layout)));
    rings->layout.rings_address = (uintptr_t)rings->memory;
    rings->layout.cursors_address = machine_allocate(machine, ring_cursors_bytes(&rings->layout));
    rings_reset(rings);
}

static void instrument(const struct trial *trial, const char *name, const struct rings *rings,
                       struct instrumented_kernel *kernel)
{
    const struct cubin *cubin = machine_module_cubin(trial->module);
    uint64_t *addresses = calloc(cubin->symbol_count, sizeof *addresses);
    require(addresses);
    for (uint32_t i = 0; i < cubin->symbol_count; i++)
        machine_find_variable(trial->module, cubin->symbols[i].name, &addresses[i], &(uint64_t){0});
    require(instrument_kernel(kernel, cubin, name, addresses, &rings->layout, &error));
    free(addresses);
}

static void run_probed(struct trial *trial, struct launch shape)
{
    struct rings rings;
    struct instrumented_kernel kernel;
    struct drain drain;
    make_rings(trial->machine, &rings);
    instrument(trial, shape.name, &rings, &kernel);
    struct machine_module *copy = machine_load(trial->machine, kernel.image, kernel.image_bytes, &error);
    require(copy && trace_writer_add_code(trial->writer, &kernel.code.code, &shape.code_id, &error));
    struct decoder *decoder = decoder_create(&kernel, &shape, shape.grid, &rings, trial->writer, &error);
    require(decoder && drain_start(&drain, decoder, &rings, &error));
    run(trial, copy, shape.name);
    drain_stop(&drain);
    require(decoder_finish(decoder, &(struct operation){OPERATION_LAUNCH, .launch = shape}, &error));
    instrumented_kernel_free(&kernel);
    free(rings.memory);
}

/* A digest of one execution. The emulator places each launch's workspace anew, so polls and signals give no address. */
static uint64_t digest_operands(uint64_t digest, const struct instruction *instruction, const struct operands *operands)
{
    digest = mix_bits(digest + operands->mask);
    if (!operands->mask || (instruction->flags & (INSTRUCTION_POLLS | INSTRUCTION_SIGNALS)))
        return digest;
    for (unsigned i = 0; i < instruction->value_count; i++)
        digest = mix_bits(digest + operands->values[i]);
    for (const struct address_set *set = operands->addresses;
         set < operands->addresses + instruction->address_set_count; set++)
        for (uint32_t lanes = set->mask; lanes; lanes &= lanes - 1)
            digest = mix_bits(digest + set->base + (uint64_t)set->pattern->offsets_bytes[lowest_bit(lanes)]);
    return digest;
}

static uint64_t digest_warp(uint64_t digest, struct warp_cursor *cursor, const struct code *code)
{
    struct operands operands;
    for (struct run run; cursor_next_run(cursor, &run);) {
        for (uint32_t i = run.first; i < run.first + run.count; i++) {
            digest = mix_bits(digest + ((uint64_t)i << WARP_LANES | run.active_mask));
            if (code->instructions[i].flags & INSTRUCTION_RECORDED) {
                cursor_next_operands(cursor, &operands);
                digest = digest_operands(digest, &code->instructions[i], &operands);
            }
        }
    }
    return digest;
}

static uint64_t digest_trace(struct trace_writer *writer, const char *path)
{
    require(trace_writer_seal(writer, "test", NULL, &error));
    struct trace *trace = trace_open(path, &error);
    struct launch_reader *launch = trace ? launch_open(trace, 0, &error) : NULL;
    const struct code *code = launch ? trace_code(trace, 0, &error) : NULL;
    uint64_t digest = 0;
    for (uint64_t index = 0; index < BLOCKS; index++) {
        struct block_trace *block = code ? launch_read_block(launch, index, &error) : NULL;
        require(block);
        for (unsigned warp = 0; warp < THREADS / WARP_LANES; warp++)
            digest = digest_warp(digest, block_warp(block, warp), code);
        block_release(block);
    }
    launch_close(launch);
    trace_close(trace);
    return digest;
}

static void check_kernel(const void *image, size_t bytes, const char *name)
{
    struct trial plain, probed;
    begin(&plain, image, bytes, "plain.wct");
    begin(&probed, image, bytes, "probed.wct");
    plain.launch.writer = plain.writer;
    run(&plain, plain.module, name);
    run_probed(&probed, plain.launch.operation.launch);
    error_set(&error, "%s differs", name);
    require(memcmp(plain.words, probed.words, ARRAY_WORDS * sizeof *plain.words) == 0);
    require(digest_trace(plain.writer, "plain.wct") == digest_trace(probed.writer, "probed.wct"));
    machine_free(plain.machine);
    machine_free(probed.machine);
}

int main(int argc, char **argv)
{
    static _Alignas(uint64_t) uint8_t image[MAX_CUBIN_BYTES];
    FILE *file = argc > 2 ? fopen(argv[1], "rb") : NULL;
    require(file);
    size_t bytes = fread(image, 1, sizeof image, file);
    fclose(file);
    for (int i = 2; i < argc; i++)
        check_kernel(image, bytes, argv[i]);
    return 0;
}
