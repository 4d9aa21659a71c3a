#include "model/trace/launches.h"

#include "common/hash_map.h"
#include "common/names.h"
#include "decode/traced_card.h"
#include "model/trace/kernel_time.h"
#include "traces/launch_buffers.h"
#include "traces/operation_record.h"

enum { NAME_BYTES = 80, INSTRUCTIONS_FOR_A_CALL = 1000000 };

/* Launches that share a sample of `emulate --sample` are read once, and differ only in what they find in L2. */
struct read_launch {
    struct launch_sample sample;
    struct launch_traffic memory;
    bool is_followed;
};

struct shared_sample {
    uint32_t code_id, distinct;
};

struct launch_model {
    struct trace *trace;
    const struct arch *arch;
    struct sampler *sampler;
    struct arch traced_card;
    ARRAY(struct read_launch) read;
    size_t *places;                                /* in `read`, by operation */
    HASH_MAP(struct shared_sample, size_t) shared; /* the same, plus 1 */
    struct sampled_caches **caches;                /* one for each GPU */
    ARRAY(struct program) programs;                /* by code id */
};

static const struct program *program_for(struct launch_model *model, const struct launch *launch, struct result *result,
                                         struct error *error)
{
    while (model->programs.count <= launch->code_id)
        if (!array_push(&model->programs, (struct program){0}) && !fail_out_of_memory(error))
            return NULL;
    struct program *program = &model->programs.items[launch->code_id];
    if (program->ops)
        return program;
    const struct code *code = trace_code(model->trace, launch->code_id, error);
    return code && program_decode(program, code, launch->code_id, model->arch, result, error) ? program : NULL;
}

static bool size_for_gpu(struct launch_model *model, uint32_t index, const struct program *program,
                         struct result *result, struct error *error)
{
    struct launch_sample *sample = &model->read.items[model->places[index]].sample;
    struct sizing_request request = {model->trace,        index,       program,
                                     &model->traced_card, model->arch, &sample->occupancy};
    return find_sizing(request, &sample->sizing, error) &&
           (note_sizing(&sample->sizing, model->arch, result) || fail_out_of_memory(error));
}

static bool fail_in_launch(const struct launch *launch, struct error *error)
{
    char *name = name_shortened(launch->name, NAME_BYTES);
    error_prefix(error, "%s", name ? name : "a kernel");
    free(name);
    return false;
}

static bool may_be_shared(const struct launch *launch)
{
    return launch->distinct && launch->buffer_count;
}

bool launch_model_read(struct launch_model *model, uint32_t index, struct result *result, struct error *error)
{
    const struct launch *launch = &trace_summary(model->trace)->operations[index].launch;
    size_t unshared = 0,
           *place = may_be_shared(launch)
                        ? hash_map_insert(&model->shared, (&(struct shared_sample){launch->code_id, launch->distinct}))
                        : &unshared;
    bool is_new = place && !*place;
    if (!place || (is_new && !array_push(&model->read, (struct read_launch){0})))
        return fail_out_of_memory(error);
    *place = is_new ? model->read.count : *place;
    model->places[index] = *place - 1;
    if (!is_new)
        return true;
    const struct program *program = program_for(model, launch, result, error);
    return (program &&
            sample_launch(model->sampler, model->trace, index, program, &model->read.items[*place - 1].sample, error) &&
            size_for_gpu(model, index, program, result, error)) ||
           fail_in_launch(launch, error);
}

/* The blocks of a sample say little about what the whole grid finds in L2, so its buffers pass in their place. So do
 * a repeat's. */
static struct memory_traffic pass_buffers(struct sampled_caches *caches, const struct launch *launch)
{
    sampled_caches_begin_launch(caches, 0);
    for (int is_written = 0; is_written < 2; is_written++)
        for (const struct launch_buffer *buffer = launch->buffers; buffer != launch->buffers + launch->buffer_count;
             buffer++)
            if (is_written ? buffer->is_written : buffer->is_read)
                sampled_caches_pass(caches,
                                    &(struct extent){buffer->address,
                                                     buffer->address + (uint64_t)launch_used_bytes(launch, buffer),
                                                     .is_written = is_written});
    return sampled_caches_traffic(caches);
}

