/* Sums a result's launches by PyTorch operator, and by module. */
#ifndef RESULTS_BREAKDOWN_H
#define RESULTS_BREAKDOWN_H

#include "common/result.h"

/* The rest of a deeper path counts as one name. */
enum { MAX_MODULE_DEPTH = 32 };

enum breakdown_kind { BY_OPERATOR, BY_MODULE, BREAKDOWN_KIND_COUNT };

/* "operator" and "module", and then NULL. */
extern const char *const breakdown_names[];

struct breakdown_row {
    /* An operator, or a kernel that ran outside any. A module's path, in which numbered modules that are alike stand
     * together: "GPT.h.0-11.attn". */
    char *name;
    size_t own_name_offset; /* of the part of a path that its parent's lacks */
    unsigned depth;         /* of a module; 0 for the outermost */
    size_t launches, untraced_launches;
    double time_us, backward_us; /* summed over the launches, also those of inner modules */
    double own_us;               /* without the inner modules */
    double energy_j, dram_bytes;
    enum limiter limiter; /* of the most time */
};

/* The longest first; each module is followed by those within it. It is empty if no launch has such a mark. */
struct breakdown {
    ARRAY(struct breakdown_row) rows;
};

bool result_has_marks(const struct result *result, enum breakdown_kind kind);

/* `breakdown` starts zeroed, and always needs breakdown_free. False when memory ran out. */
bool breakdown_of(const struct result *result, enum breakdown_kind kind, struct breakdown *breakdown);
void breakdown_free(struct breakdown *breakdown);

/* NULL if it has none. */
const struct breakdown_row *breakdown_row_named(const struct breakdown *breakdown, const char *name);

#endif
