/* Lists the source text that a page holds, so that its maker can see what they would share. */
#ifndef CLI_HTML_EMBEDDED_H
#define CLI_HTML_EMBEDDED_H

#include "cli/report/report.h"

#include <stdio.h>

/* After all listings. Nothing if there is no such text. */
void write_embedded_sources(FILE *page, const struct report *report);

#endif
