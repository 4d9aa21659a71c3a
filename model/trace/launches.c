#include "model/trace/launches.h"

#include "common/names.h"
#include "decode/traced_card.h"
#include "model/trace/kernel_time.h"
#include "traces/operation_record.h"

enum { NAME_BYTES = 80, INSTRUCTIONS_FOR_A_CALL = 1000000 };

struct launch_model {
    struct trace *trace;
    const struct arch *arch;
    struct sampler *sampler;
    struct arch traced_card;
    struct launch_sample *samples;  /* one for each operation; of no blocks where there is none */
    struct sampled_caches **caches; /* one for each GPU */
    ARRAY(struct program) programs; /* by code id */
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
    struct launch_sample *sample = &model->samples[index];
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

bool launch_model_read(struct launch_model *model, uint32_t index, struct result *result, struct error *error)
{
    const struct launch *launch = &trace_summary(model->trace)->operations[index].launch;
    const struct program *program = program_for(model, launch, result, error);
    return (program && sample_launch(model->sampler, model->trace, index, program, &model->samples[index], error) &&
            size_for_gpu(model, index, program, result, error)) ||
           fail_in_launch(launch, error);
}

bool launch_model_time(struct launch_model *model, uint32_t index, struct kernel_result *prediction,
                       struct error *error)
{
    const struct operation *operation = &trace_summary(model->trace)->operations[index];
    struct launch_traffic memory;
    if (!follow_traffic(model->sampler, model->caches[operation->device], model->trace, index,
                        &model->programs.items[operation->launch.code_id], &model->samples[index], &memory, error))
        return fail_in_launch(&operation->launch, error);
    time_launch(model->arch, &model->samples[index], &memory, prediction);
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
                                   .samples = calloc(summary->operation_count + (size_t)1, sizeof *model->samples),
                                   .caches = calloc(summary->device_count, sizeof(struct sampled_caches *))};
    bool ok = model->sampler && model->samples && model->caches;
    for (uint32_t i = 0; ok && i < summary->device_count; i++)
        ok = (model->caches[i] = sampled_caches_create(arch, instructions_of(summary)));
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
    free(model->samples);
    free(model->caches);
    sampler_free(model->sampler);
    free(model);
}
