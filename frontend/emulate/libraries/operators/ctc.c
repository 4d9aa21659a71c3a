/* A path goes through the labels with a blank before, between and after them: its states. The sums over all paths into
 * a state and out of it are kept as logarithms. */
#include "frontend/emulate/libraries/operators/ctc.h"

#include "frontend/emulate/core/made_up.h"

#include <math.h>

struct alignment {
    int64_t steps, classes, states;
    const double *labels, *log_probabilities;
};

static double log_add(double a, double b)
{
    return a == -INFINITY ? b : fmax(a, b) + log1p(exp(-fabs(a - b)));
}

static int64_t class_of(const struct alignment *alignment, int64_t state)
{
    return state % 2 ? (int64_t)alignment->labels[state / 2] : 0;
}

/* From the first step on if `way` is 1, and from the last one back if it is -1. Each sum includes its own step. */
static double *path_sums(const struct alignment *alignment, int64_t way)
{
    int64_t states = alignment->states;
    double *sums = values_new(alignment->steps * states);
    for (int64_t turn = 0; turn < alignment->steps; turn++) {
        int64_t step = way > 0 ? turn : alignment->steps - 1 - turn;
        for (int64_t state = 0; state < states; state++) {
            int64_t depth = way > 0 ? state : states - 1 - state, class = class_of(alignment, state);
            double sum = turn == 0 && depth < 2 ? 0 : -INFINITY;
            for (int64_t back = 0; turn > 0 && back <= 2 && back <= depth; back++)
                if (back < 2 || class_of(alignment, state - way * back) != class)
                    sum = log_add(sum, sums[(step - way) * states + state - way * back]);
            sums[step * states + state] = sum + alignment->log_probabilities[step * alignment->classes + class];
        }
    }
    return sums;
}

/* Like cuDNN, it gives zeros if the steps are too few for the labels. */
static double align(const struct alignment *alignment, double *gradients)
{
    int64_t states = alignment->states, classes = alignment->classes;
    TEMPORARY double *into = path_sums(alignment, 1);
    TEMPORARY double *out_of = path_sums(alignment, -1);
    double total = !alignment->steps ? -INFINITY : states > 1 ? log_add(out_of[0], out_of[1]) : out_of[0];
    if (total == -INFINITY)
        return 0;
    for (int64_t i = 0; i < alignment->steps * classes; i++)
        gradients[i] = exp(alignment->log_probabilities[i]);
    for (int64_t i = 0; i < alignment->steps * states; i++) {
        int64_t at = i / states * classes + class_of(alignment, i % states);
        if (into[i] != -INFINITY)
            gradients[at] -= exp(into[i] + out_of[i] - alignment->log_probabilities[at] - total);
    }
    return -total;
}

static void apply_log_softmax(double *scores, int64_t count)
{
    double total = -INFINITY;
    for (int64_t i = 0; i < count; i++)
        total = log_add(total, scores[i]);
    for (int64_t i = 0; i < count; i++)
        scores[i] -= total;
}

static struct tensor copied_part(const struct ctc *ctc, int64_t first, int64_t count)
{
    struct tensor part = tensor_of(ELEMENT_INT32, ctc->copied + first, count);
    part.place = PLACE_HOST;
    return part;
}

/* Only the counts say how far the labels reach, so they are checked here. */
static double *read_labels(const struct ctc *ctc, int64_t first, int64_t count)
{
    struct tensor labels =
        ctc->copied_count ? copied_part(ctc, 2 * ctc->scores.sizes[1] + first, count)
                          : tensor_part(tensor_of(ELEMENT_INT32, as_pointer(ctc->labels_address), 1), 0, first, count);
    struct extent extent = tensor_extent(&labels);
    if (count && !ctc->copied_count) {
        if (!extent_data(extent))
            core_stop("%s: the labels lie outside the device's allocations; check their lengths", ctc->call.function);
        made_up_fill_in(extent.address, extent.bytes);
    }
    double *values = tensor_values(labels);
    for (int64_t i = 0; i < count; i++)
        if (values[i] < 0 || values[i] >= (double)ctc->scores.sizes[2])
            core_stop("%s: label %.0f is not one of the classes", ctc->call.function, values[i]);
    return values;
}

static void compute(const struct call *call)
{
    const struct ctc *ctc = (const struct ctc *)call;
    int64_t steps = ctc->scores.sizes[0], batch = ctc->scores.sizes[1], classes = ctc->scores.sizes[2];
    TEMPORARY double *step_counts = tensor_values(ctc->copied_count ? copied_part(ctc, 0, batch) : ctc->step_counts);
    TEMPORARY double *label_counts =
        tensor_values(ctc->copied_count ? copied_part(ctc, batch, batch) : ctc->label_counts);
    for (int64_t sequence = 0, first = 0; sequence < batch; first += (int64_t)label_counts[sequence++]) {
        if (step_counts[sequence] < 0 || step_counts[sequence] > (double)steps || label_counts[sequence] < 0)
            core_stop("%s: a sequence has more steps than the input, or a negative length", call->function);
        TEMPORARY double *labels = read_labels(ctc, first, (int64_t)label_counts[sequence]);
        TEMPORARY double *scores = tensor_values(tensor_part(ctc->scores, 1, sequence, 1));
        TEMPORARY double *gradients = values_new(steps * classes);
        for (int64_t step = 0; step < steps; step++)
            apply_log_softmax(scores + step * classes, classes);
        struct alignment alignment = {(int64_t)step_counts[sequence], classes, 2 * (int64_t)label_counts[sequence] + 1,
                                      labels, scores};
        tensor_write(tensor_at(ctc->losses, sequence), &(double){align(&alignment, gradients)});
        tensor_write(tensor_part(ctc->gradients, 1, sequence, 1), gradients);
    }
}

enum status ctc_submit(struct ctc *ctc, stream_handle stream)
{
    struct call *call = &ctc->call;
    *call = (struct call){"cudnn", "ctc_loss", .compute = compute};
    call_reads(call, "x", ctc->scores);
    call_writes(call, "y", ctc->losses);
    call_writes(call, "dx", ctc->gradients);
    call_reads(call, "step_counts", ctc->step_counts);
    call_reads(call, "label_counts", ctc->label_counts);
    return call_submit(call, sizeof *ctc + (size_t)ctc->copied_count * sizeof *ctc->copied, stream);
}
