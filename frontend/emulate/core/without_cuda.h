/* The build puts this before each file of the core. CUDA's headers may lie on the compiler's own search path, so
 * leaving out their folder would not keep them out. Each of them uses one of these names, which is now an error. */
#ifndef FRONTEND_EMULATE_CORE_WITHOUT_CUDA_H
#define FRONTEND_EMULATE_CORE_WITHOUT_CUDA_H

#pragma GCC poison cudaError_t CUresult

#endif
