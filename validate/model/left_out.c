#include "validate/model/left_out.h"

#include "validate/table_row.h"

#include <string.h>

struct reader {
    struct sample_set *set;
    bool is_stale;
};

static void predict_card(struct sample_set *set, const char *gpu, const struct constants *constants)
{
    FOR_EACH (sample, &set->samples)
        if (!strcmp(sample->shape.gpu, gpu))
            sample->left_out_us = sample_time_us(set, sample, constants);
}

/* The first row leaves out no card: it holds the constants that were shipped when the table was made. */
static bool take_row(const struct table_row *row, void *context)
{
    struct reader *reader = context;
    struct constants constants = {0}, shipped = fitted_constants;
    bool is_shipped = true;
    for (size_t i = 0; i < CONSTANT_COUNT; i++) {
        const char *name = constant_rows[i].name;
        if (csv_table_field(&row->table, row->index, name) && !row_number(row, name, constant_in(&constants, i)))
            return false;
        is_shipped &= *constant_in(&constants, i) == *constant_in(&shipped, i);
    }
    struct sample_set *set = reader->set;
    if (row->index == 0) {
        reader->is_stale = !is_shipped;
        for (size_t i = 0; is_shipped && i < set->samples.count; i++)
            set->samples.items[i].left_out_us = set->samples.items[i].predicted_us;
    } else if (!reader->is_stale) {
        predict_card(set, row_field(row, "left_out"), &constants);
    }
    return true;
}

bool left_out_predict(const char *table_path, struct sample_set *set, bool *is_stale, struct error *error)
{
    struct reader reader = {set, .is_stale = true};
    bool ok = table_for_each_row(table_path, take_row, &reader, error);
    *is_stale = reader.is_stale;
    return ok;
}
