/* How `warpclock` and the library inside the program talk: variables go down, and files in one folder come back. */
#ifndef FRONTEND_CAPTURE_SETTINGS_H
#define FRONTEND_CAPTURE_SETTINGS_H

#define SETTING_FOLDER "WARPCLOCK_CAPTURE_FOLDER"
#define SETTING_KERNEL "WARPCLOCK_CAPTURE_KERNEL"

/* These count when they are not empty. */
#define SETTING_TIMING "WARPCLOCK_CAPTURE_TIMING"
#define SETTING_WAIT_FOR_START "WARPCLOCK_CAPTURE_WAIT_FOR_START"
#define SETTING_SAMPLE "WARPCLOCK_CAPTURE_SAMPLE"
#define SETTING_NO_LISTING "WARPCLOCK_CAPTURE_NO_LISTING"

/* Each process names its files so that they sort by when it first used CUDA. */
#define SUFFIX_PART ".part"       /* see trace_writer_create_part */
#define SUFFIX_TIMINGS ".timings" /* see timings.h */
#define SUFFIX_FAILURE ".failure" /* one line: why the process's part or timings lack something */

#define SUFFIX_SLOT ".slot" /* empty, and locked by one running process */

#endif
