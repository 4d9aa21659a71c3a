#include "frontend/emulate/python_report.h"

#include "common/numbers.h"

#include <stdlib.h>
#include <string.h>

struct path python_report_path(const struct path *run_folder)
{
    return folder_file(run_folder, "python-report");
}

/* Its device, inode, size and time of change. If memory runs out, the file only is not shown. */
static void read_source(char *numbers, struct compiled_files *sources)
{
    enum { NS_PER_SECOND = 1000000000 };
    struct stat status = {0};
    status.st_dev = strtoull(numbers, &numbers, 10);
    status.st_ino = strtoull(numbers, &numbers, 10);
    status.st_size = strtoll(numbers, &numbers, 10);
    long long changed_ns = strtoll(numbers, &numbers, 10);
    status.st_mtim = (struct timespec){changed_ns / NS_PER_SECOND, changed_ns % NS_PER_SECOND};
    (void)array_push(sources, status);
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
    else if (!strcmp(name, "source") && line)
        read_source(line, &report->sources);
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