bool launch_model_time(struct launch_model *model, uint32_t index, struct kernel_result *prediction,
                       struct error *error)
{
    const struct operation *operation = &trace_summary(model->trace)->operations[index];
    const struct launch *launch = &operation->launch;
    struct read_launch *read = &model->read.items[model->places[index]];
    struct sampled_caches *caches = model->caches[operation->device];
    bool has_buffers = may_be_shared(launch) && (launch_is_sample(launch) || read->is_followed);
    struct memory_traffic of_buffers = has_buffers ? pass_buffers(caches, launch) : (struct memory_traffic){0};
    if (!read->is_followed &&
        !follow_traffic(model->sampler, caches, model->trace, index, &model->programs.items[launch->code_id],
                        &read->sample, &read->memory, error))
        return fail_in_launch(launch, error);
    read->is_followed = may_be_shared(launch);
    for (enum traffic_part part = FIRST_DRAM_TRAFFIC; has_buffers && part <= LAST_DRAM_TRAFFIC; part++)
        read->memory.traffic.parts[part] = of_buffers.parts[part];
    time_launch(model->arch, &read->sample, &read->memory, prediction);
    return true;
}

void launch_model_pass_copy(struct launch_model *model, struct copy_residue residue)
{
    const struct residue_side sides[] = {residue.source, residue.destination};
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        if (sides[i].address && sides[i].address < UINT64_MAX / 2)
            sampled_caches_pass(model->caches[sides[i].device],
                                &(struct extent){sides[i].address, sides[i].address + residue.bytes, .is_written = i});
}

double launch_model_cached_share(const struct launch_model *model, uint32_t device, const struct extent *extent)
{
    return sampled_caches_held_share(model->caches[device], extent);
}

void launch_model_pass_extents(struct launch_model *model, uint32_t device, const struct extent *extents, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sampled_caches_pass(model->caches[device], &extents[i]);
}

/* A library call may pass over as much as any launch. */
static double instructions_of(const struct trace_summary *summary)
{
    double instructions = 0;
    for (const struct operation *operation = summary->operations;
         operation < summary->operations + summary->operation_count; operation++)
        instructions += operation_is_call(operation)          ? INSTRUCTIONS_FOR_A_CALL
                        : operation->kind == OPERATION_LAUNCH ? (double)operation->launch.warp_instructions
                                                              : 0;
    return instructions;
}

struct launch_model *launch_model_create(struct trace *trace, const struct arch *arch)
{
    const struct trace_summary *summary = trace_summary(trace);
    struct launch_model *model = malloc(sizeof *model);
    if (!model)
        return NULL;
    *model = (struct launch_model){trace,
                                   arch,
                                   sampler_create(arch),
                                   traced_card_of(summary, arch),
                                   .places = calloc(summary->operation_count + (size_t)1, sizeof *model->places),
                                   .caches = calloc(summary->device_count, sizeof(struct sampled_caches *))};
    bool ok = model->sampler && model->places && model->caches;
    double instructions = instructions_of(summary);
    for (uint32_t i = 0; ok && i < summary->device_count; i++)
        ok = (model->caches[i] = sampled_caches_create(arch, instructions));
    if (ok)
        return model;
    launch_model_free(model);
    return NULL;
}

void launch_model_free(struct launch_model *model)
{
    if (!model)
        return;
    for (uint32_t i = 0; model->caches && i < trace_summary(model->trace)->device_count; i++)
        sampled_caches_free(model->caches[i]);
    for (size_t i = 0; i < model->programs.count; i++)
        program_free(&model->programs.items[i]);
    array_free(&model->programs);
    array_free(&model->read);
    hash_map_free(&model->shared);
    free(model->places);
    free(model->caches);
    sampler_free(model->sampler);
    free(model);
}
