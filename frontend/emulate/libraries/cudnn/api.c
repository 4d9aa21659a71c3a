#include "frontend/emulate/libraries/cudnn/api.h"

#include <string.h>

/* PyTorch chooses its back ends by the installed version, so that is the version here. It also spells attention out in
 * the newest operations that the version has, though, and those of later versions than this one are not known. */
enum { NEWEST_KNOWN_VERSION = 92899 };
enum { DNN_NOT_INITIALIZED = 1001, DNN_BAD_PARAM = 2000, DNN_NOT_SUPPORTED = 3000, DNN_EXECUTION_FAILED = 5000 };
enum { LEGACY_STREAM = 1 };

/* By cudnnDataType_t. */
static const enum element elements[] = {
    ELEMENT_FP32, ELEMENT_FP64, ELEMENT_FP16, [4] = ELEMENT_INT32, [9] = ELEMENT_BF16, ELEMENT_INT64};

int dnn_reply(enum status status)
{
    switch (status) {
    case STATUS_OK:
        return 0;
    case STATUS_INVALID_HANDLE:
        return DNN_NOT_INITIALIZED;
    case STATUS_INVALID_VALUE:
        return DNN_BAD_PARAM;
    case STATUS_NOT_SUPPORTED:
        return DNN_NOT_SUPPORTED;
    default:
        return DNN_EXECUTION_FAILED;
    }
}

EXPORTED const char *cudnnGetErrorString(int status)
{
    switch (status) {
    case 0:
        return "CUDNN_STATUS_SUCCESS";
    case DNN_NOT_INITIALIZED:
        return "CUDNN_STATUS_NOT_INITIALIZED";
    case DNN_BAD_PARAM:
        return "CUDNN_STATUS_BAD_PARAM";
    case DNN_NOT_SUPPORTED:
        return "CUDNN_STATUS_NOT_SUPPORTED";
    case DNN_EXECUTION_FAILED:
        return "CUDNN_STATUS_EXECUTION_FAILED";
    default:
        return "CUDNN_UNKNOWN_STATUS";
    }
}

/* The cause has gone to the user as a note. */
EXPORTED void cudnnGetLastErrorString(char *message, size_t bytes)
{
    if (bytes)
        *message = '\0';
}

EXPORTED size_t cudnnGetVersion(void)
{
    size_t (*installed)(void) = real_function("libcudnn.so.9", __func__);
    return installed ? min_u64(installed(), NEWEST_KNOWN_VERSION) : NEWEST_KNOWN_VERSION;
}

const char *dnn_status_name(enum status status)
{
    return cudnnGetErrorString(dnn_reply(status));
}

enum status dnn_admit(const struct dnn_handle *handle)
{
    return handle ? core_admit(true) : refuse(STATUS_INVALID_HANDLE, "the handle was not made by cudnnCreate");
}

stream_handle dnn_stream(const struct dnn_handle *handle)
{
    return handle->stream ? handle->stream : as_pointer(LEGACY_STREAM);
}

enum status dnn_create(void *destination, size_t bytes)
{
    static bool is_closed;
    if (!is_closed)
        library_close("cudnn");
    is_closed = true;
    return answer((void **)destination, must_have(calloc(1, bytes)));
}

DNN_CALL_WITHOUT_HANDLE(cudnnCreate(struct dnn_handle **handle), dnn_create(handle, sizeof **handle))
DNN_CALL_WITHOUT_HANDLE(cudnnDestroy(struct dnn_handle *handle), (free(handle), STATUS_OK))
DNN_CALL(cudnnSetStream(struct dnn_handle *handle, stream_handle stream), (handle->stream = stream, STATUS_OK))
DNN_CALL(cudnnGetStream(struct dnn_handle *handle, stream_handle *stream), answer(stream, handle->stream))

enum element element_of_dnn(int64_t type)
{
    if (type < 0 || type >= (int64_t)COUNT_OF(elements) || !elements[type])
        library_unsupported("cuDNN on numbers of 8 bits or fewer");
    return elements[type];
}

struct tensor dnn_tensor(const struct tensor *descriptor, const void *data)
{
    struct tensor tensor = descriptor && data ? *descriptor : (struct tensor){0};
    tensor.address = (uintptr_t)data;
    return tensor;
}

double dnn_scalar(const void *pointer, enum element type)
{
    return type == ELEMENT_FP64 ? *(const double *)pointer : *(const float *)pointer;
}

static enum status set_tensor(struct tensor *tensor, int type, int rank, const int *sizes, const int *strides)
{
    if (!tensor || !sizes || !strides)
        return refuse_null();
    RETURN_IF_REFUSED(check_range("the number of dimensions", rank, 1, MAX_RANK));
    *tensor = (struct tensor){element_of_dnn(type), .rank = rank};
    for (int i = 0; i < rank; i++) {
        RETURN_IF_REFUSED(check_range("a size", sizes[i], 1, INT_MAX));
        tensor->sizes[i] = sizes[i];
        tensor->strides[i] = strides[i];
    }
    return STATUS_OK;
}

static enum status get_tensor(const struct tensor *tensor, int wanted_rank, int *type, int *rank, int *sizes,
                              int *strides)
{
    if (!tensor || !type || !rank || !sizes || !strides)
        return refuse_null();
    for (*type = 0; elements[*type] != tensor->type;)
        ++*type;
    *rank = (int)tensor->rank;
    for (int i = 0; i < *rank && i < wanted_rank; i++) {
        sizes[i] = (int)tensor->sizes[i];
        strides[i] = (int)tensor->strides[i];
    }
    return STATUS_OK;
}

DNN_DESCRIPTOR(Tensor, struct tensor)
DNN_CALL_WITHOUT_HANDLE(cudnnSetTensorNdDescriptor(struct tensor *tensor, int type, int rank, const int *sizes,
                                                   const int *strides),
                        set_tensor(tensor, type, rank, sizes, strides))
DNN_CALL_WITHOUT_HANDLE(cudnnGetTensorNdDescriptor(const struct tensor *tensor, int wanted_rank, int *type, int *rank,
                                                   int *sizes, int *strides),
                        get_tensor(tensor, wanted_rank, type, rank, sizes, strides))

/* PyTorch describes a recurrent layer's weights as a filter, but passes that to no call. */
DNN_DESCRIPTOR(Filter, char)
DNN_CALL_WITHOUT_HANDLE(cudnnSetFilterNdDescriptor(void), STATUS_OK)
