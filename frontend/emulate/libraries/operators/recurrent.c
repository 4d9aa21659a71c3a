/* Dense arrays have a row for each token. The forward pass keeps a record for each pass and token. The data's gradient
 * overwrites its gates with their gradients, which is all that the weights' gradient then needs. */
#include "frontend/emulate/libraries/operators/recurrent.h"

#include "frontend/emulate/libraries/operators/dropout.h"
#include "frontend/emulate/libraries/operators/multiply.h"

#include <string.h>

enum { NO_ROW = -1 };

struct workbench {
    const struct recurrence *recurrence;
    const struct network *network;
    int64_t rows, *row_at; /* for each step and sequence; NO_ROW after its end */
    double *weights, *records, *first_h, *first_c;
    uint64_t key;
};

static double *record_of(const struct workbench *bench, int64_t pass, int64_t row)
{
    return bench->records + (pass * bench->rows + row) * record_count(bench->network);
}

/* `turn` counts the steps in the pass's own direction. */
static int64_t row_of(const struct workbench *bench, int64_t pass, int64_t turn, int64_t sequence)
{
    int64_t steps = bench->recurrence->steps, step = pass % bench->network->directions ? steps - 1 - turn : turn;
    return turn < 0 ? NO_ROW : bench->row_at[step * bench->recurrence->batch + sequence];
}

static struct cell_state state_before(const struct workbench *bench, int64_t pass, int64_t turn, int64_t sequence)
{
    const struct network *network = bench->network;
    int64_t row = row_of(bench, pass, turn - 1, sequence), index = pass * bench->recurrence->batch + sequence;
    if (row == NO_ROW)
        return (struct cell_state){bench->first_h + index * network->outputs, bench->first_c + index * network->hidden};
    const double *output = record_of(bench, pass, row) + record_output_place(network);
    return (struct cell_state){output, output - network->hidden};
}

static void copy_values(double *to, const double *from, int64_t count)
{
    memcpy(to, from, (size_t)count * sizeof *to);
}

static void apply_dropout(const struct workbench *bench, int64_t layer, double *values)
{
    int64_t count = bench->rows * bench->network->directions * bench->network->outputs;
    for (int64_t i = 0; layer + 1 < bench->network->layers && i < count; i++)
        values[i] *= dropout_factor(bench->network->dropout, bench->key, layer * count + i);
}

/* What the next layer gets: the outputs of both directions side by side. */
static double *layer_outputs(const struct workbench *bench, int64_t layer)
{
    int64_t directions = bench->network->directions, outputs = bench->network->outputs;
    double *values = values_new(bench->rows * directions * outputs);
    for (int64_t i = 0; i < bench->rows * directions; i++)
        copy_values(values + i * outputs,
                    record_of(bench, layer * directions + i % directions, i / directions) +
                        record_output_place(bench->network),
                    outputs);
    apply_dropout(bench, layer, values);
    return values;
}

static double *rows_like(const double *row, int64_t width, int64_t count)
{
    double *values = values_new(count * width);
    for (int64_t i = 0; i < count; i++)
        copy_values(values + i * width, row, width);
    return values;
}

/* `h` and `c` go from the first states of all passes to the final ones. */
static void run_pass(const struct workbench *bench, int64_t pass, const double *inputs, double *h, double *c)
{
    const struct network *network = bench->network;
    struct weight_places at = network_places(network, pass);
    int64_t batch = bench->recurrence->batch, hidden = network->hidden, outputs = network->outputs;
    int64_t width = network_gates(network) * hidden;
    TEMPORARY double *of_inputs = rows_like(bench->weights + at.input_bias, width, bench->rows);
    TEMPORARY double *unprojected = values_new(hidden);
    multiply_add(bench->rows, width, at.inputs, plain(inputs), transposed(bench->weights + at.input_matrix), of_inputs);
    h += pass * batch * outputs;
    c += pass * batch * hidden;
    for (int64_t turn = 0; turn < bench->recurrence->steps; turn++) {
        TEMPORARY double *of_states = rows_like(bench->weights + at.state_bias, width, batch);
        multiply_add(batch, width, outputs, plain(h), transposed(bench->weights + at.state_matrix), of_states);
        for (int64_t sequence = 0; sequence < batch; sequence++) {
            int64_t row = row_of(bench, pass, turn, sequence);
            if (row == NO_ROW)
                continue;
            double *record = record_of(bench, pass, row), *output = record + record_output_place(network);
            cell_run(network, of_inputs + row * width, of_states + sequence * width,
                     state_before(bench, pass, turn, sequence), record,
                     network_projects(network) ? unprojected : output);
            if (network_projects(network))
                multiply_add(1, outputs, hidden, plain(unprojected), transposed(bench->weights + at.projection),
                             output);
            copy_values(h + sequence * outputs, output, outputs);
            copy_values(c + sequence * hidden, output - hidden, hidden);
        }
    }
}

