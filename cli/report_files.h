/* The files of --html and --timeline, and the printed report that follows them. */
#ifndef CLI_REPORT_FILES_H
#define CLI_REPORT_FILES_H

#include "cli/report/report.h"
#include "cli/study.h"
#include "common/new_file.h"

/* Starts zeroed, and always needs report_files_free. */
struct report_files {
    struct new_file html, timeline;
};

/* Before any prediction, so that a wrong path costs no time. Also asks the study to observe what they show. */
enum status report_files_begin(const struct arguments *arguments, struct study *study, struct report_files *files,
                               struct error *error);

/* Writes the files, and then prints the report. Neither file replaces an old one unless both are whole. */
bool report_deliver(struct report report, const struct study *study, struct report_files *files, struct error *error);
void report_files_free(struct report_files *files);

/* All the steps, for a command with none of its own. Frees the study. */
enum status study_and_report(const struct arguments *arguments, struct study *study, enum report_kind kind,
                             struct error *error);

#endif
