// The GPU code that main.cu loads as a cubin, a fat binary and PTX. With -DCALLER or -DCALLEE it is half of a link.
#if defined(CALLER)
extern "C" __device__ int twice(int);
extern "C" __global__ void doubling(int *value) { *value = twice(*value); }
#elif defined(CALLEE)
extern "C" __device__ int twice(int value) { return 2 * value; }
#else
__device__ int counter = 41;
__constant__ float weights[8];
extern "C" __global__ void idle() {}
extern "C" __global__ void trapping() { __trap(); }
extern "C" __global__ void store(int *to, int value) { *to = value; }
extern "C" __global__ void count(int *to) { *to = ++counter + (int)weights[1]; }
extern "C" __global__ void __launch_bounds__(128) tiled(int *to)
{
    __shared__ int tile[2048];
    tile[threadIdx.x * 16] = *to;
    __syncthreads();
    *to = tile[*to];
}
#endif
