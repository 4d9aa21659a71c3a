/* The stand-in for the part of cuDNN that PyTorch calls: a thin layer over the operators. cuDNN's headers are no part
 * of the CUDA Toolkit, so this folder declares what it needs of them, with the numbers of cuDNN 9. */
#ifndef FRONTEND_EMULATE_LIBRARIES_CUDNN_API_H
#define FRONTEND_EMULATE_LIBRARIES_CUDNN_API_H

#include "frontend/emulate/libraries/call.h"
#include "frontend/emulate/libraries/closed.h"

int dnn_reply(enum status status);
const char *dnn_status_name(enum status status);

/* These define an entry point whose whole work is one expression, which gives its status. The second checks the
 * parameter `handle` first. Many parameters, such as workspaces, are of no use here. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define DNN_CALL_WITHOUT_HANDLE(signature, work) \
    EXPORTED int signature                       \
    {                                            \
        LIBRARY_ENTRY(dnn_status_name);          \
        return dnn_reply(work);                  \
    }
#define DNN_CALL(signature, work)                         \
    EXPORTED int signature                                \
    {                                                     \
        LIBRARY_ENTRY(dnn_status_name);                   \
        enum status admission = dnn_admit(handle);        \
        return dnn_reply(admission ? admission : (work)); \
    }

struct dnn_handle {
    stream_handle stream;
};

enum status dnn_admit(const struct dnn_handle *handle);
stream_handle dnn_stream(const struct dnn_handle *handle);

/* Makes a handle or a descriptor of zeros, and stores the pointer to it at `destination`. */
enum status dnn_create(void *destination, size_t bytes);

/* cudnnCreateNAMEDescriptor and its cudnnDestroy. */
#define DNN_DESCRIPTOR(name, type)                                                                                 \
    DNN_CALL_WITHOUT_HANDLE(cudnnCreate##name##Descriptor(void *descriptor), dnn_create(descriptor, sizeof(type))) \
    DNN_CALL_WITHOUT_HANDLE(cudnnDestroy##name##Descriptor(void *descriptor), (free(descriptor), STATUS_OK))

/* Stops the program at a type that is not computed here. */
enum element element_of_dnn(int64_t type);

/* A descriptor of a tensor is a struct tensor with no address. This gives it one; it is absent if either is null. */
struct tensor dnn_tensor(const struct tensor *descriptor, const void *data);

/* alpha or beta, which is a double for tensors of doubles and otherwise a float. */
double dnn_scalar(const void *pointer, enum element type);

#endif
