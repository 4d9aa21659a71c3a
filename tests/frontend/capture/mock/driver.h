/* A stand-in for both the driver and CUPTI, with two GPUs that run nothing. A handle is a number that says where it
 * belongs. These variables change what it reports:
 *   MOCK_DRIVER, MOCK_CUPTI   their versions, as cuDriverGetVersion and cuptiGetVersion give them
 *   MOCK_SUBSCRIBE            the result of cuptiSubscribe
 *   MOCK_DROPPED              the activity records that were dropped
 *   MOCK_FIRST_GPU            the GPU that has ordinal 0, as with CUDA_VISIBLE_DEVICES */
#ifndef TESTS_FRONTEND_CAPTURE_MOCK_DRIVER_H
#define TESTS_FRONTEND_CAPTURE_MOCK_DRIVER_H

#include "frontend/capture/inject/calls.h"

enum { GPU_SHIFT = 40 };

/* NOLINTBEGIN(performance-no-int-to-ptr): handles are numbers */
#define ON_GPU(gpu, number) ((((uintptr_t)(gpu) + 1) << GPU_SHIFT) + (number))
#define CONTEXT(gpu) ((CUcontext)ON_GPU(gpu, 0))
#define STREAM(gpu, number) ((CUstream)ON_GPU(gpu, number))
#define EVENT(number) ((CUevent)(uintptr_t)(number))
/* NOLINTEND(performance-no-int-to-ptr) */
#define PINNED_MEMORY 0x1000
#define CALL_OF_THE_FUTURE 1500

/* Loads the capture library, as cuInit does. */
void mock_start(void);

/* Shows a call that succeeds to the library, if it has asked for that. A function's handle is its name. */
void mock_call(CUpti_CallbackId id, const void *parameters);

#endif
