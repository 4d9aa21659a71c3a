/* What a program asked of the GPU, in the order it asked: launches, copies and waits. A library call is a
 * launch that has a description in place of code. */
#ifndef TRACES_OPERATION_H
#define TRACES_OPERATION_H

#include <stdbool.h>
#include <stdint.h>

#define NO_OPERATION UINT32_MAX
/* The untraced_reason of a launch that was left out because an equal one was traced. */
#define REPEATED_LAUNCH "it repeats a traced launch"
/* The untraced_reason of a library call. */
#define LIBRARY_CALL "it is a library call"
enum { TENSOR_MAP_BYTES = 128, CARVEOUT_DEFAULT = -1 };

struct dimensions {
    uint32_t x, y, z;
};

static inline uint64_t dimensions_volume(struct dimensions size)
{
    return (uint64_t)size.x * size.y * size.z;
}

/* A CUtensorMap, as the hardware reads it. */
struct tensor_map {
    uint8_t bytes[TENSOR_MAP_BYTES];
};

enum launch_flag {
    LAUNCH_COOPERATIVE = 1 << 0,
    LAUNCH_PROGRAMMATIC = 1 << 1, /* may start before the previous kernel of its stream ends */
};

struct library_call;
struct launch_buffer;

struct launch {
    const char *name;            /* mangled */
    const char *untraced_reason; /* NULL if it was traced; otherwise it has no code and no blocks */
    uint32_t code_id;
    uint32_t flags;                         /* enum launch_flag */
    struct dimensions grid, block, cluster; /* the grid counts blocks; no cluster is 1 x 1 x 1 */
    uint32_t registers_per_thread;
    uint32_t shared_bytes; /* static plus dynamic, without what the driver reserves */
    uint32_t local_bytes_per_thread;
    int32_t carveout_percent; /* the program's preference, or CARVEOUT_DEFAULT */
    uint32_t parent;          /* the operation that launched it from the device, or NO_OPERATION */
    uint32_t priority;        /* 0 is the least and the default; the negative of CUDA's number */
    double weight;            /* the real grid's blocks over this one's: 1 unless sampled */
    uint64_t warp_instructions;
    uint32_t tensor_map_count;
    const struct tensor_map *tensor_maps;
    uint32_t barrier_count; /* the named barriers that a block holds; 0 if it has none or the trace does not say */
    const struct library_call *call; /* NULL for a kernel. A call's name is the library's function */
    /* The rest comes only from `emulate --sample`: see traces/launch_buffers.h. */
    uint32_t
        distinct; /* not 0; launches of one kernel with the same number do the same work, each on its own buffers */
    struct dimensions whole_grid; /* as the program gave it */
    uint32_t buffer_count;
    const struct launch_buffer *buffers;
};

enum copy_kind { COPY_HOST_TO_DEVICE, COPY_DEVICE_TO_HOST, COPY_DEVICE_TO_DEVICE, COPY_MEMSET };

struct copy {
    enum copy_kind kind;
    uint64_t destination, source; /* device addresses; 0 for the host's side */
    uint64_t bytes;
    bool host_is_pinned;
};

enum operation_kind {
    OPERATION_LAUNCH,
    OPERATION_COPY,
    OPERATION_HOST_WAIT, /* the host blocks until the dependences are done, so nothing later starts before them */
};

struct operation {
    enum operation_kind kind;
    uint32_t stream; /* numbered from 0 in order of first use; a stream's operations run in order */
    /* Earlier operations that must end first, beyond stream order: events, the legacy default stream, graph edges. */
    uint32_t dependence_count;
    const uint32_t *dependences;
    uint32_t graph_launch; /* the same non-zero number for the nodes of one graph launch; else 0 */
    const char *range;     /* the NVTX ranges open at the call, outermost first, joined by '/'; or NULL */
    double measured_ns;    /* 0 if not measured. Only for showing: no prediction reads it */
    struct launch launch;  /* OPERATION_LAUNCH */
    struct copy copy;      /* OPERATION_COPY */
    /* The GPU that owns its stream. A sealed trace numbers GPUs from 0 in order of first use. A writer may be given any
     * numbers that tell the machine's GPUs apart, here and in a peer copy, if all parts of a trace use the same. */
    uint32_t device;
    uint32_t destination_device, source_device; /* of a peer copy; otherwise both 0 */
    uint32_t thread; /* the host thread that asked for it: any number under 65,536 that tells threads apart */
    /* What a framework was doing, or NULL: "aten::linear" in "GPT.h.0.attn". A trace keeps them for launches only. */
    const char *operator_name, *module;
};

/* A peer copy is a COPY_DEVICE_TO_DEVICE from one GPU's memory to another's. */
static inline bool operation_is_peer_copy(const struct operation *operation)
{
    return operation->destination_device != operation->source_device;
}

static inline bool operation_is_call(const struct operation *operation)
{
    return operation->kind == OPERATION_LAUNCH && operation->launch.call;
}

/* The most device memory that a program held at once on one GPU. Each is 0 if it is not known. */
struct memory_peaks {
    uint64_t allocated_bytes; /* taken from the driver, also by a framework's cache of free blocks */
    uint64_t tensor_bytes;    /* in a framework's tensors */
    uint64_t capacity_bytes;  /* the whole memory of the card that it ran on */
    uint64_t wanted_bytes;    /* if it ended for lack of memory: what it held then, and what it was refused */
};

#endif
