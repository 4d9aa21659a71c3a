/* What must be said wherever a total is shown: that it is partial or scaled, or that the card cannot hold the tensors.
 */
#ifndef CLI_REPORT_CAVEATS_H
#define CLI_REPORT_CAVEATS_H

#include "cli/report/report.h"

enum fit fit_of(const struct prediction *prediction);

/* Whether its time may be set against others': it ran to its end, on a card that holds its tensors. */
bool is_ranked(const struct prediction *prediction);

/* The first that is ranked, which speeds are relative to; or NULL. */
const struct prediction *first_ranked(const struct prediction *predictions, size_t count);

/* "1.2 ms", or "1.2 ms (partial)". */
struct value_text format_total(const struct prediction *prediction);

/* "partial total: 12% is left out; does not fit: 47 GB of tensors in 24 GiB", or "". */
struct value_text describe_caveats(const struct prediction *prediction);

/* Fails after an interruption; and with `is_strict`, on a total that is not whole or on an unknown opcode. */
bool check_caveats(const struct report *report, bool is_strict, struct error *error);

/* Then its result holds only the start of the program. */
bool ran_out_of_memory(const struct prediction *prediction);

#endif
