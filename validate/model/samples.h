/* Measured operators, and how far the model is from them. */
#ifndef VALIDATE_MODEL_SAMPLES_H
#define VALIDATE_MODEL_SAMPLES_H

#include "archs/card.h"
#include "frontend/workloads/shapes.h"
#include "model/constants.h"

/* Shorter products say more about their timing method than about the GPU. */
enum { LEAST_JUDGED_GEMM_US = 20 };

struct sample {
    struct shape shape;
    size_t card;
    double predicted_us, overhead_us, roofline_us;
    double left_out_us; /* predicted with constants fitted without its card */
};

struct sample_set {
    struct card_list cards;
    ARRAY(struct sample) samples; /* sorted by operator, card, source and type */
};

/* Adds every .csv file of a folder. `set` starts zeroed, and always needs samples_free. */
bool samples_load(const char *folder, struct sample_set *set, struct error *error);
void samples_free(struct sample_set *set);

/* Fills in predicted_us, overhead_us and roofline_us. */
bool samples_predict(struct sample_set *set, const struct constants *constants, struct error *error);

/* NAN if the card cannot run it. */
double sample_time_us(const struct sample_set *set, const struct sample *sample, const struct constants *constants);

/* Where the run of samples with the same operator, card, source and type ends. */
size_t samples_group_end(const struct sample_set *set, size_t first);

/* Means over the judged samples of a range, in percent but for the overhead. */
struct sample_errors {
    size_t count;
    double fitted, left_out, roofline, bias, overhead_us;
};

void sample_errors_add(struct sample_errors *sums, const struct sample *sample);
struct sample_errors sample_errors_mean(struct sample_errors sums);

#endif
