/* Reports as one page that needs no network and no scripts. Write errors stay on the stream. */
#ifndef CLI_HTML_HTML_H
#define CLI_HTML_HTML_H

#include "cli/report/report.h"

struct validation_report;

void write_html_report(const struct report *report, FILE *page);
void write_html_validation(const struct validation_report *report, FILE *page);

#endif
