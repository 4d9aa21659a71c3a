/* Where a kernel gets probes, and what each one records.
 *
 * There is a site at each recorded instruction and wherever the active lanes can change. A record stands for the run
 * from its site to the next, so it means the same whatever came before it. */
#ifndef FRONTEND_CAPTURE_SITES_H
#define FRONTEND_CAPTURE_SITES_H

#include "common/array.h"
#include "frontend/capture/assembler.h"
#include "frontend/sass/code.h"

enum scalar_kind {
    SCALAR_NUMBER, /* known from the code, and not sent */
    SCALAR_REGISTER,
    SCALAR_UNIFORM,
    SCALAR_SPECIAL,
    SCALAR_CONSTANT,
    SCALAR_BALLOT, /* the lanes in which a predicate holds */
    SCALAR_UNIFORM_BALLOT,
    SCALAR_SIGNAL_CLOCK,
};

/* One word for the whole warp, from its highest executing lane. */
struct scalar {
    uint8_t kind; /* enum scalar_kind */
    bool is_negated;
    uint32_t number; /* the register, predicate or offset, or the number itself */
};

enum lane_space {
    LANE_SPACE_PLAIN,      /* global, local or constant */
    LANE_SPACE_GENERIC,    /* may lie in the shared or the local window */
    LANE_SPACE_OWN_SHARED, /* the block's own, whatever the top byte says */
};

/* A word or a pair for each lane: base * scale + uniform. The host adds the offset. */
struct lane_source {
    uint8_t base, uniform, scale;
    uint8_t space; /* enum lane_space */
    bool is_wide, base_is_pair;
    int64_t offset_bytes;
};

/* What the scalars mean. */
enum site_form {
    FORM_NONE,           /* the instruction is not recorded */
    FORM_ACCESS,         /* the lanes that a second predicate lets through; the signal clock */
    FORM_EXIT,           /* the lanes that a second predicate lets through */
    FORM_VALUE,          /* the value */
    FORM_BARRIER,        /* id; threads */
    FORM_PACKED_BARRIER, /* threads << 16 | id */
    FORM_MBARRIER_INIT,  /* the low word of its state */
    FORM_ARRIVAL,        /* arrivals; bytes expected; bytes completed */
    FORM_PHASE_TEST,     /* parity << 31; the lanes that passed */
    FORM_TENSOR_COPY,    /* shared address; mbarrier; multicast << 16 | im2col offsets; coordinates */
    FORM_BULK_COPY,      /* shared address; mbarrier; multicast << 16 | bytes / 16; the far address, low and high */
    FORM_COLLECTIVE,     /* the lanes that meet */
};

enum { MAX_FORM_SCALARS = 8 };

/* In a kernel with generic accesses, the first site also sends these. */
enum window_scalar {
    WINDOW_SHARED_LOW = MAX_FORM_SCALARS,
    WINDOW_SHARED_HIGH,
    WINDOW_LOCAL_LOW,
    WINDOW_LOCAL_HIGH,
    MAX_SCALARS
};

struct site {
    uint32_t at;           /* the instruction that the probe displaces and describes */
    uint32_t first, count; /* the run */
    uint32_t moved_count;  /* instructions displaced: more than one for a collective, which cannot be cut */
    uint8_t form;          /* enum site_form */
    uint8_t tensor_rank;
    uint8_t map_uniform; /* points at the tensor map, or is SASS_URZ */
    bool comes_after;    /* the probe needs the instruction's outcome */
    bool signals;        /* the record also goes to the signal ring */
    bool sends_windows;
    bool has_idle_neighbours; /* the run has other recorded instructions, which never execute or cannot be probed */
    struct scalar guard;      /* a ballot */
    struct scalar scalars[MAX_SCALARS];
    uint8_t lane_source_count;
    struct lane_source lane_sources[MAX_ADDRESS_SETS];
    uint16_t map_offset, lanes_offset, record_bytes; /* in the record */
};

typedef ARRAY(struct site) site_list;

/* `is_entry` marks, for each instruction, whether a call or an indirect branch may lead there. */
bool sites_plan(site_list *sites, const struct sass_listing *listing, const struct code *code, const bool *is_entry,
                struct error *error);

static inline uint32_t lane_source_bytes(const struct lane_source *source)
{
    return source->is_wide ? sizeof(uint64_t) : sizeof(uint32_t);
}

#endif
