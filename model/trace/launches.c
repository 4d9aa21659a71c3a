#include "model/trace/launches.h"

#include "common/names.h"
#include "model/trace/kernel_time.h"
#include "sim/sizing/traced_card.h"
#include "traces/operation_record.h"

enum { NAME_BYTES = 80 };

struct launches {
    struct trace *trace;
    const struct arch *arch;
    struct sampler *sampler;
    struct arch traced_card;
    struct launch_sample *samples;  /* one for each operation; of no blocks where there is none */
    ARRAY(struct program) programs; /* by code id */
};

static const struct program *program_for(struct launches *launches, const struct launch *launch, struct result *result,
                                         struct error *error)
{
    while (launches->programs.count <= launch->code_id)
        if (!array_push(&launches->programs, (struct program){0}) && !fail_out_of_memory(error))
            return NULL;
    struct program *program = &launches->programs.items[launch->code_id];
    if (program->ops)
        return program;
    const struct code *code = trace_code(launches->trace, launch->code_id, error);
    return code && program_decode(program, code, launch->code_id, launches->arch, result, error) ? program : NULL;
}

static bool size_for_gpu(struct launches *launches, uint32_t index, const struct program *program,
                         struct result *result, struct error *error)
{
    struct launch_sample *sample = &launches->samples[index];
    struct sizing_request request = {launches->trace,        index,          program,
                                     &launches->traced_card, launches->arch, &sample->occupancy};
    return find_sizing(request, &sample->sizing, error) &&
           (note_sizing(&sample->sizing, launches->arch, result) || fail_out_of_memory(error));
}

static bool sample_one(struct launches *launches, uint32_t index, struct result *result, struct error *error)
{
    const struct launch *launch = &trace_summary(launches->trace)->operations[index].launch;
    const struct program *program = program_for(launches, launch, result, error);
    if (program &&
        sample_launch(launches->sampler, launches->trace, index, program, &launches->samples[index], error) &&
        size_for_gpu(launches, index, program, result, error))
        return true;
    char *name = name_shortened(launch->name, NAME_BYTES);
    error_prefix(error, "%s", name ? name : "a kernel");
    free(name);
    return false;
}

static void time_all(const struct launches *launches, struct reuse_history *histories, enum cache_start cache,
                     struct kernel_result *kernels)
{
    const struct trace_summary *summary = trace_summary(launches->trace);
    for (uint32_t i = 0; i < summary->operation_count; i++) {
        if (summary->operations[i].kind == OPERATION_COPY && cache == CACHE_PROGRAM)
            reuse_copy(histories, launches->arch, &summary->operations[i]);
        if (launches->samples[i].blocks == 0)
            continue;
        struct l2_outcome l2 =
            reuse_launch(&histories[summary->operations[i].device], launches->arch, &launches->samples[i]);
        time_launch(launches->arch, &launches->samples[i], &l2, &kernels[i]);
    }
}

bool model_launches(struct trace *trace, const struct arch *arch, const struct sim_options *options,
                    struct kernel_result *kernels, struct result *result, struct error *error)
{
    const struct trace_summary *summary = trace_summary(trace);
    struct launches launches = {trace, arch, sampler_create(arch), traced_card_of(summary, arch),
                                .samples = calloc(summary->operation_count + (size_t)1, sizeof *launches.samples)};
    bool ok = (launches.sampler && launches.samples) || fail_out_of_memory(error);
    for (uint32_t i = 0; ok && i < summary->operation_count; i++) {
        const struct operation *operation = &summary->operations[i];
        if (operation_is_traced(operation) && !kernels[i].method &&
            (!options->keeps_kernel || options->keeps_kernel(options->context, operation->launch.name)))
            ok = sample_one(&launches, i, result, error);
    }
    struct reuse_history *histories = calloc(summary->device_count, sizeof *histories);
    ok = ok && (histories || fail_out_of_memory(error));
    for (int pass = options->cache == CACHE_WARM ? 0 : 1; ok && pass < 2; pass++)
        time_all(&launches, histories, options->cache, kernels);
    free(histories);
    for (uint32_t i = 0; launches.samples && i < summary->operation_count; i++)
        array_free(&launches.samples[i].regions);
    for (size_t i = 0; i < launches.programs.count; i++)
        program_free(&launches.programs.items[i]);
    array_free(&launches.programs);
    free(launches.samples);
    sampler_free(launches.sampler);
    return ok;
}
