#include "predict/unknown_opcodes.h"

#include "common/order.h"
#include "common/text.h"
#include "traces/format.h"
#include "traces/opcode.h"
#include "traces/operation_record.h"

#include <inttypes.h>

enum { MAX_NAMED_OPCODES = 100, NAME_BYTES = 32 };

struct census {
    struct named_opcode {
        char name[NAME_BYTES]; /* without modifiers */
        uint64_t count;
    } named[MAX_NAMED_OPCODES];
    size_t named_count;
    uint64_t instructions, unknown, unnamed;
};

static void count_code(struct census *census, const struct code *code)
{
    census->instructions += code->instruction_count;
    for (uint32_t i = 0; i < code->instruction_count; i++) {
        const char *mnemonic = code->instructions[i].mnemonic;
        if (opcode_of(mnemonic).is_known)
            continue;
        char name[NAME_BYTES] = "";
        text_append(name, sizeof name, "%.*s", (int)strcspn(mnemonic, "."), mnemonic);
        size_t at = 0;
        while (at < census->named_count && strcmp(census->named[at].name, name) != 0)
            at++;
        if (at == census->named_count && at < MAX_NAMED_OPCODES)
            memcpy(census->named[census->named_count++].name, name, sizeof name);
        ++*(at < MAX_NAMED_OPCODES ? &census->named[at].count : &census->unnamed);
        census->unknown++;
    }
}

static bool count_launches(struct census *census, struct trace *trace, const struct result *result, struct error *error)
{
    bool *is_counted = calloc(LIMIT_OPERATIONS, sizeof *is_counted); /* by code id */
    bool ok = is_counted || fail_out_of_memory(error);
    for (size_t i = 0; ok && i < result->kernels.count; i++) {
        const struct kernel_result *kernel = &result->kernels.items[i];
        const struct operation *operation = &trace_summary(trace)->operations[kernel->operation];
        if (!operation_is_traced(operation) || kernel->op.text || is_counted[operation->launch.code_id])
            continue;
        is_counted[operation->launch.code_id] = true;
        const struct code *code = trace_code(trace, operation->launch.code_id, error);
        if (code)
            count_code(census, code);
        ok = code;
    }
    free(is_counted);
    return ok;
}

static int most_first(const void *first, const void *second)
{
    const struct named_opcode *a = first, *b = second;
    return a->count != b->count ? ORDER(b->count, a->count) : strcmp(a->name, b->name);
}

bool note_unknown_opcodes(struct trace *trace, struct result *result, struct error *error)
{
    if (!result->unknown_opcodes)
        return true;
    struct census census = {0};
    if (!count_launches(&census, trace, result, error))
        return false;
    result->unknown_opcodes = (uint32_t)min_u64(census.unknown, UINT32_MAX);
    qsort(census.named, census.named_count, sizeof *census.named, most_first);
    char list[2 * MAX_NAMED_OPCODES * NAME_BYTES] = "";
    for (size_t i = 0; i < census.named_count; i++)
        text_append(list, sizeof list, "%s%s (%" PRIu64 ")", i ? ", " : "", census.named[i].name,
                    census.named[i].count);
    if (census.unnamed)
        text_append(list, sizeof list, ", others (%" PRIu64 ")", census.unnamed);
    return !census.unknown ||
           result_add_note(result,
                           "Unknown opcodes are timed as integer adds, in %" PRIu64 " of %" PRIu64
                           " instructions of the code: %s.",
                           census.unknown, census.instructions, list) ||
           fail_out_of_memory(error);
}
