/* Damped Gauss-Newton on the constants' logarithms. Reweighting makes it minimize the mean absolute relative error,
 * and a weak pull towards each constant's first guess settles those that the samples leave open. */
#include "validate/model/fit.h"

#include "common/text.h"

#include <math.h>
#include <string.h>

enum { N = CONSTANT_COUNT, GROUP_SAMPLES = 200, FIT_ROUNDS = 4, STEPS_A_ROUND = 3, LEFT_OUT_STEPS = 4, MOST_TRIES = 4 };
static const double NUDGE = 0.03, STEP_WEIGHT = 3, SMOOTHING = 0.02, PULL = 0.004, ENERGY_PULL = 0.15,
                    FIRST_DAMPING = 0.01, LONGEST_STEP = 0.7, USUAL_ERROR = 0.08;

struct point {
    const struct sample *sample;
    size_t group;
    double share, weight;
    double ratio; /* predicted over measured */
    float slopes[N];
};

struct fit {
    const struct sample_set *set;
    ARRAY(struct point) points;
    double *trial_ratios;
    size_t left_out_card; /* or SIZE_MAX */
    double matrix[N][N], vector[N];
};

static double group_time_us(const struct sample_set *set, size_t first, size_t end)
{
    double time_us = 0;
    for (size_t i = first; i < end; i++)
        time_us += set->samples.items[i].shape.measured_us;
    return time_us;
}

/* A large group is thinned out, and counts by the square root of its size. Products count double. The operators of
 * whole steps count by their time, since it is their sum that is wanted. */
static bool choose_points(struct fit *fit)
{
    for (size_t first = 0, end; first < fit->set->samples.count; first = end) {
        end = samples_group_end(fit->set, first);
        size_t count = end - first, kept = count < GROUP_SAMPLES ? count : GROUP_SAMPLES;
        for (size_t i = 0; i < kept; i++) {
            const struct sample *sample = &fit->set->samples.items[first + i * count / kept];
            bool is_gemm = sample->shape.op.kind == OP_GEMM,
                 is_judged = sample->shape.measured_us >= LEAST_JUDGED_GEMM_US;
            double weight = (is_gemm && is_judged ? 2 : 1) * sqrt((double)count / GROUP_SAMPLES) / (double)kept;
            if (sample->shape.op.timing == TIMING_NONE)
                weight *= STEP_WEIGHT * sample->shape.measured_us * (double)count / group_time_us(fit->set, first, end);
            if (!array_push(&fit->points, (struct point){.sample = sample, .group = first, .share = weight}))
                return false;
        }
    }
    fit->trial_ratios = calloc(fit->points.count + 1, sizeof(double));
    return fit->trial_ratios;
}

static void fit_free(struct fit *fit)
{
    if (!fit)
        return;
    array_free(&fit->points);
    free(fit->trial_ratios);
    free(fit);
}

static struct fit *fit_create(const struct sample_set *set)
{
    struct fit *fit = calloc(1, sizeof *fit);
    if (!fit)
        return NULL;
    fit->set = set;
    fit->left_out_card = SIZE_MAX;
    if (choose_points(fit))
        return fit;
    fit_free(fit);
    return NULL;
}

static double ratio_at(const struct fit *fit, const struct point *point, const struct constants *constants)
{
    return sample_time_us(fit->set, point->sample, constants) / point->sample->shape.measured_us;
}

/* The energies were measured, so their scales have more reason to stay near their guess. */
static double pull_on(size_t index)
{
    return text_ends_with(constant_rows[index].name, "_energy") ? ENERGY_PULL : PULL;
}

static double distance_from_guess(struct constants constants, size_t index)
{
    return log(*constant_in(&constants, index) / constant_rows[index].guess);
}

/* Leaves each point's ratio in trial_ratios. */
static double loss_at(struct fit *fit, const struct constants *constants)
{
    double loss = 0;
    for (size_t i = 0; i < N; i++)
        loss += pull_on(i) * pow(distance_from_guess(*constants, i), 2) / 2;
    for (size_t i = 0; i < fit->points.count; i++) {
        const struct point *point = &fit->points.items[i];
        if (point->sample->card == fit->left_out_card)
            continue;
        fit->trial_ratios[i] = ratio_at(fit, point, constants);
        loss += point->weight * hypot(fit->trial_ratios[i] - 1, SMOOTHING);
    }
    return loss;
}

static void accept_trial(struct fit *fit)
{
    for (size_t i = 0; i < fit->points.count; i++)
        fit->points.items[i].ratio = fit->trial_ratios[i];
}

