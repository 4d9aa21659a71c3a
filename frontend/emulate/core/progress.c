#include "frontend/emulate/core/progress.h"

#include "common/names.h"
#include "frontend/emulate/core/context.h"
#include "frontend/emulate/progress.h"

#include <time.h>

/* A short program says nothing. Each message is answered, so that its line is gone before the program prints. */
static const double QUIET_S = 1, MESSAGE_GAP_S = 0.02;

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void progress_of_launch(void *context, const char *kernel_name, double done)
{
    static struct emulation_progress progress;
    static double launch_start_s, earlier_launches_s, next_message_s;
    static bool is_running, is_shown;
    (void)context;
    double at_s = now_s();
    if (!is_running) {
        launch_start_s = at_s;
        earlier_launches_s = progress.all_launches_s;
        progress.launch_number++;
    }
    is_running = done < 1;
    progress.done = done;
    progress.launch_s = at_s - launch_start_s;
    progress.all_launches_s = earlier_launches_s + progress.launch_s;
    if (is_running ? progress.all_launches_s < QUIET_S || at_s < next_message_s : !is_shown)
        return;
    if (!is_shown) {
        char *name = must_have(name_shortened(kernel_name, sizeof progress.kernel_name - 1));
        snprintf(progress.kernel_name, sizeof progress.kernel_name, "%s", name);
        free(name);
    }
    is_shown = is_running;
    next_message_s = at_s + MESSAGE_GAP_S;
    core_send(MESSAGE_PROGRESS, &progress, sizeof progress);
    core_receive(&(char){0}, 1);
}
