#include "frontend/accelsim/waits.h"

#include "common/array.h"
#include "traces/format.h"
#include "traces/operands.h"

#include <string.h>

enum { THREADS_MASK = 0xfff, ARRIVALS_MASK = 0xfffff };

/* BAR takes a number and a count, each a register or an immediate. The tracer lists a register in the first place as
 * a destination. Where one register gives both, the count is in its upper half. */
bool barrier_values(const struct trace_line *line, uint32_t *values)
{
    bool has_register = line->destination_count || line->source_count;
    if (line->immediate_count < 2 || (has_register && !line->has_values))
        return false;
    uint64_t threads = line->source_count ? line->last_value : line->immediates[!line->destination_count];
    if (line->destination_count && line->source_count && threads > THREADS_MASK)
        threads >>= 16;
    values[BARRIER_ID] = (line->destination_count ? line->first_value : line->immediates[0]) % LIMIT_BARRIERS;
    values[BARRIER_THREADS] = threads & THREADS_MASK;
    return true;
}

static bool arrival_values(const struct trace_line *line, const char *mnemonic, uint32_t *values)
{
    /* The arrivals and the bytes are each a number, plus a multiple of the last operand. */
    static const struct {
        const char *modifier;
        int arrivals, arrivals_by_operand, bytes, bytes_by_operand;
    } forms[] = {
        {".A1T0", 1, 0, 0, 0},  {".ART0", 0, 1, 0, 0},   {".A0T1", 0, 0, 1, 0},      {".A0TR", 0, 0, 0, 1},
        {".A0TX", 0, 0, 0, -1}, {".ARVCNT", 1, 0, 0, 0}, {".TRANSCNT", 0, 0, -1, 0}, {"", 1, 0, 0, 1},
    };
    size_t i = 0;
    while (!strstr(mnemonic, forms[i].modifier))
        i++;
    values[MBARRIER_ARRIVALS] = (uint32_t)(forms[i].arrivals + forms[i].arrivals_by_operand * line->last_value);
    values[MBARRIER_BYTES] = (uint32_t)(forms[i].bytes + forms[i].bytes_by_operand * line->last_value);
    return line->has_values || !(forms[i].arrivals_by_operand || forms[i].bytes_by_operand);
}

bool mbarrier_values(const struct trace_line *line, enum opcode_class class, const char *mnemonic, uint32_t *values)
{
    if (class == CLASS_MBARRIER_INIT) {
        /* The operand is the mbarrier's whole state. It holds the arrivals negated from bit 1, and the phase on top. */
        values[MBARRIER_ARRIVALS] = (uint32_t)(0 - (line->last_value >> 1)) & ARRIVALS_MASK;
        values[MBARRIER_FIRST_PHASE] = (uint32_t)(line->last_value >> 63);
    } else if (class == CLASS_MBARRIER_WAIT) {
        /* The answer is not in the line. A look that may suspend the warp is taken as a wait, and a mere test is not.
         */
        values[MBARRIER_PARITY] = (uint32_t)line->last_value >> 31;
        values[MBARRIER_PASSED] = strstr(mnemonic, ".TRYWAIT") != NULL;
    } else {
        return arrival_values(line, mnemonic, values);
    }
    return line->has_values;
}
