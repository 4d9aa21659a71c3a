#include "cli/output/progress.h"

#include "cli/output/terminal.h"
#include "common/text.h"

#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* The pace of the first moments says little. A log's lines come ever less often, down to one a minute. */
static const double FIRST_ESTIMATE_S = 1, FIRST_LOG_LINE_S = 5, LONGEST_LOG_GAP_S = 60;

static struct {
    double start_s, start_done, last_done, next_log_s;
} run = {.last_done = INFINITY};

void progress_append_time_left(char *line, size_t line_bytes, double seconds)
{
    if (seconds < 100)
        text_append(line, line_bytes, ", about %.0f s left", ceil(seconds));
    else if (seconds < 6000)
        text_append(line, line_bytes, ", about %.0f min left", seconds / 60);
    else
        text_append(line, line_bytes, ", about %.1f h left", seconds / 3600);
}

void progress_update(const char *label, double done)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    double now_s = (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
    if (done < run.last_done / 2) {
        run.start_s = now_s;
        run.start_done = done;
        run.next_log_s = FIRST_LOG_LINE_S;
    }
    run.last_done = done;
    double elapsed_s = now_s - run.start_s;
    char line[128] = "";
    text_append(line, sizeof line, "%.32s %.0f%%", label, floor(100 * fmin(done, 1)));
    if (elapsed_s >= FIRST_ESTIMATE_S && done > run.start_done && done < 1)
        progress_append_time_left(line, sizeof line, elapsed_s * (1 - done) / (done - run.start_done));
    progress_show(line, -1);
    if (elapsed_s < run.next_log_s || done >= 1)
        return;
    run.next_log_s = elapsed_s + fmin(elapsed_s, LONGEST_LOG_GAP_S);
    if (!isatty(STDERR_FILENO))
        print_message("%s", line);
}
