/* The loss of connectionist temporal classification, and its gradient. Class 0 is the blank. */
#ifndef FRONTEND_EMULATE_LIBRARIES_OPERATORS_CTC_H
#define FRONTEND_EMULATE_LIBRARIES_OPERATORS_CTC_H

#include "frontend/emulate/libraries/call.h"

/* Three lists of int32 say what is wanted: each sequence's steps, its number of labels, and all labels. If they are on
 * the host, `copied` holds them in that order and the tensors are absent. */
struct ctc {
    struct call call;
    struct tensor scores, gradients; /* steps, batch, classes; softmax turns scores into probabilities */
    struct tensor losses;
    struct tensor step_counts, label_counts;
    uint64_t labels_address;
    int64_t copied_count;
    int32_t copied[];
};

enum status ctc_submit(struct ctc *ctc, stream_handle stream);

#endif
