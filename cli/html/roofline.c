/* Floating-point work against DRAM traffic, under the GPU's peaks. */
#include "cli/html/chart.h"
#include "cli/html/sections.h"
#include "cli/output/terminal.h"
#include "common/names.h"
#include "common/text.h"
#include "traces/opcode.h"
#include "traces/survey.h"

#include <math.h>
#include <string.h>

enum { WARPGROUP_WARPS = 4, LEGEND_NAME_BYTES = 40 };
static const double MOST_FLOP_PER_BYTE = 1e4;

static double flop_of(const char *mnemonic, struct execution_count count)
{
    struct opcode opcode = opcode_of(mnemonic);
    double matrix_flop = 2.0 * opcode.m * opcode.n * opcode.k * (double)count.warps;
    double operations = text_starts_with(mnemonic + 1, "FMA") ? 2 : 1;
    bool is_arithmetic =
        operations == 2 || text_starts_with(mnemonic + 1, "ADD") || text_starts_with(mnemonic + 1, "MUL");
    switch (opcode.class) {
    case CLASS_MMA:
        return matrix_flop;
    case CLASS_WGMMA:
        return matrix_flop / WARPGROUP_WARPS;
    case CLASS_FP16:
        return is_arithmetic && !strstr(mnemonic, ".MMA") ? 2 * operations * (double)count.lanes
                                                          : 0; /* .MMA is a move */
    case CLASS_FP32:
    case CLASS_FP64:
        return is_arithmetic ? operations * (double)count.lanes : 0;
    default:
        return 0;
    }
}

/* 0 if the trace cannot tell. */
static double count_flop(const struct prediction *prediction, const struct kernel_result *kernel)
{
    struct error ignored;
    const struct code *code = code_of(prediction, kernel);
    if (!code)
        return 0;
    struct execution_count *counts = allocated(calloc(code->instruction_count, sizeof *counts));
    double flop = 0;
    if (launch_survey(prediction->input->trace, kernel->operation, counts, &ignored))
        for (uint32_t i = 0; i < code->instruction_count; i++)
            flop += flop_of(code->instructions[i].mnemonic, counts[i]);
    free(counts);
    return flop;
}

/* In FLOP a byte, and TFLOP a second. */
static struct xy locate(const struct prediction *prediction, const struct kernel_result *kernel)
{
    double flop = count_flop(prediction, kernel);
    double bytes = kernel->counters[COUNTER_DRAM_READ_BYTES] + kernel->counters[COUNTER_DRAM_WRITE_BYTES];
    return (struct xy){bytes > 0 ? fmin(flop / bytes, MOST_FLOP_PER_BYTE) : MOST_FLOP_PER_BYTE,
                       kernel->time_us > 0 ? flop / kernel->time_us / 1e6 : 0};
}

static void draw_roof(const struct chart *chart, const char *name, double peak_tflops, double dram_tb_per_s)
{
    if (peak_tflops <= 0)
        return;
    double start = fmax(chart->x.least, chart->y.least / dram_tb_per_s);
    struct xy roof[] = {
        {start, start * dram_tb_per_s}, {peak_tflops / dram_tb_per_s, peak_tflops}, {chart->x.most, peak_tflops}};
    chart_line(chart, roof, COUNT_OF(roof), -1);
    chart_label(chart, roof[2], name);
}

static void draw_chart(FILE *page, const struct arch *arch, const struct xy *places, char *const *names, size_t count)
{
    double tflops_per_lane = 2e-12 * arch->sm.count * arch->sm.clock_hz,
           dram_tb_per_s = arch->dram.bandwidth_bytes_per_s / 1e12;
    double fp32 = tflops_per_lane * arch->pipes.fp32.lanes, tensor = tflops_per_lane * arch->tensor.fp16;
    struct chart chart = {.page = page,
                          .x = {"FLOP for each byte of DRAM traffic", .is_logarithmic = true},
                          .y = {"TFLOP/s", .is_logarithmic = true}};
    scale_fit(&chart.x, 1);
    scale_fit(&chart.x, 2 * fmax(fp32, tensor) / dram_tb_per_s);
    scale_fit(&chart.y, dram_tb_per_s);
    scale_fit(&chart.y, fmax(fp32, tensor));
    for (size_t i = 0; i < count; i++) {
        scale_fit(&chart.x, places[i].x);
        scale_fit(&chart.y, places[i].y);
    }
    chart_begin(&chart, "Roofline");
    draw_roof(&chart, "FP16 tensor", tensor, dram_tb_per_s);
    draw_roof(&chart, "FP32", fp32, dram_tb_per_s);
    for (size_t i = 0; i < count; i++) {
        char *tooltip =
            allocated(text_format("%s: %.3g TFLOP/s at %.3g FLOP a byte", names[i], places[i].y, places[i].x));
        chart_dot(&chart, places[i], (int)i, tooltip);
        free(tooltip);
    }
    chart_end(&chart);
}

void write_roofline(FILE *page, const struct prediction *prediction, const struct kernel_result *const *kernels,
                    size_t count)
{
    struct xy places[SERIES_COLOURS];
    char *names[SERIES_COLOURS];
    size_t shown = 0;
    for (size_t i = 0; i < count && shown < SERIES_COLOURS; i++) {
        places[shown] = locate(prediction, kernels[i]);
        if (places[shown].y > 0)
            names[shown++] = allocated(name_shortened(kernels[i]->name, LEGEND_NAME_BYTES));
    }
    if (!shown)
        return;
    panel_begin(page, "Roofline");
    draw_chart(page, &prediction->card->arch, places, names, shown);
    legend_begin(page);
    for (size_t i = 0; i < shown; i++) {
        legend_entry(page, (int)i, names[i]);
        free(names[i]);
    }
    legend_end(page);
    markup(page, "<p>The slope is DRAM's bandwidth. A kernel that stays in the caches is at the right edge.</p>");
    panel_end(page);
}
