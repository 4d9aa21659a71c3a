#include "predict/memory.h"

#include "common/units.h"

#include <math.h>

/* A real driver keeps some hundred megabytes of a card for itself and for the program's code. */
static const double DRIVER_BYTES = 0x1p30;

/* The card that the program ran on settles the question for all larger ones if it fitted, and for all smaller ones if
 * it did not. A smaller card that holds the tensors but not the framework's cache of free blocks may or may not do. */
bool weigh_traced_memory(const struct trace_summary *program, const struct arch *arch, struct result *result)
{
    const struct memory_peaks *peaks = &program->memory;
    double held_bytes = (double)(peaks->tensor_bytes ? peaks->tensor_bytes : peaks->allocated_bytes);
    double card_bytes = (double)peaks->capacity_bytes, size_bytes = (double)arch->dram.size_bytes;
    result->peak_memory_bytes = fmax(held_bytes, (double)peaks->wanted_bytes);
    result->memory_is_bound = peaks->wanted_bytes || program->incomplete_reason;
    result->memory_is_allocated = !peaks->tensor_bytes && peaks->allocated_bytes;
    if (peaks->wanted_bytes) {
        result->too_little_memory_bytes = card_bytes;
        return result_add_note(result, "The program ran out of memory when it wanted %s; it may need more later.",
                               format_bytes((double)peaks->wanted_bytes).text);
    }
    if (!result->memory_is_bound && held_bytes > 0)
        result->enough_memory_bytes = fmin(card_bytes > 0 ? card_bytes : INFINITY,
                                           fmax(held_bytes, (double)peaks->allocated_bytes) + DRIVER_BYTES);
    return held_bytes <= size_bytes ||
           result_add_note(result,
                           "The program's %s do not fit in the card's %s of memory; the time is as if they did.",
                           format_bytes(held_bytes).text, format_quantity(size_bytes, DIMENSION_BYTES).text);
}
