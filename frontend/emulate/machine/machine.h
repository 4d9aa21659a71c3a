/* A GPU that runs on the CPU: its memory, its modules and their kernels. One thread uses a machine at a time. */
#ifndef FRONTEND_EMULATE_MACHINE_MACHINE_H
#define FRONTEND_EMULATE_MACHINE_MACHINE_H

#include "frontend/sass/cubin.h"
#include "traces/writer.h"

struct machine;
struct machine_module;
struct machine_kernel;

/* One thread's call of a function that its module leaves undefined: vprintf, __assertfail, malloc, free. */
struct system_call {
    const char *name;
    uint32_t arguments[12]; /* R4 on; one of 64 bits takes an even-numbered pair, low word first */
    uint64_t result;
    struct dimensions block, thread; /* the caller's indices */
    bool is_assertion;               /* set by a handler that stops the launch for a failed one */
};

/* False stops the launch, with the error as the cause; the machine adds the kernel, the thread and the line. */
typedef bool system_call_handler(void *context, struct machine *machine, struct system_call *call, struct error *error);

struct machine_options {
    uint32_t sm_count;
    uint64_t instruction_limit; /* warp instructions since a launch last started a block; 0 for no limit */
    system_call_handler *on_system_call;
    void *context;
    bool is_sparse;   /* most of device memory will never be touched */
    unsigned threads; /* that may run a launch's blocks; results and traces are the same for any number */
    /* May be NULL. It is called often while a launch runs, with the share of its blocks that have ended. */
    void (*on_progress)(void *context, const char *kernel_name, double done);
};

struct machine *machine_create(const struct machine_options *options, struct error *error);
void machine_free(struct machine *machine); /* with its memory and modules */

/* Zeroed device memory, at addresses that are the same in every run and that the host cannot follow. 0 on failure. */
uint64_t machine_allocate(struct machine *machine, uint64_t bytes);
/* Lets kernels reach the caller's own memory at its host address: pinned and managed memory. */
bool machine_map(struct machine *machine, void *host, uint64_t bytes);
/* The same at a device address of the caller's choice, from PLACED_BASE on, where machine_allocate gives none. */
#define PLACED_BASE UINT64_C(0x380000000000)
#define PLACED_SPACE_BYTES UINT64_C(0x80000000000)
bool machine_place(struct machine *machine, uint64_t address, void *host, uint64_t bytes);
/* Undoes any of the three. False if no region starts there. */
bool machine_release(struct machine *machine, uint64_t address);

struct machine_region {
    uint64_t address, bytes;
    uint8_t *data; /* where the host finds it */
};

/* The region that holds `address`, or NULL. It is valid until the next change of regions. */
const struct machine_region *machine_find_region(const struct machine *machine, uint64_t address);

/* Where the host finds a generic address, and how many bytes are valid from there; or NULL. During a system call it
 * also reaches the caller's local and shared memory. */
uint8_t *machine_resolve(struct machine *machine, uint64_t address, uint64_t *bytes_left);

/* Places the variables and applies the relocations. `image` must outlive the machine. A kernel is disassembled at its
 * first launch. */
struct machine_module *machine_load(struct machine *machine, const void *image, size_t bytes, struct error *error);
const struct cubin *machine_module_cubin(const struct machine_module *module);

/* A __device__, __constant__ or __managed__ variable, by its mangled name. False if there is none. */
bool machine_find_variable(const struct machine_module *module, const char *name, uint64_t *address, uint64_t *bytes);

/* The module keeps the kernel. */
struct machine_kernel *machine_find_kernel(struct machine_module *module, const char *name, struct error *error);
/* The kernel that device code names by this address, as a launch from the device does; or NULL. */
struct machine_kernel *machine_kernel_at(struct machine *machine, uint64_t descriptor);
const struct cubin_kernel *machine_kernel_info(const struct machine_kernel *kernel);
uint32_t machine_kernel_static_shared_bytes(const struct machine_kernel *kernel); /* without the driver's KiB */

enum machine_fault {
    FAULT_NONE,
    FAULT_ILLEGAL_ADDRESS,
    FAULT_MISALIGNED_ADDRESS,
    FAULT_DEADLOCK,
    FAULT_UNSUPPORTED,
    FAULT_INSTRUCTION_LIMIT, /* the message gives the limit; the caller adds how to raise it */
    FAULT_TRAP,
    FAULT_ASSERTION,
    FAULT_SYSTEM_CALL, /* the handler said to stop */
    FAULT_HOST,        /* no memory, no nvdisasm, or the trace could not be written */
};

/* Hears of a stretch of global memory that a launch reads or writes; an atomic does both. Calls come one at a time and
 * in the order of the accesses, but perhaps well after them and from another thread. */
typedef void access_observer(void *context, uint64_t address, uint64_t bytes, bool is_write);

struct machine_launch {
    struct machine_kernel *kernel;
    const void *parameters; /* cubin_kernel.parameter_bytes of them, laid out as its `parameters` say */
    uint32_t dynamic_shared_bytes;
    /* The caller checks the shape against the card's limits and sets the stream, the dependences, and the launch's
     * grid, block, cluster, flags and carveout. The machine sets the rest of the launch. */
    struct operation operation;
    struct dimensions whole_grid; /* what the code sees, of which the launch's grid is the start; zeros if the same */
    /* May be NULL. If not, the launch's grid is one row of clusters, and these are their indices in the whole grid. */
    const uint64_t *chosen_clusters;
    uint64_t instruction_limit;  /* in place of the machine's, unless it is 0 */
    struct trace_writer *writer; /* gets the code and the operation; NULL to run without a trace */

    access_observer *on_access; /* may be NULL */
    bool observes_first;        /* it must hear of each access before that happens, so the launch takes one thread */
    /* May be NULL. It can add to what the trace will say of the launch, once all blocks have run. */
    void (*before_recording_ends)(void *access_context, struct launch *launch);
    void *access_context;

    /* The machine sets the rest. */
    uint64_t executed_instructions; /* by all warps, with every turn of a waiting loop */
    uint32_t stack_bytes;           /* some thread used at least this much */
    bool is_repeatable;             /* it read no clock and not its grid's number */
    bool has_read_cycles;           /* by clock() or clock64() */
};

/* Whether the kernel has a loop that waits for a word in global memory. False if its code cannot be prepared, which
 * machine_run then reports. */
bool machine_kernel_polls_memory(struct machine_kernel *kernel);

/* Runs the whole grid. On a fault, the error names the kernel, the thread, the source line and the address. */
enum machine_fault machine_run(struct machine *machine, struct machine_launch *launch, struct error *error);

#endif