static double *states_or_zeros(const struct workbench *bench, struct tensor states)
{
    const struct network *network = bench->network;
    double *values = values_new(network->layers * network->directions * bench->recurrence->batch * network->hidden);
    tensor_read(states, values);
    return values;
}

static void run_forward(const struct workbench *bench)
{
    const struct recurrence *recurrence = bench->recurrence;
    TEMPORARY double *h = states_or_zeros(bench, recurrence->first_h);
    TEMPORARY double *c = states_or_zeros(bench, recurrence->first_c);
    TEMPORARY double *values = tensor_values(recurrence->x);
    for (int64_t layer = 0; layer < bench->network->layers; layer++) {
        for (int64_t direction = 0; direction < bench->network->directions; direction++)
            run_pass(bench, layer * bench->network->directions + direction, values, h, c);
        free(values);
        values = layer_outputs(bench, layer);
    }
    tensor_write(recurrence->y, values);
    tensor_write(recurrence->final_h, h);
    tensor_write(recurrence->final_c, c);
    tensor_write(recurrence->kept_key, &(double){(double)bench->key});
    tensor_write(recurrence->generator, &(double){(double)bench->key + 1});
}

/* The gradients of the state's shares of the gates. They are those of the input's, but for a GRU's new gate. */
static void copy_state_gradients(const struct network *network, const double *record, double *to)
{
    copy_values(to, record, network_gates(network) * network->hidden);
    if (network->cell == CELL_GRU)
        copy_values(to + 2 * network->hidden, record + 3 * network->hidden, network->hidden);
}

/* Part of every record of a pass, as a matrix. */
static double *record_parts(const struct workbench *bench, int64_t pass, int64_t place, int64_t width)
{
    double *values = values_new(bench->rows * width);
    for (int64_t row = 0; row < bench->rows; row++)
        copy_values(values + row * width, record_of(bench, pass, row) + place, width);
    return values;
}

/* Takes the gradient of one token's output, `dh`, back through the projection and the cell. */
static void run_token_backward(const struct workbench *bench, int64_t pass, struct cell_state before, double *record,
                               double *dh, double *dc)
{
    const struct network *network = bench->network;
    if (!network_projects(network)) {
        cell_run_backward(network, before, record, dh, dc);
        return;
    }
    TEMPORARY double *unprojected = values_new(network->hidden);
    multiply_add(1, network->hidden, network->outputs, plain(dh),
                 plain(bench->weights + network_places(network, pass).projection), unprojected);
    copy_values(record + record_output_place(network) + network->outputs, dh, network->outputs);
    memset(dh, 0, (size_t)network->outputs * sizeof *dh);
    cell_run_backward(network, before, record, unprojected, dc);
}

/* Adds to `dx`. `dh` and `dc` go from the gradients of all passes' final states to those of their first ones. */
static void run_pass_backward(const struct workbench *bench, int64_t pass, const double *dy, double *dx, double *dh,
                              double *dc)
{
    const struct network *network = bench->network;
    struct weight_places at = network_places(network, pass);
    int64_t batch = bench->recurrence->batch, outputs = network->outputs, directions = network->directions;
    int64_t width = network_gates(network) * network->hidden;
    dh += pass * batch * outputs;
    dc += pass * batch * network->hidden;
    for (int64_t turn = bench->recurrence->steps - 1; turn >= 0; turn--) {
        TEMPORARY double *of_states = values_new(batch * width);
        for (int64_t sequence = 0; sequence < batch; sequence++) {
            int64_t row = row_of(bench, pass, turn, sequence);
            if (row == NO_ROW)
                continue;
            for (int64_t i = 0; i < outputs; i++)
                dh[sequence * outputs + i] += dy[(row * directions + pass % directions) * outputs + i];
            run_token_backward(bench, pass, state_before(bench, pass, turn, sequence), record_of(bench, pass, row),
                               dh + sequence * outputs, dc + sequence * network->hidden);
            copy_state_gradients(network, record_of(bench, pass, row), of_states + sequence * width);
        }
        multiply_add(batch, outputs, width, plain(of_states), plain(bench->weights + at.state_matrix), dh);
    }
    TEMPORARY double *of_inputs = record_parts(bench, pass, 0, width);
    multiply_add(bench->rows, at.inputs, width, plain(of_inputs), plain(bench->weights + at.input_matrix), dx);
}

