/* Modules that a program loads itself, from an image: a cubin, a fat binary or the text of PTX. */
#ifndef FRONTEND_EMULATE_CORE_IMAGES_H
#define FRONTEND_EMULATE_CORE_IMAGES_H

#include "frontend/emulate/core/modules.h"

/* The program's options for compiling PTX, and where it wants to hear how that went. */
struct jit_request {
    struct jit_options options;
    char *info_log, *error_log;
    void **info_log_bytes, **error_log_bytes; /* each holds the log's room, and gets the length of its text */
    void **wall_time_ms;
};

/* `options` have the numbers that both of CUDA's APIs give them. Adds to what the request holds. */
enum status jit_request_read(struct jit_request *request, const unsigned *options, void **values, unsigned count);
/* Fills the logs, and refuses with the cause unless the status is STATUS_OK. */
enum status jit_request_answer(const struct jit_request *request, enum status status, const struct error *cause);

enum status ptx_compile(const char *ptx, struct jit_options options, struct code_file *cubin, struct error *cause);

/* The program may free the image afterwards. */
enum status image_load(struct module **module, const void *image, const struct jit_request *request);
enum status image_load_file(struct module **module, const char *path, const struct jit_request *request);

#endif
