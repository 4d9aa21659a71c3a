/* A library call on its way through a stream. A stand-in lists the tensors that the call touches and the settings that
 * its time depends on. When the call's turn comes, its tensors are checked, its values are computed, and the lists go
 * to the trace. An operator's struct starts with a `struct call`, and holds no pointer to memory that may be freed. */
#ifndef FRONTEND_EMULATE_LIBRARIES_CALL_H
#define FRONTEND_EMULATE_LIBRARIES_CALL_H

#include "frontend/emulate/core/work.h"
#include "frontend/emulate/libraries/tensor.h"
#include "traces/library_call.h"

enum { MAX_OPERANDS = 20, MAX_SETTINGS = 16 };

struct operand {
    const char *role;
    uint64_t access; /* enum tensor_access */
    struct tensor tensor;
    int64_t steps, batch; /* of sequences whose tokens are packed as the tensor's rows; or 0 */
};

/* Operators, roles and settings are the words of docs/trace-format.md. */
struct call {
    const char *library, *op;
    void (*compute)(const struct call *call);
    double multiply_adds; /* about how many that takes; 0 for one pass over the tensors */
    const char *function; /* the entry point that the program called */
    size_t bytes;         /* of the operator's whole struct */
    uint32_t operand_count, setting_count;
    struct operand operands[MAX_OPERANDS];
    struct call_setting settings[MAX_SETTINGS];
};

/* These leave out a tensor that is absent or empty. */
void call_reads(struct call *call, const char *role, struct tensor tensor);
void call_writes(struct call *call, const char *role, struct tensor tensor);
void call_updates(struct call *call, const char *role, struct tensor tensor);

void call_set(struct call *call, const char *key, double number);
void call_set_text(struct call *call, const char *key, const char *text); /* NULL sets nothing */

/* Whether the card has TF32, and the user has not turned it off with NVIDIA_TF32_OVERRIDE. */
bool call_may_use_tf32(void);

/* `bytes` is the size of the operator's struct. A call that writes nothing is dropped. The host waits for a call that
 * writes to the host's own memory. */
enum status call_submit(struct call *call, size_t bytes, stream_handle stream);

#endif