static void run_data_gradient(const struct workbench *bench)
{
    const struct recurrence *recurrence = bench->recurrence;
    int64_t directions = bench->network->directions;
    TEMPORARY double *dh = states_or_zeros(bench, recurrence->final_h);
    TEMPORARY double *dc = states_or_zeros(bench, recurrence->final_c);
    TEMPORARY double *dy = tensor_values(recurrence->y_gradient);
    for (int64_t layer = bench->network->layers - 1; layer >= 0; layer--) {
        double *dx = values_new(bench->rows * network_pass_inputs(bench->network, layer * directions));
        apply_dropout(bench, layer, dy);
        for (int64_t direction = 0; direction < directions; direction++)
            run_pass_backward(bench, layer * directions + direction, dy, dx, dh, dc);
        free(dy);
        dy = dx;
    }
    tensor_write(recurrence->x, dy);
    tensor_write(recurrence->first_h_gradient, dh);
    tensor_write(recurrence->first_c_gradient, dc);
}

static void add_pass_gradient(const struct workbench *bench, int64_t pass, const double *inputs)
{
    const struct network *network = bench->network;
    struct weight_places at = network_places(network, pass);
    int64_t rows = bench->rows, hidden = network->hidden, outputs = network->outputs;
    int64_t width = network_gates(network) * hidden, batch = bench->recurrence->batch;
    TEMPORARY double *of_inputs = record_parts(bench, pass, 0, width);
    TEMPORARY double *of_states = values_new(rows * width);
    TEMPORARY double *states = values_new(rows * outputs);
    for (int64_t i = 0; i < bench->recurrence->steps * batch; i++) {
        int64_t row = row_of(bench, pass, i / batch, i % batch);
        if (row == NO_ROW)
            continue;
        copy_state_gradients(network, record_of(bench, pass, row), of_states + row * width);
        copy_values(states + row * outputs, state_before(bench, pass, i / batch, i % batch).h, outputs);
    }
    multiply_add(width, at.inputs, rows, transposed(of_inputs), plain(inputs), bench->weights + at.input_matrix);
    multiply_add(width, outputs, rows, transposed(of_states), plain(states), bench->weights + at.state_matrix);
    for (int64_t i = 0; i < rows * width; i++) {
        bench->weights[at.input_bias + i % width] += of_inputs[i];
        bench->weights[at.state_bias + i % width] += of_states[i];
    }
    if (!network_projects(network))
        return;
    TEMPORARY double *unprojected = record_parts(bench, pass, width, hidden);
    TEMPORARY double *of_outputs = record_parts(bench, pass, record_output_place(network) + outputs, outputs);
    multiply_add(outputs, hidden, rows, transposed(of_outputs), plain(unprojected), bench->weights + at.projection);
}

static void run_weight_gradient(const struct workbench *bench)
{
    for (int64_t layer = 0; layer < bench->network->layers; layer++) {
        TEMPORARY double *inputs = layer ? layer_outputs(bench, layer - 1) : tensor_values(bench->recurrence->x);
        for (int64_t direction = 0; direction < bench->network->directions; direction++)
            add_pass_gradient(bench, layer * bench->network->directions + direction, inputs);
    }
    tensor_write(bench->recurrence->weights, bench->weights);
}

/* The last layer's outputs are not kept, since the gradients are given y. */
static void move_kept(const struct workbench *bench, bool is_storing)
{
    const struct recurrence *recurrence = bench->recurrence;
    const struct network *network = bench->network;
    int64_t directions = network->directions, outputs = network->outputs, passes = network->layers * directions;
    TEMPORARY double *y = is_storing ? NULL : tensor_values(recurrence->y);
    struct tensor kept = recurrence->kept;
    for (int64_t pass = 0, first = 0; pass < passes; pass++) {
        bool is_last = pass + directions >= passes;
        int64_t before = record_output_place(network), after = is_last ? before + outputs : before;
        for (int64_t row = 0; row < bench->rows; row++) {
            double *record = record_of(bench, pass, row);
            const int64_t starts[] = {0, after}, counts[] = {before, record_count(network) - after};
            for (int i = 0; i < 2; first += counts[i++]) {
                if (is_storing)
                    tensor_write(tensor_part(kept, 0, first, counts[i]), record + starts[i]);
                else
                    tensor_read(tensor_part(kept, 0, first, counts[i]), record + starts[i]);
            }
            if (y && is_last)
                copy_values(record + before, y + (row * directions + pass % directions) * outputs, outputs);
        }
    }
}

