#include "frontend/workloads/workload_file.h"

#include "common/text.h"
#include "frontend/profile/profile.h"
#include "frontend/workloads/shapes.h"

static bool note_ignored_columns(const struct shape_list *list, struct workload *workload, struct error *error)
{
    if (!*list->ignored_columns)
        return true;
    return workload_add_note(workload,
                             text_format("Ignored columns: %s. To use one, head it with a key, such as dtype or batch.",
                                         list->ignored_columns)) ||
           fail_out_of_memory(error);
}

/* Measured times are shown only where they are all from one card. */
static bool add_steps(const struct shape_list *list, const enum data_type *dtype, struct workload *workload,
                      struct error *error)
{
    const struct shape *shapes = list->shapes.items;
    bool has_one_card = !dtype;
    for (size_t i = 0; i < list->shapes.count; i++)
        has_one_card &= !strcmp(shapes[i].gpu, shapes[0].gpu);
    if (has_one_card)
        memcpy(workload->device, shapes[0].gpu, sizeof workload->device);
    for (size_t i = 0; i < list->shapes.count; i++) {
        struct step step = {shapes[i].op, .row = shapes[i].row,
                            .measured_us = has_one_card ? shapes[i].measured_us : 0};
        step.op.dtype = dtype ? *dtype : step.op.dtype;
        if (!array_push(&workload->steps, step))
            return fail_out_of_memory(error);
    }
    return true;
}

static bool read_table(const char *path, const enum data_type *dtype, struct workload *workload, struct error *error)
{
    struct shape_list list = {0};
    bool is_read = shapes_read(path, &list, error) && add_steps(&list, dtype, workload, error) &&
                   note_ignored_columns(&list, workload, error);
    array_free(&list.shapes);
    return is_read;
}

static bool refuse_spreadsheet(const char *path, const enum data_type *dtype, struct workload *workload,
                               struct error *error)
{
    (void)dtype;
    (void)workload;
    return fail(error, "%s is a spreadsheet's own file; save it as CSV", path);
}

static const struct file_kind {
    const char *ending;
    bool (*read)(const char *path, const enum data_type *dtype, struct workload *workload, struct error *error);
} kinds[] = {{".csv", read_table},         {".tsv", read_table},        {".txt", read_table},
             {".json", profile_read},      {".gz", profile_read},       {".xlsx", refuse_spreadsheet},
             {".xls", refuse_spreadsheet}, {".ods", refuse_spreadsheet}};

static const struct file_kind *kind_of(const char *path)
{
    const char *ending = text_ends_with(path, ".wct.gz") ? NULL : strrchr(path, '.');
    for (size_t i = 0; ending && i < COUNT_OF(kinds); i++)
        if (!strcasecmp(ending, kinds[i].ending))
            return &kinds[i];
    return NULL;
}

bool workload_file_takes(const char *path)
{
    return kind_of(path) != NULL;
}

bool workload_file_read(const char *path, const enum data_type *dtype, struct workload *workload, struct error *error)
{
    const struct file_kind *kind = kind_of(path);
    return kind ? kind->read(path, dtype, workload, error)
                : fail(error, "%s is neither a table nor a profile; give a .csv, .json or .json.gz file", path);
}
