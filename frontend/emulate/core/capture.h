/* Beginning and ending a stream capture, and what is forbidden between the two. work_submit adds the nodes. */
#ifndef FRONTEND_EMULATE_CORE_CAPTURE_H
#define FRONTEND_EMULATE_CORE_CAPTURE_H

#include "frontend/emulate/core/streams.h"

/* A mode is an enum capture_mode. */
enum status capture_begin(stream_handle stream, unsigned mode);
/* The same, into a graph of the program's own, after these nodes of it. */
enum status capture_begin_in(stream_handle stream, unsigned mode, graph_handle graph, const node_handle *dependences,
                             size_t count);
/* The stream's next node also comes after these, or after these alone. */
enum status capture_add_dependences(stream_handle stream, const node_handle *dependences, size_t count, bool replaces);
enum status capture_end(stream_handle stream, graph_handle *captured);
enum status capture_exchange_thread_mode(unsigned *mode);

/* The rules of stream capture. A call that breaks one is refused, and spoils the capture. */
enum status capture_spoil(graph_handle graph, enum status status);
enum status capture_check_intact(graph_handle graph);
/* For a call on the stream that no graph can hold. */
enum status capture_check_stream(const struct CUstream_st *stream);
/* For a call such as cudaMalloc, which the capture mode of the thread may forbid. */
enum status capture_check_unsafe_call(void);
void capture_abandon_all(void);

/* For a question about the stream's capture. This refusal spoils nothing. */
enum status capture_check_query(const struct CUstream_st *stream);

#endif
