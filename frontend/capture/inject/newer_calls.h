/* The driver's calls that came after CUDA 12.4. A program may make them whatever headers built this library, so their
 * numbers and parameters, which never change, stand here. `make test-toolkits` compares them with NVIDIA's headers. */
#ifndef FRONTEND_CAPTURE_INJECT_NEWER_CALLS_H
#define FRONTEND_CAPTURE_INJECT_NEWER_CALLS_H

#include <cuda.h>

/* Each call that takes a stream has a twin for per-thread default streams, with the next number. */
enum newer_call {
    CALL_CONTEXT_RECORD_EVENT = 755, /* 12.5 */
    CALL_CONTEXT_WAIT_EVENT = 756,
    CALL_COPY_BATCH = 776, /* 12.8 */
    CALL_BOX_BATCH = 778,
    CALL_COPY_BATCH_V2 = 796, /* 13.0 */
    CALL_BOX_BATCH_V2 = 798,
    CALL_CONTEXT_SYNCHRONIZE_V2 = 800,
    CALL_COPY_WITH_ATTRIBUTES = 837, /* 13.1 */
    CALL_BOX_WITH_ATTRIBUTES = 839,
};

#define CASE_NEWER(id) \
    case (id):         \
    case (id) + 1

/* Its value is an unsigned percentage. */
enum { LAUNCH_ATTRIBUTE_CARVEOUT = 14 };

/* cuCtxRecordEvent and cuCtxWaitEvent. cuCtxSynchronize_v2 has only the context. */
struct context_event_call {
    CUcontext context;
    CUevent event;
};

/* cuMemcpyBatchAsync */
struct copy_batch_call {
    const CUdeviceptr *destinations, *sources;
    const size_t *bytes;
    size_t count;
    const void *attributes, *attribute_indices;
    size_t attribute_count;
    union {
        struct {
            const size_t *failed_index;
            CUstream stream;
        } v1;
        struct {
            CUstream stream;
        } v2;
    };
};

/* cuMemcpyWithAttributesAsync */
struct copy_with_attributes_call {
    CUdeviceptr destination, source;
    size_t bytes;
    const void *attributes;
    CUstream stream;
};

enum { BOX_END_IS_ARRAY = 2 };

/* CUmemcpy3DOperand */
struct box_end {
    unsigned type;
    union {
        CUdeviceptr address;
        CUarray array;
    };
    size_t layout[3];
};

/* CUDA_MEMCPY3D_BATCH_OP. Its sizes count the elements of an end that is an array, and otherwise bytes. */
struct box_copy {
    struct box_end source, destination;
    size_t width, height, depth;
    unsigned access_order, flags;
};

/* cuMemcpy3DBatchAsync */
struct box_batch_call {
    size_t count;
    const struct box_copy *boxes;
    union {
        struct {
            const size_t *failed_index;
            unsigned long long flags;
            CUstream stream;
        } v1;
        struct {
            unsigned long long flags;
            CUstream stream;
        } v2;
    };
};

/* cuMemcpy3DWithAttributesAsync */
struct box_with_attributes_call {
    const struct box_copy *box;
    unsigned long long flags;
    CUstream stream;
};

#endif
