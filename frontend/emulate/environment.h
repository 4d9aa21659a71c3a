/* The environment variables that put a program, and the programs that it starts, on the virtual GPU. */
#ifndef FRONTEND_EMULATE_ENVIRONMENT_H
#define FRONTEND_EMULATE_ENVIRONMENT_H

#include "archs/arch.h"
#include "common/array.h"
#include "common/child.h"
#include "frontend/emulate/folder.h"

/* Starts zeroed, and always needs environment_free. */
struct environment {
    ARRAY(struct variable) variables; /* it owns the values */
    bool lacked_memory;
};

/* The folder of the stand-ins for CUDA's libraries. */
bool find_stand_ins(struct path *folder, struct error *error);

/* The Python package leaves its report in `run_folder`. */
bool environment_prepare(struct environment *environment, const struct arch *arch, bool samples,
                         const struct path *run_folder, struct error *error);

/* A lack of memory shows in `lacked_memory`. */
void environment_set(struct environment *environment, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void environment_free(struct environment *environment);

#endif