static void measure_slopes(struct fit *fit, const struct constants *constants, progress_call *report_progress,
                           double from, double to)
{
    for (size_t i = 0; i < fit->points.count; i++) {
        struct point *point = &fit->points.items[i];
        double ratio = point->ratio = ratio_at(fit, point, constants);
        struct constants nudged = *constants;
        for (size_t c = 0; c < N; c++) {
            if (!(constant_rows[c].kinds >> point->sample->shape.op.kind & 1))
                continue;
            double *value = constant_in(&nudged, c), before = *value;
            *value *= exp(NUDGE);
            /* A jump to another tile shape is no slope. */
            double slope = log(ratio_at(fit, point, &nudged) / ratio) / NUDGE;
            point->slopes[c] = fabs(slope) < 2 ? (float)slope : 0;
            *value = before;
        }
        report_progress(from + (to - from) * (double)i / (double)fit->points.count);
    }
}

/* A group that no constants can explain, such as one from an old library, must not pull them from the others. */
static void weigh_groups(struct fit *fit)
{
    struct point *points = fit->points.items;
    for (size_t first = 0, end = 0; first < fit->points.count; first = end) {
        double error = 0;
        for (; end < fit->points.count && points[end].group == points[first].group; end++)
            error += fabs(points[end].ratio - 1);
        for (size_t i = first; i < end; i++)
            points[i].weight = points[i].share * USUAL_ERROR / fmax(USUAL_ERROR, error / (double)(end - first));
    }
}

static void form_equations(struct fit *fit, const struct constants *constants)
{
    memset(fit->matrix, 0, sizeof fit->matrix);
    for (size_t c = 0; c < N; c++) {
        fit->matrix[c][c] = pull_on(c);
        fit->vector[c] = -pull_on(c) * distance_from_guess(*constants, c);
    }
    for (const struct point *point = fit->points.items; point < fit->points.items + fit->points.count; point++) {
        if (point->sample->card == fit->left_out_card)
            continue;
        double weight = point->weight / hypot(point->ratio - 1, SMOOTHING);
        for (size_t row = 0; row < N; row++) {
            double slope = weight * point->ratio * point->slopes[row];
            fit->vector[row] -= slope * (point->ratio - 1);
            for (size_t column = 0; slope != 0 && column < N; column++)
                fit->matrix[row][column] += slope * point->ratio * point->slopes[column];
        }
    }
}

/* Gauss-Seidel, which keeps each step inside its limits as it goes. */
static struct constants step_from(const struct fit *fit, struct constants constants, double damping)
{
    enum { SWEEPS = 300 };
    double steps[N] = {0};
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (size_t row = 0; row < N; row++) {
            double rest = fit->vector[row];
            for (size_t column = 0; column < N; column++)
                rest -= column == row ? 0 : fit->matrix[row][column] * steps[column];
            double most = fmin(LONGEST_STEP, log(constant_rows[row].most / *constant_in(&constants, row)));
            steps[row] = fmin(fmax(rest / (fit->matrix[row][row] + damping), -LONGEST_STEP), most);
        }
    for (size_t c = 0; c < N; c++)
        *constant_in(&constants, c) *= exp(steps[c]);
    return constants;
}

/* The slopes stay as they were measured, and the errors are the model's own at every step. */
static void descend(struct fit *fit, struct constants *constants, int steps)
{
    double loss = loss_at(fit, constants), damping = FIRST_DAMPING;
    accept_trial(fit);
    for (int failures = 0; steps > 0 && failures < MOST_TRIES;) {
        form_equations(fit, constants);
        struct constants trial = step_from(fit, *constants, damping);
        double trial_loss = loss_at(fit, &trial);
        if (trial_loss < loss) {
            accept_trial(fit);
            *constants = trial;
            loss = trial_loss;
            steps--;
        } else {
            damping *= 6;
            failures++;
        }
    }
}

bool fit_constants(struct sample_set *set, struct constants *constants, progress_call *report_progress)
{
    struct fit *fit = fit_create(set);
    if (!fit)
        return false;
    for (int round = 0; round < FIT_ROUNDS; round++) {
        measure_slopes(fit, constants, report_progress, (double)round / FIT_ROUNDS, (round + 1.0) / FIT_ROUNDS);
        weigh_groups(fit);
        descend(fit, constants, STEPS_A_ROUND);
    }
    fit_free(fit);
    return true;
}

bool fit_leaving_out_cards(struct sample_set *set, const struct constants *constants, progress_call *report_progress)
{
    struct fit *fit = fit_create(set);
    if (!fit)
        return false;
    measure_slopes(fit, constants, report_progress, 0, 0.5);
    weigh_groups(fit);
    for (size_t card = 0; card < set->cards.cards.count; card++) {
        struct constants without = *constants;
        fit->left_out_card = card;
        descend(fit, &without, LEFT_OUT_STEPS);
        for (struct sample *sample = set->samples.items; sample < set->samples.items + set->samples.count; sample++)
            if (sample->card == card)
                sample->left_out_us = sample_time_us(set, sample, &without);
        report_progress(0.5 + 0.5 * (double)(card + 1) / (double)set->cards.cards.count);
    }
    fit_free(fit);
    return true;
}
