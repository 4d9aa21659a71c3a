/* Work against DRAM traffic, under the GPU's peaks. The work is arithmetic; or if there is none, instructions. */
#include "cli/html/chart.h"
#include "cli/html/sections.h"
#include "cli/output/terminal.h"
#include "traces/opcode_table.h"
#include "traces/survey.h"

#include <math.h>
#include <string.h>

enum { WARPGROUP_WARPS = 4, LANES = 32, LEGEND_NAME_BYTES = 40 };
static const double MOST_WORK_PER_BYTE = 1e4;
/* A roof is drawn if this share of some kernel's work is under it. */
static const double LEAST_ROOF_SHARE = 0.2;

enum roof {
    ROOF_FP64,
    ROOF_FP32,
    ROOF_FP16,
    ROOF_TENSOR_FP64,
    ROOF_TENSOR_TF32,
    ROOF_TENSOR_FP16,
    ROOF_TENSOR_8_BIT,
    ROOF_OPERATOR,
    ROOF_ISSUE,
    ROOF_COUNT
};

static const char *const roof_names[ROOF_COUNT] = {
    "FP64", "FP32", "FP16", "FP64 tensor", "TF32 tensor", "FP16 tensor", "8-bit tensor", "peak", "instruction issue"};

struct roofline {
    bool counts_instructions;
    double peaks_per_s[ROOF_COUNT]; /* 0 for a roof that is not drawn */
    struct xy places[SERIES_GREY];  /* work a byte, and 1e12 a second; 0 for no work */
    size_t count;
};

static double flop_of(const char *mnemonic, struct opcode opcode, struct execution_count count)
{
    double matrix_flop = 2.0 * opcode.m * opcode.n * opcode.k * (double)count.warps;
    double lane_flop = opcode_info_of(mnemonic)->flop * (double)count.lanes;
    switch (opcode.class) {
    case CLASS_MMA:
        return matrix_flop;
    case CLASS_WGMMA:
        return matrix_flop / WARPGROUP_WARPS;
    case CLASS_FP16:
        return opcode.uses_tensor_core ? 0 : 2 * lane_flop; /* with .MMA, it is a move */
    case CLASS_FP32:
    case CLASS_FP64:
        return lane_flop;
    default:
        return 0;
    }
}

static enum roof roof_of(struct opcode opcode)
{
    static const enum roof tensor_roofs[] = {
        [TENSOR_FP16] = ROOF_TENSOR_FP16, [TENSOR_FP16_FP32_SUM] = ROOF_TENSOR_FP16, [TENSOR_BF16] = ROOF_TENSOR_FP16,
        [TENSOR_TF32] = ROOF_TENSOR_TF32, [TENSOR_FP8] = ROOF_TENSOR_8_BIT,          [TENSOR_INT8] = ROOF_TENSOR_8_BIT,
        [TENSOR_FP64] = ROOF_TENSOR_FP64};
    if (opcode.class != CLASS_MMA && opcode.class != CLASS_WGMMA)
        return opcode.class == CLASS_FP64 ? ROOF_FP64 : opcode.class == CLASS_FP16 ? ROOF_FP16 : ROOF_FP32;
    return tensor_roofs[opcode.tensor_type];
}

static double peak_flop_per_s(const struct arch *arch, enum roof roof)
{
    const double products_per_cycle[ROOF_COUNT] = {arch->pipes.fp64.lanes,
                                                   arch->pipes.fp32.lanes,
                                                   2.0 * arch->pipes.fp16.lanes,
                                                   arch->tensor.fp64,
                                                   arch->tensor.tf32,
                                                   arch->tensor.fp16,
                                                   fmax(arch->tensor.fp8, arch->tensor.int8)};
    return 2 * products_per_cycle[roof] * arch->sm.count * arch->sm.clock_hz;
}

/* Also raises the roofs that it is under. 0 if the trace cannot tell. */
static double count_flop(struct roofline *roofline, const struct prediction *prediction,
                         const struct kernel_result *kernel)
{
    if (kernel->op.text) {
        roofline->peaks_per_s[ROOF_OPERATOR] = fmax(roofline->peaks_per_s[ROOF_OPERATOR], kernel->op.peak_flops_per_s);
        return kernel->op.flops;
    }
    struct error ignored;
    const struct code *code = code_of(prediction, kernel);
    if (!code)
        return 0;
    struct execution_count *counts = allocated(calloc(code->instruction_count, sizeof *counts));
    double flop = 0, by_roof[ROOF_COUNT] = {0};
    bool is_counted = launch_survey(prediction->input->trace, kernel->operation, counts, &ignored);
    for (uint32_t i = 0; is_counted && i < code->instruction_count; i++) {
        const char *mnemonic = code->instructions[i].mnemonic;
        struct opcode opcode = opcode_of(mnemonic);
        by_roof[roof_of(opcode)] += flop_of(mnemonic, opcode, counts[i]);
        flop += flop_of(mnemonic, opcode, counts[i]);
    }
    free(counts);
    for (enum roof roof = 0; roof < ROOF_OPERATOR; roof++)
        if (by_roof[roof] > LEAST_ROOF_SHARE * flop)
            roofline->peaks_per_s[roof] = peak_flop_per_s(&prediction->card->arch, roof);
    return flop;
}

