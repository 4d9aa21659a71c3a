/* The NVTX ranges that the program has pushed. */
#ifndef FRONTEND_CAPTURE_INJECT_RANGES_H
#define FRONTEND_CAPTURE_INJECT_RANGES_H

/* This thread's, outermost first and joined by '/'; or NULL. Valid until it pushes or pops one. */
const char *ranges_now_open(void);

#endif
