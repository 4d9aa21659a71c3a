// Device printf. printing.txt is its output on an H100 with CUDA 13.0.
#include <cstdio>

__device__ char word[] = "global";

__global__ void formats(int one)
{
    char local[] = "local";
    local[0] += one - 1;
    printf("%d %5i|%-5u|%#x %o %c %hd %ld %llu %%\n", -one, 42, 7u, 255, 8, 'a' + one, short(-3), -(1l << 40), ~0ull);
    printf("%f %.2e %10.3g|%+08.2f %a\n", 1.5f * one, 12345.678, 0.00012345, 3.14159, 0.5);
    printf("%s %8s|%-8s|%.3s %p\n", "literal", word, local, word, (void *)0x1230);
    printf("%d %f %d %lld\n", one, 2.0, 3, 4ll);
    printf("%*d|\n", 5, one);
    printf("the next took %d\n", printf("%d %d\n", one, 2));
}

__global__ void lanes() { printf("lane %d\n", threadIdx.x); }

int main()
{
    formats<<<1, 1>>>(1);
    printf("the host is first\n");
    cudaDeviceSynchronize();
    printf("and then last\n");
    lanes<<<1, 3>>>();
    cudaDeviceSynchronize();
}
