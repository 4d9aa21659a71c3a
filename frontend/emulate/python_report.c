#include "frontend/emulate/python_report.h"

#include "common/numbers.h"

#include <stdlib.h>
#include <string.h>

struct path python_report_path(const struct path *run_folder)
{
    return folder_file(run_folder, "python-report");
}

/* The first failure is the cause: a launcher fails after its worker. */
static void read_line(char *line, struct python_report *report)
{
    const char *name = strsep(&line, " "), *value = line ? line : "";
    if (!strcmp(name, "failure") && !report->failure.message[0])
        error_set(&report->failure, "%s", value);
    else if (!strcmp(name, "tensor_bytes"))
        report->memory.tensor_bytes = max_u64(report->memory.tensor_bytes, strtoull(value, NULL, 10));
    else if (!strcmp(name, "wanted_bytes"))
        report->memory.wanted_bytes = strtoull(value, NULL, 10);
}

struct python_report python_report_read(const struct path *run_folder)
{
    struct python_report report = {0};
    struct error absence;
    size_t bytes;
    char *text = file_contents(python_report_path(run_folder).text, &bytes, &absence);
    for (char *rest = text; rest;)
        read_line(strsep(&rest, "\n"), &report);
    free(text);
    return report;
}
