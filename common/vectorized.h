/* The build is for any x86-64-v2 processor. A function that is marked VECTORIZED gets a second copy for those with AVX2
 * and FMA, which is chosen when the program is loaded. Only what is inlined into it is copied with it.
 * WIDELY_VECTORIZED adds a third, for loops that gain from the 32 registers of AVX-512. */
#ifndef COMMON_VECTORIZED_H
#define COMMON_VECTORIZED_H

#include <features.h>

#if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12 && !defined(__SANITIZE_ADDRESS__) && \
    !defined(__SANITIZE_THREAD__)
#define VECTORIZED __attribute__((target_clones("arch=x86-64-v3", "default")))
#define WIDELY_VECTORIZED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORIZED
#define WIDELY_VECTORIZED
#endif

#endif
