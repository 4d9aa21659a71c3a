#include "predict/memory.h"

#include "common/units.h"

#include <math.h>

/* What is left for a program once the driver and a context have taken theirs. */
static double usable_bytes(const struct arch *arch)
{
    double threads = (double)arch->sm.count * arch->sm.max_warps * WARP_LANES;
    return fmax(0, (double)dram_visible_bytes(&arch->dram) - threads * (double)arch->dram.context_bytes_per_thread);
}

/* A card that holds the tensors, but not the framework's cache of free blocks as well, may or may not do. */
bool weigh_traced_memory(const struct trace_summary *program, const struct arch *arch, struct result *result)
{
    const struct memory_peaks *peaks = &program->memory;
    double held_bytes = (double)(peaks->tensor_bytes ? peaks->tensor_bytes : peaks->allocated_bytes);
    double size_bytes = (double)arch->dram.size_bytes;
    result->peak_memory_bytes = fmax(held_bytes, (double)peaks->wanted_bytes);
    result->memory_is_bound = peaks->wanted_bytes || program->incomplete_reason;
    result->memory_is_allocated = !peaks->tensor_bytes && peaks->allocated_bytes;
    bool is_too_small = result->peak_memory_bytes > usable_bytes(arch);
    if (is_too_small || (peaks->wanted_bytes && arch->dram.size_bytes <= peaks->capacity_bytes))
        result->too_little_memory_bytes = size_bytes;
    else if (!result->memory_is_bound && held_bytes > 0 && (double)peaks->allocated_bytes <= usable_bytes(arch))
        result->enough_memory_bytes = size_bytes;
    if (peaks->wanted_bytes)
        return result_add_note(result, "The program ran out of memory when it wanted %s; it may need more later.",
                               format_bytes((double)peaks->wanted_bytes).text);
    return !is_too_small ||
           result_add_note(result,
                           "The program's %s do not fit in the %s that the card leaves it; the time is as if they did.",
                           format_bytes(held_bytes).text, format_bytes(usable_bytes(arch)).text);
}
