/* What the Python package inside a program has to tell once the program has ended. It is a file with a name and a
 * value on each line, so it works before CUDA has started, and from any of the program's processes. */
#ifndef FRONTEND_EMULATE_PYTHON_REPORT_H
#define FRONTEND_EMULATE_PYTHON_REPORT_H

#include "frontend/emulate/folder.h"
#include "traces/operation.h"
#include "traces/traced_sources.h"

struct python_report {
    struct error failure;          /* why the script ended early; or empty */
    struct memory_peaks memory;    /* of its tensors */
    struct compiled_files sources; /* that Triton read; needs array_free */
};

struct path python_report_path(const struct path *run_folder);

/* All zero if the program wrote none. */
struct python_report python_report_read(const struct path *run_folder);

#endif
