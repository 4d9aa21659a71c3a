// C++ on the device: calls of every kind, every memory space, and the system calls.
#include "expect.cuh"

#include <cassert>
#include <cstdint>
#include <cuda_fp16.h>

#define BOTH __host__ __device__
constexpr int THREADS = 96;

BOTH int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__global__ void recurse(int *out)
{
    out[threadIdx.x] = fibonacci(threadIdx.x % 11);
}

struct Shape {
    int size;
    BOTH explicit Shape(int size) : size(size) {}
    BOTH virtual int area() const = 0;
    BOTH virtual ~Shape() {}
};
struct Square : Shape {
    using Shape::Shape;
    BOTH int area() const override
    {
        return size * size;
    }
};
struct Triangle : Shape {
    using Shape::Shape;
    BOTH int area() const override
    {
        return size * size / 2;
    }
};

__global__ void make_shapes(Shape **shapes)
{
    int i = threadIdx.x;
    shapes[i] = i % 3 ? static_cast<Shape *>(new Square(i)) : new Triangle(i);
}

__global__ void measure_shapes(Shape **shapes, int *out)
{
    out[threadIdx.x] = shapes[threadIdx.x]->area();
    delete shapes[threadIdx.x];
}

using Operation = int (*)(int, int);
__device__ int add(int a, int b)
{
    return a + b;
}
__device__ int divide(int a, int b)
{
    return a / b;
}
__device__ Operation operations[] = {add, divide};

__global__ void call_through_pointers(int *out, int which)
{
    Operation chosen = which ? divide : add;
    out[threadIdx.x] = operations[threadIdx.x % 2](threadIdx.x, 5) + chosen(100, 7);
}

BOTH int choose(int way, int value)
{
    switch (way) {
    case 0:
        return value / 3 + value % 7;
    case 1:
        return value * value ^ 0x55;
    case 2:
        return 1000 / (value + 1);
    case 3:
        return int(sqrtf(float(value)));
    case 4:
        return fibonacci(value % 5);
    case 5:
        return 12345 % (value + 2);
    case 6:
        return value << value % 4;
    case 7:
        return -value;
    case 8:
        return int(value / 1.7);
    case 9:
        return int(77777777777LL / (value + 99));
    default:
        return 9;
    }
}

__global__ void jump(int *out, int way)
{
    out[threadIdx.x] = choose(threadIdx.x % 12, threadIdx.x) + choose(way, 6);
}

struct Weights {
    int values[40];
    char tag;
    short offset;
};
__constant__ int squares[8] = {0, 1, 4, 9, 16, 25, 36, 49};
__constant__ signed char steps[4] = {-1, 2, -3, 4};
__device__ int primes[4] = {2, 3, 5, 7};
__device__ int *third_prime = &primes[2];

__device__ __noinline__ int read_anywhere(const int *where)
{
    return *where;
}

__global__ void read_spaces(int *out, const __grid_constant__ Weights weights)
{
    __shared__ int shared[THREADS];
    extern __shared__ int dynamic[];
    int i = threadIdx.x, local[16];
    for (int k = 0; k < 16; k++)
        local[k] = k * i;
    shared[i] = i;
    dynamic[i] = 2 * i;
    __syncthreads();
    const int *places[] = {&shared[THREADS - 1 - i], &dynamic[i / 2], &local[i % 16],
                           &squares[i % 8],          third_prime,     &weights.values[i % 40]};
    const int *place = places[i % 6];
    out[i] = read_anywhere(place) + steps[i % 4] + weights.tag + weights.offset + weights.values[i % 3] +
             1000 * __isShared(place) + 2000 * __isLocal(place);
}

// Offsets past 32 KiB, in the parameters' bank and in the user's, and dynamic memory that asks for an alignment.
struct Block {
    int values[8000];
};
__constant__ int far[2][6000];

__global__ void read_far(int *out, Block block)
{
    __shared__ char odd[5];
    extern __shared__ __align__(256) int aligned[];
    odd[threadIdx.x % 5] = 1;
    aligned[threadIdx.x] = far[1][5900 + threadIdx.x] + far[1][5999];
    __syncthreads();
    out[threadIdx.x] = aligned[threadIdx.x] + odd[blockDim.y] + block.values[7999];
}

// The compiler's accesses reach past both of these.
__global__ void overhang(int *out, half *sum)
{
    __shared__ __align__(16) int three[3];
    three[threadIdx.x % 3] = threadIdx.x % 3 + 1;
    __syncthreads();
    out[threadIdx.x] = three[0] + three[1] * three[2];
    atomicAdd(sum, half(1));
}

__global__ void grow_stack(int *out)
{
    int count = threadIdx.x % 7 + 1, *values = static_cast<int *>(alloca(count * sizeof(int)));
    for (int k = 0; k < count; k++)
        values[k] = k + 10;
    out[threadIdx.x] = read_anywhere(&values[count - 1]);
}

__global__ void speak(int count)
{
    assert(count == 2);
    if (threadIdx.x < count)
        printf("thread %d says %s and %.2f\n", threadIdx.x, threadIdx.x ? "world" : "hello", 1.5 * threadIdx.x);
}

int main()
{
    int *out = managed_zeros<int>(THREADS);
    recurse<<<1, THREADS>>>(out);
    expect_each("recursion", out, THREADS, [](int i) { return fibonacci(i % 11); });

    Shape **shapes = managed_zeros<Shape *>(THREADS);
    make_shapes<<<1, THREADS>>>(shapes);
    measure_shapes<<<1, THREADS>>>(shapes, out);
    expect_each("virtual functions", out, THREADS, [](int i) { return i % 3 ? i * i : i * i / 2; });

    call_through_pointers<<<1, THREADS>>>(out, 1);
    expect_each("function pointers", out, THREADS, [](int i) { return (i % 2 ? i / 5 : i + 5) + 14; });

    jump<<<1, THREADS>>>(out, 2);
    expect_each("jump tables", out, THREADS, [](int i) { return choose(i % 12, i) + choose(2, 6); });

    Weights weights = {{}, 3, -20};
    for (int k = 0; k < 40; k++)
        weights.values[k] = 7 * k;
    read_spaces<<<1, THREADS, THREADS * sizeof(int)>>>(out, weights);
    expect_each("memory spaces", out, THREADS, [](int i) {
        int read[] = {THREADS - 1 - i + 1000, i / 2 * 2 + 1000, i % 16 * i + 2000, i % 8 * (i % 8), 5, i % 40 * 7};
        return read[i % 6] + (i % 2 ? 1 : -1) * (i % 4 + 1) - 17 + i % 3 * 7;
    });

    static Block block;
    for (int k = 0; k < 8000; k++)
        block.values[k] = k;
    cudaMemcpyToSymbol(far, &block, 6000 * sizeof(int), 6000 * sizeof(int));
    read_far<<<1, THREADS, THREADS * sizeof(int)>>>(out, block);
    expect_each("far constants", out, THREADS, [](int i) { return 5900 + i + 5999 + 1 + 7999; });

    half *sum = managed_zeros<half>(1);
    overhang<<<1, THREADS>>>(out, sum);
    expect_each("three shared words", out, THREADS, [](int) { return 7; });
    expect_each("one half", sum, 1, [](int) { return THREADS; });

    grow_stack<<<1, THREADS>>>(out);
    expect_each("alloca", out, THREADS, [](int i) { return i % 7 + 10; });

    speak<<<1, THREADS>>>(2);
    expect("printf", cudaDeviceSynchronize() == cudaSuccess);
    return verdict();
}
