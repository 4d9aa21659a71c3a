/* The PyTorch operator and the nn.Module for which the calling thread works. Each is NULL if there is none, and
 * otherwise stays valid until the program ends. */
#ifndef FRONTEND_HOST_MARKS_H
#define FRONTEND_HOST_MARKS_H

#include <stdbool.h>

/* The outermost one, as "aten::linear"; in the backward pass, autograd's node, as "AddmmBackward0". */
const char *marks_operator(void);

/* As "GPT.h.0.attn", "GPT.h.0.attn (backward)" or "AdamW.step". */
const char *marks_module(void);

/* For ranges.c. A range that PyTorch has opened for our marks is taken, and is then none of the program's own.
 * `depth` counts the thread's ranges that are open around it. */
bool marks_take_range(const char *name, int depth);
void marks_end_range(int depth);

#endif
