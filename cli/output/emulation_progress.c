#include "cli/output/emulation_progress.h"

#include "cli/output/progress.h"
#include "cli/output/terminal.h"
#include "common/text.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

/* The pace of a launch's first moments says little. The gaps between a log's lines double, up to the longest. */
static const double FIRST_ESTIMATE_S = 0.5, LONG_RUN_S = 15, LONGEST_LOG_GAP_S = 600;

void emulation_progress_show(const struct emulation_progress *progress, bool samples)
{
    static double next_log_s, last_s = INFINITY;
    static bool has_hinted;
    double so_far_s = progress->all_launches_s;
    if (so_far_s < last_s) /* another run, as for the next card */
        next_log_s = LONG_RUN_S;
    last_s = so_far_s;
    if (progress->done >= 1) {
        progress_clear();
        return;
    }
    char line[128] = "";
    text_append(line, sizeof line, "emulating launch %" PRIu64, progress->launch_number);
    double left_s = 0;
    if (progress->launch_s >= FIRST_ESTIMATE_S && progress->done > 0) {
        left_s = progress->launch_s * (1 - progress->done) / progress->done;
        text_append(line, sizeof line, ": %.0f%%", floor(100 * progress->done));
        progress_append_time_left(line, sizeof line, left_s);
    }
    text_append(line, sizeof line, " (%.*s)", PROGRESS_NAME_BYTES - 1, progress->kernel_name);
    bool hints = !samples && !has_hinted && so_far_s + left_s >= LONG_RUN_S;
    if (!isatty(STDERR_FILENO) && (hints || so_far_s >= next_log_s)) {
        print_message("%s", line);
        next_log_s = so_far_s + fmin(fmax(so_far_s, LONG_RUN_S), LONGEST_LOG_GAP_S);
    }
    if (hints)
        print_message("this takes long because every value is computed; if only the time matters, use --sample");
    has_hinted |= hints;
    progress_show(line, -1);
}
