/* The mbarrier of sm_90, in the layout that the compiler builds and takes apart. */
#ifndef FRONTEND_EMULATE_MACHINE_ISA_MBARRIER_H
#define FRONTEND_EMULATE_MACHINE_ISA_MBARRIER_H

#include <stdint.h>

/* `bytes` are expected (+) or have landed (-). Drops lower the arrivals of later phases. Returns the state before. */
uint64_t mbarrier_update(uint8_t *place, uint32_t arrivals, int32_t bytes, uint32_t drops);

#endif
