/* Reads a table of operators, a row for each, from a CSV file as a program or a spreadsheet saves it. */
#ifndef FRONTEND_WORKLOADS_SHAPES_H
#define FRONTEND_WORKLOADS_SHAPES_H

#include "archs/arch.h"
#include "common/array.h"
#include "model/op.h"

struct shape {
    struct op op;
    size_t row; /* as a spreadsheet numbers it */
    /* For showing and for validation: no prediction reads them. "" and 0 where the table has none. */
    char gpu[ARCH_TEXT_BYTES], source[ARCH_TEXT_BYTES];
    double measured_us;
};

struct shape_list {
    ARRAY(struct shape) shapes;
    char ignored_columns[256]; /* the last table's unknown headings, quoted and as many as fit; or "" */
};

/* Appends to the list, whose items the caller frees even after a failure. */
bool shapes_read(const char *path, struct shape_list *list, struct error *error);

#endif