static void compute(const struct call *call)
{
    static void (*const runs[])(const struct workbench *) = {run_forward, run_data_gradient, run_weight_gradient};
    const struct recurrence *recurrence = (const struct recurrence *)call;
    bool is_forward = recurrence->kind == RECUR_FORWARD;
    int64_t places = recurrence->steps * recurrence->batch;
    struct workbench bench = {recurrence, &recurrence->network, 0, must_have(calloc((size_t)places, sizeof(int64_t))),
                              .key = tensor_bits(is_forward ? recurrence->generator : recurrence->kept_key)};
    for (int64_t i = 0; i < places; i++) {
        bool has_token = i / recurrence->batch < recurrence->lengths[i % recurrence->batch];
        bench.row_at[i] = has_token ? bench.rows : NO_ROW;
        bench.rows += has_token || !recurrence->is_packed;
    }
    bench.weights = tensor_values(recurrence->weights);
    bench.first_h = states_or_zeros(&bench, recurrence->first_h);
    bench.first_c = states_or_zeros(&bench, recurrence->first_c);
    bench.records =
        values_new(bench.network->layers * bench.network->directions * bench.rows * record_count(bench.network));
    if (!is_forward)
        move_kept(&bench, false);
    runs[recurrence->kind](&bench);
    if (recurrence->kept.type && recurrence->kind != RECUR_WEIGHT_GRADIENT)
        move_kept(&bench, true);
    free(bench.row_at);
    free(bench.weights);
    free(bench.first_h);
    free(bench.first_c);
    free(bench.records);
}

static void list_tensors(struct recurrence *recurrence)
{
    struct call *call = &recurrence->call;
    enum recurring kind = recurrence->kind;
    bool is_forward = kind == RECUR_FORWARD, is_of_data = kind == RECUR_DATA_GRADIENT;
    (is_of_data ? call_writes : call_reads)(call, is_of_data ? "dx" : "x", recurrence->x);
    (is_forward ? call_writes : call_reads)(call, "y", recurrence->y);
    call_reads(call, "dy", recurrence->y_gradient);
    for (uint32_t i = 0; recurrence->is_packed && i < call->operand_count; i++) {
        call->operands[i].steps = recurrence->steps;
        call->operands[i].batch = recurrence->batch;
    }
    (kind == RECUR_WEIGHT_GRADIENT ? call_updates : call_reads)(call, kind == RECUR_WEIGHT_GRADIENT ? "dw" : "w",
                                                                recurrence->weights);
    call_reads(call, "hx", recurrence->first_h);
    call_reads(call, "cx", recurrence->first_c);
    (is_forward ? call_writes : call_reads)(call, is_forward ? "hy" : "dhy", recurrence->final_h);
    (is_forward ? call_writes : call_reads)(call, is_forward ? "cy" : "dcy", recurrence->final_c);
    call_writes(call, "dhx", recurrence->first_h_gradient);
    call_writes(call, "dcx", recurrence->first_c_gradient);
    (is_forward ? call_writes : is_of_data ? call_updates : call_reads)(call, "reserve", recurrence->kept);
    (is_forward ? call_writes : call_reads)(call, "key", recurrence->kept_key);
    call_updates(call, "generator", recurrence->generator);
}

enum status recurrence_submit(struct recurrence *recurrence, stream_handle stream)
{
    static const char *const ops[] = {"rnn", "rnn_dgrad", "rnn_wgrad"}, *const cells[] = {"relu", "tanh", "lstm",
                                                                                          "gru"};
    const struct network *network = &recurrence->network;
    struct call *call = &recurrence->call;
    int64_t tokens = 0;
    for (int64_t i = 0; i < recurrence->batch; i++)
        tokens += recurrence->lengths[i];
    *call = (struct call){"cudnn", ops[recurrence->kind], .compute = compute};
    call->multiply_adds = (double)tokens * (double)network_weight_count(network);
    list_tensors(recurrence);
    call_set_text(call, "cell", cells[network->cell]);
    call_set(call, "hidden", (double)network->hidden);
    call_set(call, "layers", (double)network->layers);
    call_set(call, "directions", (double)network->directions);
    if (network_projects(network))
        call_set(call, "projection", (double)network->outputs);
    if (tokens != recurrence->steps * recurrence->batch)
        call_set(call, "tokens", (double)tokens);
    call_set_text(call, "math", recurrence->math);
    return call_submit(call, sizeof *recurrence + (size_t)recurrence->batch * sizeof *recurrence->lengths, stream);
}

struct seeding {
    struct call call;
    struct tensor generator;
    double first;
};

static void seed_generator(const struct call *call)
{
    const struct seeding *seeding = (const struct seeding *)call;
    tensor_write(seeding->generator, &seeding->first);
}

/* Only so many of the seed's bits are kept that a double can count on from there. */
enum status generator_seed(struct tensor generator, uint64_t seed, stream_handle stream)
{
    struct seeding seeding = {
        {"cudnn", "elementwise", .compute = seed_generator}, generator, (double)(mix_bits(seed) >> 16)};
    call_writes(&seeding.call, "generator", generator);
    return call_submit(&seeding.call, sizeof seeding, stream);
}
