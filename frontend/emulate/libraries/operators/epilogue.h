/* What cuBLASLt does to a product before it stores it: a bias, an activation or its gradient, and FP8's scales. */
#ifndef FRONTEND_EMULATE_LIBRARIES_OPERATORS_EPILOGUE_H
#define FRONTEND_EMULATE_LIBRARIES_OPERATORS_EPILOGUE_H

#include "frontend/emulate/libraries/operators/product.h"

void epilogue_list(const struct epilogue *epilogue, struct call *call);

/* `sums` hold one matrix of the batch, column by column. */
void epilogue_apply(const struct product *product, int64_t batch, double *sums);

#endif
