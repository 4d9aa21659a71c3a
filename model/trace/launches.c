#include "model/trace/launches.h"

#include "common/names.h"
#include "decode/traced_card.h"
#include "model/trace/kernel_time.h"

enum { NAME_BYTES = 80 };

struct launch_model {
    struct trace *trace;
    const struct arch *arch;
    struct sampler *sampler;
    struct arch traced_card;
    struct launch_sample *samples;   /* one for each operation; of no blocks where there is none */
    struct reuse_history *histories; /* one for each GPU */
    ARRAY(struct program) programs;  /* by code id */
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

bool launch_model_read(struct launch_model *model, uint32_t index, struct result *result, struct error *error)
{
    const struct launch *launch = &trace_summary(model->trace)->operations[index].launch;
    const struct program *program = program_for(model, launch, result, error);
    if (program && sample_launch(model->sampler, model->trace, index, program, &model->samples[index], error) &&
        size_for_gpu(model, index, program, result, error))
        return true;
    char *name = name_shortened(launch->name, NAME_BYTES);
    error_prefix(error, "%s", name ? name : "a kernel");
    free(name);
    return false;
}

void launch_model_time(struct launch_model *model, uint32_t operation, struct kernel_result *prediction)
{
    struct reuse_history *history = &model->histories[trace_summary(model->trace)->operations[operation].device];
    struct l2_outcome l2 = reuse_launch(history, model->arch, &model->samples[operation]);
    time_launch(model->arch, &model->samples[operation], &l2, prediction);
}

void launch_model_pass_copy(struct launch_model *model, struct copy_residue residue)
{
    if (residue.destination.address)
        reuse_copy(&model->histories[residue.destination.device], residue.destination.address, residue.bytes);
}

double launch_model_cached_share(const struct launch_model *model, uint32_t device, const struct extent *extent)
{
    return reuse_cached_share(&model->histories[device], model->arch, extent);
}

void launch_model_pass_extents(struct launch_model *model, uint32_t device, const struct extent *extents, size_t count)
{
    reuse_extents(&model->histories[device], extents, count);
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
                                   .histories = calloc(summary->device_count, sizeof *model->histories)};
    if (model->sampler && model->samples && model->histories)
        return model;
    launch_model_free(model);
    return NULL;
}

void launch_model_free(struct launch_model *model)
{
    if (!model)
        return;
    for (uint32_t i = 0; model->samples && i < trace_summary(model->trace)->operation_count; i++)
        array_free(&model->samples[i].regions);
    for (size_t i = 0; i < model->programs.count; i++)
        program_free(&model->programs.items[i]);
    array_free(&model->programs);
    free(model->samples);
    free(model->histories);
    sampler_free(model->sampler);
    free(model);
}
