/* Carries a kernel's recorded time over to another card. This is the last resort, for kernels that no rule explains. */
#ifndef MODEL_SCALING_H
#define MODEL_SCALING_H

#include "archs/arch.h"
#include "common/result.h"
#include "model/op.h"

struct recorded_kernel {
    double time_us;
    double blocks, shared_bytes; /* no blocks if its shape was not recorded */
    double tensor_bytes;         /* that its operator was given; 0 if unknown */
    enum data_type dtype;        /* that it multiplies in, should it multiply matrices */
    bool is_collective;
};

/* Fills in all but the entry's name and place. With no `source`, the time stays as it was recorded. */
void kernel_from_record(const struct recorded_kernel *recorded, const struct arch *source, const struct arch *target,
                        struct kernel_result *kernel);

/* Multiply-adds a second in that type, or in the nearest one that the card has. */
double peak_multiply_adds_per_s(const struct arch *arch, enum data_type dtype);

#endif
