/* Passes the machine's progress on to `warpclock`. */
#ifndef FRONTEND_EMULATE_CORE_PROGRESS_H
#define FRONTEND_EMULATE_CORE_PROGRESS_H

/* For machine_options.on_progress. */
void progress_of_launch(void *context, const char *kernel_name, double done);

#endif
