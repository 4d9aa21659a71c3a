/* Streams and events. */
#include "frontend/emulate/core/capture.h"
#include "frontend/emulate/core/events.h"
#include "frontend/emulate/core/submit.h"
#include "frontend/emulate/core/synchronize.h"
#include "frontend/emulate/driver/api.h"

static enum status get_context(CUstream stream, CUcontext *context, CUgreenCtx *green_context)
{
    const struct CUstream_st *found = stream_find(stream);
    if (green_context)
        *green_context = NULL;
    return found ? answer(context, found->context ? found->context : context_current()) : STATUS_INVALID_HANDLE;
}

DRIVER_CALL(cuStreamCreate(CUstream *phStream, unsigned Flags), stream_create(phStream, Flags, 0))
DRIVER_CALL(cuStreamCreateWithPriority(CUstream *phStream, unsigned flags, int priority),
            stream_create(phStream, flags, priority))
DEVICE_CALL(cuStreamDestroy(CUstream hStream), stream_destroy(hStream))
DEVICE_CALL(cuStreamSynchronize(CUstream hStream), stream_synchronize(hStream))
DEVICE_CALL(cuStreamQuery(CUstream hStream), stream_query(hStream))
DEVICE_CALL(cuStreamGetPriority(CUstream hStream, int *priority), twin(cudaStreamGetPriority(hStream, priority)))
DEVICE_CALL(cuStreamGetFlags(CUstream hStream, unsigned *flags), twin(cudaStreamGetFlags(hStream, flags)))
DEVICE_CALL(cuStreamGetId(CUstream hStream, unsigned long long *streamId), twin(cudaStreamGetId(hStream, streamId)))
DEVICE_CALL(cuStreamGetDevice(CUstream hStream, CUdevice *device), twin(cudaStreamGetDevice(hStream, device)))
DEVICE_CALL(cuStreamGetCtx(CUstream hStream, CUcontext *pctx), get_context(hStream, pctx, NULL))
DEVICE_CALL(cuStreamGetCtx_v2(CUstream hStream, CUcontext *pCtx, CUgreenCtx *pGreenCtx),
            get_context(hStream, pCtx, pGreenCtx))
DEVICE_CALL(cuStreamSetAttribute(CUstream hStream, CUstreamAttrID attr, const CUstreamAttrValue *value),
            twin(cudaStreamSetAttribute(hStream, (cudaLaunchAttributeID)attr, (const cudaLaunchAttributeValue *)value)))
DEVICE_CALL(cuStreamGetAttribute(CUstream hStream, CUstreamAttrID attr, CUstreamAttrValue *value_out),
            twin(cudaStreamGetAttribute(hStream, (cudaLaunchAttributeID)attr, (cudaLaunchAttributeValue *)value_out)))
DEVICE_CALL(cuStreamCopyAttributes(CUstream dst, CUstream src), twin(cudaStreamCopyAttributes(dst, src)))
DEVICE_CALL(cuStreamAttachMemAsync(CUstream hStream, CUdeviceptr dptr, size_t length, unsigned flags),
            twin(cudaStreamAttachMemAsync(hStream, as_pointer(dptr), length, flags)))
/* A failed kernel's error has the same number in both APIs. */
DEVICE_CALL(cuStreamAddCallback(CUstream hStream, CUstreamCallback callback, void *userData, unsigned flags),
            twin(cudaStreamAddCallback(hStream, (cudaStreamCallback_t)callback, userData, flags)))

DEVICE_CALL(cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode), capture_begin(hStream, mode))
DEVICE_CALL(cuStreamBeginCaptureToGraph(CUstream hStream, CUgraph hGraph, const CUgraphNode *dependencies,
                                        const CUgraphEdgeData *dependencyData, size_t numDependencies,
                                        CUstreamCaptureMode mode),
            twin(cudaStreamBeginCaptureToGraph(hStream, hGraph, dependencies, (const cudaGraphEdgeData *)dependencyData,
                                               numDependencies, (enum cudaStreamCaptureMode)mode)))
DEVICE_CALL(cuStreamUpdateCaptureDependencies(CUstream hStream, CUgraphNode *dependencies,
                                              const CUgraphEdgeData *dependencyData, size_t numDependencies,
                                              unsigned flags),
            twin(cudaStreamUpdateCaptureDependencies(hStream, dependencies, (const cudaGraphEdgeData *)dependencyData,
                                                     numDependencies, flags)))
DEVICE_CALL(cuStreamEndCapture(CUstream hStream, CUgraph *phGraph), capture_end(hStream, phGraph))
DEVICE_CALL(cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode), capture_exchange_thread_mode(mode))
DEVICE_CALL(cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus *captureStatus),
            twin(cudaStreamIsCapturing(hStream, (enum cudaStreamCaptureStatus *)captureStatus)))
DEVICE_CALL(cuStreamGetCaptureInfo(CUstream hStream, CUstreamCaptureStatus *captureStatus_out, cuuint64_t *id_out,
                                   CUgraph *graph_out, const CUgraphNode **dependencies_out,
                                   const CUgraphEdgeData **edgeData_out, size_t *numDependencies_out),
            twin(cudaStreamGetCaptureInfo(hStream, (enum cudaStreamCaptureStatus *)captureStatus_out,
                                          (unsigned long long *)id_out, graph_out, dependencies_out,
                                          (const cudaGraphEdgeData **)edgeData_out, numDependencies_out)))

DRIVER_CALL(cuEventCreate(CUevent *phEvent, unsigned Flags), event_create(phEvent, Flags))
DEVICE_CALL(cuEventDestroy(CUevent hEvent), event_destroy(hEvent))
DEVICE_CALL(cuEventRecord(CUevent hEvent, CUstream hStream), event_submit_record(hEvent, hStream, 0))
DEVICE_CALL(cuEventRecordWithFlags(CUevent hEvent, CUstream hStream, unsigned flags),
            event_submit_record(hEvent, hStream, flags))
DEVICE_CALL(cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags),
            event_submit_wait(hStream, hEvent, Flags))
DEVICE_CALL(cuEventSynchronize(CUevent hEvent), event_synchronize(hEvent))
DEVICE_CALL(cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd),
            event_elapsed_ms(pMilliseconds, hStart, hEnd))

/* A host function may ask this. */
CUresult cuEventQuery(CUevent hEvent)
{
    DRIVER_ENTRY;
    return result_of_status(event_query(hEvent));
}
