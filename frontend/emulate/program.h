/* Makes a program that the stand-in runtime can serve: compiles sources with nvcc, or checks a binary. */
#ifndef FRONTEND_EMULATE_PROGRAM_H
#define FRONTEND_EMULATE_PROGRAM_H

#include "archs/arch.h"
#include "common/error.h"
#include "traces/traced_sources.h"

#include <stddef.h>

struct program_inputs {
    char *const *files; /* sources, objects and libraries; or one executable */
    size_t file_count;
    char *const *flags; /* for nvcc */
    size_t flag_count;
};

/* What of a card matters to the compiler. */
struct compiler_target {
    uint32_t sm, max_registers;
};

struct program {
    bool is_command; /* it is looked for on PATH, and the other fields are zero */
    int descriptor;  /* of the executable, which may have no name left */
    bool streams_are_per_thread;
    bool times_by_host_clock;       /* it reads one, and no CUDA events */
    struct compiled_files compiled; /* empty if some of it came compiled */
};

bool is_source_file(const char *path);
bool is_python_script(const char *path);
bool is_executable_file(const char *path);

/* The card's own, or the nearest that nvcc and the emulator have. */
struct compiler_target compiler_target_for(const struct arch *arch);

/* What the compiler says goes to the descriptor `messages`. After success, close the program's descriptor and free
 * its compiled files. */
bool program_build(const struct program_inputs *inputs, struct compiler_target target, int messages,
                   struct program *program, bool *was_interrupted, struct error *error);

#endif
