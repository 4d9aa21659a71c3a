/* A config that loads must also be safe to predict with. */
#include "sim/config.h"
#include "archs/catalog.h"
#include "frontend/accelsim/accelsim.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <unistd.h>

static const char KERNEL[] = "-kernel name = k\n-grid dim = (2,1,1)\n-block dim = (32,1,1)\n-shmem = 128\n-nregs = 32\n"
                             "-binary version = 70\n"
                             "0 0 0 0 0000 ffffffff 1 R4 LDG.E 1 R2 4 1 0x1000 64\n"
                             "0 0 0 0 0010 ffffffff 0 STS 2 R6 R4 4 1 0x0 4\n"
                             "0 0 0 0 0020 ffffffff 0 BAR.SYNC 0 0\n"
                             "0 0 0 0 0030 ffffffff 1 R8 DFMA 1 R4 0\n"
                             "0 0 0 0 0040 ffffffff 1 R9 ATOMG.E.ADD 2 R2 R8 4 1 0x2000 0\n"
                             "0 0 0 0 0050 ffffffff 0 STG.E 2 R2 R9 4 1 0x3000 8\n"
                             "0 0 0 0 0060 ffffffff 0 EXIT 0 0\n"
                             "1 0 0 0 0060 ffffffff 0 EXIT 0 0\n";

static struct trace *small_trace(void)
{
    char path[64];
    struct error error;
    snprintf(path, sizeof path, "%s/warpclock-fuzz-%d.wct", P_tmpdir, (int)getpid());
    if (!accelsim_import(fuzz_file((const uint8_t *)KERNEL, strlen(KERNEL)), path, &(struct accelsim_notes){0}, &error))
        abort();
    struct trace *trace = trace_open(path, &error);
    unlink(path);
    return trace;
}

static void model_operators(const struct arch *arch)
{
    struct step steps[] = {
        {.op = {OP_SOFTMAX, .rows = 64, .cols = 512}},
        {.op = {OP_GEMM, .m = 256, .n = 256, .k = 256}},
        {.op = {OP_CONV, .channels = 16, .height = 16, .filters = 16, .filter_h = 3}},
        {.op = {OP_ATTENTION, TYPE_FP16, .heads = 4, .head_dim = 64, .seq_q = 128}},
    };
    struct error error;
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        op_complete(&steps[i].op, &error);
    fuzz_model(&(struct workload){.steps = {.items = steps, .count = COUNT_OF(steps)}}, arch);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    static struct trace *trace;
    static struct card *builtin_cards;
    if (!trace) {
        trace = small_trace();
        builtin_cards = calloc(builtin_config_count, sizeof *builtin_cards);
    }
    struct error error;
    struct card card = {0};
    if (card_load_among(fuzz_file(bytes, count), builtin_cards, &card, &error)) {
        model_operators(&card.arch);
        fuzz_shrink(&card);
        if (sim_check_card(&card, &error))
            fuzz_predict(trace, &card.arch);
    }
    card_free(&card);
    return 0;
}