static struct xy locate(const struct kernel_result *kernel, double work)
{
    double bytes = kernel->counters[COUNTER_DRAM_READ_BYTES] + kernel->counters[COUNTER_DRAM_WRITE_BYTES];
    if (work <= 0 || kernel->time_us <= 0)
        return (struct xy){0, 0};
    return (struct xy){bytes > 0 ? fmin(work / bytes, MOST_WORK_PER_BYTE) : MOST_WORK_PER_BYTE,
                       work / kernel->time_us / 1e6};
}

static struct roofline measure(const struct prediction *prediction, const struct kernel_result *const *kernels,
                               size_t count)
{
    struct roofline roofline = {.counts_instructions = !kernels[0]->op.text,
                                .count = count < SERIES_GREY ? count : SERIES_GREY};
    for (size_t i = 0; i < roofline.count; i++) {
        roofline.places[i] = locate(kernels[i], count_flop(&roofline, prediction, kernels[i]));
        roofline.counts_instructions &= roofline.places[i].y <= 0;
    }
    if (!roofline.counts_instructions)
        return roofline;
    const struct arch *arch = &prediction->card->arch;
    roofline.peaks_per_s[ROOF_ISSUE] =
        arch->sm.clock_hz * LANES * arch->sm.count * arch->sm.sub_cores * arch->sm.issue_width;
    for (size_t i = 0; i < roofline.count; i++)
        roofline.places[i] = locate(kernels[i], LANES * (double)kernels[i]->warp_instructions);
    return roofline;
}

static void draw_roof(const struct chart *chart, const char *name, double peak, double dram_tb_per_s)
{
    double start = fmax(chart->x.least, chart->y.least / dram_tb_per_s);
    struct xy roof[] = {{start, start * dram_tb_per_s}, {peak / dram_tb_per_s, peak}, {chart->x.most, peak}};
    chart_line(chart, roof, COUNT_OF(roof), SERIES_GREY);
    chart_label(chart, roof[2], name);
}

static void begin_chart(struct chart *chart, const struct roofline *roofline, double dram_tb_per_s)
{
    bool counts_flop = !roofline->counts_instructions;
    chart->x =
        (struct scale){counts_flop ? "FLOP a byte of DRAM traffic" : "Lanes' instructions a byte of DRAM traffic",
                       .is_logarithmic = true};
    chart->y = (struct scale){counts_flop ? "TFLOP/s" : "Trillion instructions a second", .is_logarithmic = true};
    for (enum roof roof = 0; roof < ROOF_COUNT; roof++) {
        double peak = roofline->peaks_per_s[roof] / 1e12;
        scale_fit(&chart->x, peak / dram_tb_per_s / 4);
        scale_fit(&chart->x, peak / dram_tb_per_s * 4);
        scale_fit(&chart->y, peak / 4);
        scale_fit(&chart->y, peak);
    }
    for (size_t i = 0; i < roofline->count; i++) {
        scale_fit(&chart->x, roofline->places[i].x);
        scale_fit(&chart->y, roofline->places[i].y);
    }
    chart_begin(chart, "Roofline");
    for (enum roof roof = 0; roof < ROOF_COUNT; roof++)
        if (roofline->peaks_per_s[roof] > 0)
            draw_roof(chart, roof_names[roof], roofline->peaks_per_s[roof] / 1e12, dram_tb_per_s);
}

void write_roofline(FILE *page, const struct prediction *prediction, const struct kernel_result *const *kernels,
                    size_t count)
{
    if (!count)
        return;
    struct roofline roofline = measure(prediction, kernels, count);
    struct chart chart = {.page = page};
    panel_begin(page, "Roofline");
    begin_chart(&chart, &roofline, prediction->card->arch.dram.bandwidth_bytes_per_s / 1e12);
    for (size_t i = 0; i < roofline.count; i++)
        if (roofline.places[i].y > 0)
            chart_dot(&chart, roofline.places[i], (int)i,
                      brief("%.3g %s at %.3g a byte", roofline.places[i].y,
                            roofline.counts_instructions ? "trillion a second" : "TFLOP/s", roofline.places[i].x)
                          .text);
    chart_end(&chart);
    legend_begin(page);
    for (size_t i = 0; i < roofline.count; i++) {
        char *name = shown_name(kernels[i]->name, LEGEND_NAME_BYTES);
        if (roofline.places[i].y > 0)
            legend_entry(page, (int)i, name);
        free(name);
    }
    legend_end(page);
    markup(page, "<p>%sThe slope is DRAM's bandwidth. What stays in the caches is at the right edge.</p>",
           roofline.counts_instructions ? "There is no floating-point work, so instructions count. " : "");
    panel_end(page);
}
