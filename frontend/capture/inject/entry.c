/* Where the driver enters the library, which CUDA_INJECTION64_PATH names. A failure here leaves the program running
 * untouched, and the parent reports it. */
#include "frontend/capture/inject/libraries.h"
#include "frontend/capture/inject/process.h"
#include "frontend/capture/inject/timer.h"
#include "frontend/capture/inject/tracer.h"
#include "frontend/capture/settings.h"

/* NOLINTNEXTLINE(readability-identifier-naming): the driver's name for it */
__attribute__((visibility("default"))) int InitializeInjection(void)
{
    struct error error;
    if (!process_start())
        return 1;
    if (!libraries_open(&error) || !(process_setting_is_on(SETTING_TIMING) ? timer_start : tracer_start)(&error))
        process_report(&error);
    return 1;
}
