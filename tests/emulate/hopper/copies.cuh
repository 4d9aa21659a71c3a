// Tensor maps as the driver encodes them and as a kernel builds them, and every kind of bulk copy.
#include "cases.cuh"

#include <cooperative_groups.h>
#include <cuda.h>

#include <cstring>

constexpr unsigned TENSOR_WORDS = 16384, BOX_WORDS = 2048, COPY_THREADS = 128, MAP_WORDS = 32;
constexpr unsigned ELEMENT_BYTES[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};

// The arguments of cuTensorMapEncodeTiled and cuTensorMapEncodeIm2col.
struct Layout {
    unsigned type, rank, interleave, swizzle, promotion, fill, pixels; // tiled if it has no pixels
    cuuint64_t sizes[5], strides[5];
    cuuint32_t box[5], steps[5];
    int lower[3], upper[3];
};

enum Kind { LOAD, MULTICAST, PREFETCH, STORE, ADD, MIN, MAX, INC, DEC, AND, OR, XOR };

struct Copy {
    Kind kind;
    Layout layout;
    bool builds_map;
    int at[5];
    uint16_t offsets[3];
    uint32_t shared_offset;
    uint32_t *tensor, *boxes; // a box for each block, and behind it a sign of the bytes that its mbarrier counted
    CUtensorMap *built_map;
};

#define AT_1 "{%3}"
#define AT_2 "{%3, %4}"
#define AT_3 "{%3, %4, %5}"
#define AT_4 "{%3, %4, %5, %6}"
#define AT_5 "{%3, %4, %5, %6, %7}"
#define OFFSETS_3 ", {%8}"
#define OFFSETS_4 ", {%8, %9}"
#define OFFSETS_5 ", {%8, %9, %10}"
#define ISSUE(text)                                                                                                  \
    asm volatile(text ";" ::"r"(box), "l"(map), "r"(barrier), "r"(copy.at[0]), "r"(copy.at[1]), "r"(copy.at[2]),     \
                 "r"(copy.at[3]), "r"(copy.at[4]), "h"(copy.offsets[0]), "h"(copy.offsets[1]), "h"(copy.offsets[2]), \
                 "h"(uint16_t(3))                                                                                    \
                 : "memory")
#define LOADING(rank, mode) \
    "cp.async.bulk.tensor." #rank "d.shared::cluster.global" mode ".mbarrier::complete_tx::bytes"
#define REDUCING(rank, kind, name, mode)                                                                           \
    case kind:                                                                                                     \
        ISSUE("cp.reduce.async.bulk.tensor." #rank "d.global.shared::cta." name mode ".bulk_group [%1, " AT_##rank \
              "], [%0]");                                                                                          \
        break;
#define COPIES(rank, load_mode, store_mode, offsets, more)                                                     \
    switch (copy.kind) {                                                                                       \
    case LOAD:                                                                                                 \
        ISSUE(LOADING(rank, load_mode) " [%0], [%1, " AT_##rank "], [%2]" offsets);                            \
        break;                                                                                                 \
    case MULTICAST:                                                                                            \
        ISSUE(LOADING(rank, load_mode) ".multicast::cluster [%0], [%1, " AT_##rank "], [%2]" offsets ", %11"); \
        break;                                                                                                 \
    case PREFETCH:                                                                                             \
        ISSUE("cp.async.bulk.prefetch.tensor." #rank "d.L2.global" load_mode " [%1, " AT_##rank "]" offsets);  \
        break;                                                                                                 \
    case STORE:                                                                                                \
        ISSUE("cp.async.bulk.tensor." #rank "d.global.shared::cta" store_mode ".bulk_group [%1, " AT_##rank    \
              "], [%0]");                                                                                      \
        break;                                                                                                 \
        REDUCING(rank, ADD, "add", store_mode) more                                                            \
    }
#define OTHER_REDUCTIONS        \
    REDUCING(2, MIN, "min", "") \
    REDUCING(2, MAX, "max", "") \
    REDUCING(2, INC, "inc", "") \
    REDUCING(2, DEC, "dec", "") \
    REDUCING(2, AND, "and", "") \
    REDUCING(2, OR, "or", "")   \
    REDUCING(2, XOR, "xor", "")

__device__ void issue_copy(const Copy &copy, const CUtensorMap *map, uint32_t box, uint32_t barrier)
{
    asm volatile("prefetch.tensormap [%0];" ::"l"(map));
    switch (copy.layout.rank + (copy.layout.pixels ? 10 : 0)) {
    case 1: COPIES(1, "", "", "", ) break;
    case 2: COPIES(2, "", "", "", OTHER_REDUCTIONS) break;
    case 3: COPIES(3, "", "", "", ) break;
    case 4: COPIES(4, "", "", "", ) break;
    case 5: COPIES(5, "", "", "", ) break;
    case 13: COPIES(3, ".im2col", ".im2col_no_offs", OFFSETS_3, ) break;
    case 14: COPIES(4, ".im2col", ".im2col_no_offs", OFFSETS_4, ) break;
    case 15: COPIES(5, ".im2col", ".im2col_no_offs", OFFSETS_5, ) break;
    }
}

#define REPLACE(field, rest, ...) \
    asm volatile("tensormap.replace.tile." field " [%0], " rest ";" ::"r"(draft), __VA_ARGS__ : "memory");
#define REPLACE_DIMENSION(i)                                                                   \
    if (i < layout.rank) {                                                                     \
        REPLACE("box_dim.shared::cta.b1024.b32", #i ", %1", "r"(layout.box[i]))                \
        REPLACE("global_dim.shared::cta.b1024.b32", #i ", %1", "r"(uint32_t(layout.sizes[i]))) \
        REPLACE("element_stride.shared::cta.b1024.b32", #i ", %1", "r"(layout.steps[i]))       \
    }
#define REPLACE_STRIDE(i)    \
    if (i + 1 < layout.rank) \
    REPLACE("global_stride.shared::cta.b1024.b64", #i ", %1", "l"(layout.strides[i]))
#define REPLACE_CHOICE(field, value, choice) \
    if (value == choice)                     \
    REPLACE(field ".shared::cta.b1024.b32", "%1", "n"(choice))

// From zeros, as Triton does. The types below 8 have the same numbers in PTX as in the driver.
__device__ void build_map(const Copy &copy, uint32_t *words)
{
    const Layout &layout = copy.layout;
    uint32_t draft = shared_address(words);
    words[threadIdx.x] = 0;
    __syncwarp();
    if (threadIdx.x == 0) {
        REPLACE("global_address.shared::cta.b1024.b64", "%1", "l"(copy.tensor))
        REPLACE("rank.shared::cta.b1024.b32", "%1", "r"(layout.rank - 1))
        REPLACE_DIMENSION(0)
        REPLACE_DIMENSION(1)
        REPLACE_DIMENSION(2)
        REPLACE_DIMENSION(3)
        REPLACE_DIMENSION(4)
        REPLACE_STRIDE(0)
        REPLACE_STRIDE(1)
        REPLACE_STRIDE(2)
        REPLACE_STRIDE(3)
        REPLACE_CHOICE("elemtype", layout.type, 2)
        REPLACE_CHOICE("elemtype", layout.type, 6)
        REPLACE_CHOICE("elemtype", layout.type, 7)
        REPLACE_CHOICE("elemtype", layout.type, 11)
        REPLACE_CHOICE("swizzle_mode", layout.swizzle, 1)
        REPLACE_CHOICE("swizzle_mode", layout.swizzle, 2)
        REPLACE_CHOICE("swizzle_mode", layout.swizzle, 3)
        REPLACE_CHOICE("fill_mode", layout.fill, 1)
    }
    __syncwarp();
    asm volatile(
        "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%0], [%1], 128;"
        "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(copy.built_map),
        "r"(draft)
        : "memory");
}

// An arrival shows an mbarrier's bytes only in units of 2,048. When they cross one, as more are expected, shows the
// rest.
__device__ uint32_t sign_of_landed_bytes(uint32_t barrier)
{
    uint32_t sum = 0;
#pragma unroll 1
    for (unsigned i = 0; i < 128; i++) {
        uint64_t state;
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 %0, [%1], 16;" : "=l"(state) : "r"(barrier));
        sum += uint32_t(state >> 32);
    }
    return sum;
}

// Both blocks of a cluster, with their boxes and mbarriers. The second block does `work`.
template <typename Work> __device__ void in_both_blocks(uint32_t *boxes, Work work)
{
    __shared__ alignas(1024) uint32_t box[BOX_WORDS + 2];
    auto cluster = cooperative_groups::this_cluster();
    uint32_t *own = boxes + cluster.block_rank() * (BOX_WORDS + 2), barrier = shared_address(box + BOX_WORDS);
    for (unsigned i = threadIdx.x; i < BOX_WORDS; i += COPY_THREADS)
        box[i] = own[i];
    if (threadIdx.x == 0)
        asm volatile("mbarrier.init.shared.b64 [%0], 1000;" ::"r"(barrier));
    asm volatile("fence.proxy.async;" ::: "memory");
    cluster.sync();
    if (cluster.block_rank() == 1 && threadIdx.x < 32)
        work(shared_address(box), barrier);
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
    // The mbarrier's phase never ends, so the copy gets ample time instead.
    for (int i = 0; i < 10; i++)
        __nanosleep(20000);
    cluster.sync();
    for (unsigned i = threadIdx.x; i < BOX_WORDS; i += COPY_THREADS)
        own[i] = box[i];
    if (threadIdx.x == 0)
        own[BOX_WORDS] = sign_of_landed_bytes(barrier);
}

__global__ void __cluster_dims__(2) copy_box(const __grid_constant__ CUtensorMap map, const __grid_constant__ Copy copy)
{
    __shared__ alignas(128) uint32_t draft[MAP_WORDS];
    in_both_blocks(copy.boxes, [&](uint32_t box, uint32_t barrier) {
        if (copy.builds_map)
            build_map(copy, draft);
        if (threadIdx.x == 0)
            issue_copy(copy, copy.builds_map ? copy.built_map : &map, box + copy.shared_offset, barrier);
    });
}

template <typename Function> Function *driver_function(const char *name)
{
    void *function = nullptr;
    check(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault));
    return (Function *)function;
}

inline bool encode(const Layout &layout, void *base, CUtensorMap *map)
{
    static auto tiled = driver_function<decltype(cuTensorMapEncodeTiled)>("cuTensorMapEncodeTiled");
    static auto im2col = driver_function<decltype(cuTensorMapEncodeIm2col)>("cuTensorMapEncodeIm2col");
    auto type = CUtensorMapDataType(layout.type);
    auto interleave = CUtensorMapInterleave(layout.interleave);
    auto swizzle = CUtensorMapSwizzle(layout.swizzle);
    auto promotion = CUtensorMapL2promotion(layout.promotion);
    auto fill = CUtensorMapFloatOOBfill(layout.fill);
    return CUDA_SUCCESS == (layout.pixels ? im2col(map, type, layout.rank, base, layout.sizes, layout.strides,
                                                   layout.lower, layout.upper, layout.box[0], layout.pixels,
                                                   layout.steps, interleave, swizzle, promotion, fill)
                                          : tiled(map, type, layout.rank, base, layout.sizes, layout.strides,
                                                  layout.box, layout.steps, interleave, swizzle, promotion, fill));
}

// A small tensor, with a box that may be larger in any dimension.
inline Layout draw_layout(Draws &draws, unsigned type, unsigned rank, bool is_im2col)
{
    const int most_sizes[] = {0, 0, 40, 12, 5, 3};
    Layout layout = {type, rank};
    layout.swizzle = draws.between(0, 3);
    layout.promotion = draws.between(0, 3);
    layout.fill = type >= CU_TENSOR_MAP_DATA_TYPE_FLOAT16 && draws.one_in(2);
    unsigned bytes = ELEMENT_BYTES[type], most_chunks = layout.swizzle ? 1 << layout.swizzle : 6;
    layout.box[0] = (draws.one_in(2) ? most_chunks : draws.between(1, most_chunks)) * 16 / bytes;
    layout.sizes[0] = draws.between(1, 200 / bytes);
    layout.steps[0] = 1;
    for (unsigned i = 1; i < rank; i++) {
        uint64_t least =
            i == 1 ? (layout.sizes[0] * bytes + 15) / 16 * 16 : layout.strides[i - 2] * layout.sizes[i - 1];
        layout.strides[i - 1] = least + 16 * draws.between(0, 2);
        layout.sizes[i] = draws.between(2, most_sizes[rank]);
        layout.box[i] = draws.between(1, most_sizes[rank] / 2 + 1);
        layout.steps[i] = draws.one_in(4) && !(is_im2col && i + 1 == rank) ? draws.between(2, 3) : 1;
    }
    layout.pixels = is_im2col ? draws.between(1, 48) : 0;
    for (unsigned i = 0; is_im2col && i + 2 < rank; i++) {
        layout.lower[i] = draws.between(-2, 0);
        layout.upper[i] = draws.between(-1, 1);
    }
    return layout;
}

// Only loads may start before the tensor, and the box of an im2col store must lie within it.
inline Copy draw_copy(Draws &draws, Kind kind, unsigned type, unsigned rank, bool is_im2col)
{
    Copy copy = {kind, draw_layout(draws, type, rank, is_im2col)};
    Layout &layout = copy.layout;
    int least = kind < STORE ? -1 : 0, chunk = 16 / ELEMENT_BYTES[type];
    copy.at[0] = chunk * draws.between(least, int(layout.sizes[0]) / chunk / 2);
    for (unsigned i = 1; i < rank; i++)
        copy.at[i] = draws.between(is_im2col ? 0 : least, int(layout.sizes[i]) / 2);
    for (unsigned i = 0; is_im2col && i + 2 < rank; i++) {
        if (kind >= STORE)
            layout.lower[i] = 0, layout.upper[i] = std::min(layout.upper[i], 0);
        copy.at[i + 1] = draws.between(layout.lower[i], int(layout.sizes[i + 1]) - 1 + layout.upper[i]);
        copy.offsets[i] = uint16_t(draws.between(0, 2));
    }
    copy.shared_offset = draws.one_in(2) ? 0 : 128 * draws.between(0, 7);
    return copy;
}

inline void append_changes(Words &result, const Words &before, const Words &after)
{
    for (uint32_t i = 0; i < before.size(); i++)
        if (before[i] != after[i])
            result.insert(result.end(), {i, after[i]});
    result.push_back(UINT32_MAX);
}

// As TF32, some are ties, subnormals or NaNs.
inline Words any_words()
{
    Draws draws(1);
    Words words = draw_words(draws, TENSOR_WORDS, INTEGERS, WIDE);
    for (uint32_t &word : words) {
        word &= draws.one_in(4) ? 0xfffff000 : draws.one_in(16) ? 0x807fffff : UINT32_MAX;
        word |= draws.one_in(16) ? 0x7f800000 : 0;
    }
    return words;
}

// The result is what changed in the tensor and in both blocks' shared memory.
template <typename Launch> Words changes_of(Draws &draws, Format format, Launch launch)
{
    static const Words integers = any_words();
    Words tensor = integers,
          reals = draw_words(draws, format.exponent_bits ? 512 : 0, format, Spread(draws.between(0, WILD)));
    for (size_t i = 0; !reals.empty() && i < tensor.size(); i++)
        tensor[i] = reals[i % 509];
    Words boxes(tensor.rbegin(), tensor.rbegin() + 2 * (BOX_WORDS + 2)), result;
    DeviceWords device_tensor(tensor), device_boxes(boxes);
    launch(device_tensor.data, device_boxes.data);
    append_changes(result, tensor, device_tensor.read());
    append_changes(result, boxes, device_boxes.read());
    return result;
}

inline Format format_of(unsigned type)
{
    return type < CU_TENSOR_MAP_DATA_TYPE_FLOAT16     ? INTEGERS
           : type == CU_TENSOR_MAP_DATA_TYPE_FLOAT16  ? F16
           : type == CU_TENSOR_MAP_DATA_TYPE_BFLOAT16 ? BF16
                                                      : F32;
}

inline void report_copy(const std::string &name, Draws &draws, Copy copy)
{
    DeviceWords built_map{Words(MAP_WORDS)};
    Words result = changes_of(
        draws, copy.kind > STORE ? format_of(copy.layout.type) : INTEGERS, [&](uint32_t *tensor, uint32_t *boxes) {
            CUtensorMap map;
            copy.tensor = tensor, copy.boxes = boxes, copy.built_map = (CUtensorMap *)built_map.data;
            check(encode(copy.layout, tensor, &map) ? cudaSuccess : cudaErrorInvalidValue);
            copy_box<<<2, COPY_THREADS>>>(map, copy);
        });
    Words built = built_map.read();
    result.insert(result.end(), built.begin() + 2, copy.builds_map ? built.end() : built.begin() + 2);
    report(name, result);
}

inline void copies_of_mode(bool is_im2col)
{
    const char *const names[] = {"load", "multicast", "prefetch", "store", "add"};
    for (int kind = LOAD; kind <= ADD; kind++) {
        for (unsigned rank = is_im2col ? 3 : 1; rank <= 5; rank++) {
            for (unsigned i = 0; i < (kind == LOAD || kind == STORE ? 13 : kind == PREFETCH ? 1 : 3); i++) {
                Draws draws(1000 * kind + 100 * rank + 50 * is_im2col + i);
                Copy copy = draw_copy(draws, Kind(kind), kind == ADD ? 2 : i, rank, is_im2col);
                report_copy(names[kind] + std::string(is_im2col ? " im2col " : " tile ") + std::to_string(rank) + "d",
                            draws, copy);
            }
        }
    }
}

inline void tiles_family()
{
    copies_of_mode(false);
}
inline void im2col_family()
{
    copies_of_mode(true);
}

inline void reductions_family()
{
    const struct {
        const char *name;
        std::vector<unsigned> types;
    } reductions[] = {{"add", {2, 3, 4, 6, 7, 8, 9, 10, 11, 12}},
                      {"min", {2, 3, 4, 5, 6, 9}},
                      {"max", {2, 3, 4, 5, 6, 9}},
                      {"inc", {2}},
                      {"dec", {2}},
                      {"and", {2, 3, 4}},
                      {"or", {2, 4}},
                      {"xor", {2, 4}}};
    for (unsigned number = 0; number < std::size(reductions); number++) {
        for (unsigned type : reductions[number].types) {
            for (unsigned i = 0; i < (type < CU_TENSOR_MAP_DATA_TYPE_FLOAT16 ? 1 : 6); i++) {
                Draws draws(10000 + 1000 * number + 10 * type + i);
                Copy copy = draw_copy(draws, Kind(ADD + number), type, 2, false);
                report_copy(std::string("tensor ") + reductions[number].name, draws, copy);
            }
        }
    }
}

inline void built_family()
{
    const unsigned types[] = {0, 2, 6, 7, 11};
    for (unsigned i = 0; i < 25; i++) {
        Draws draws(20000 + i);
        Copy copy = draw_copy(draws, i % 3 ? LOAD : STORE, types[i % 5], 1 + i / 5, false);
        copy.builds_map = true;
        report_copy("built " + std::to_string(copy.layout.rank) + "d", draws, copy);
    }
}

// Each map has one argument at or past its limit, or none. An address is left out, and a refusal gives no words.
inline void maps_family()
{
    DeviceWords tensor{Words(TENSOR_WORDS)};
    for (unsigned i = 0; i < 17 * 24; i++) {
        Draws draws(30000 + i);
        unsigned rank = draws.between(1, 5), at = draws.between(0, rank - 1), past = draws.between(0, 1),
                 offset_bytes = 0;
        Layout layout = draw_layout(draws, draws.between(0, 12), rank, rank > 2 && draws.one_in(2));
        unsigned limit = i / 24;
        switch (limit) {
        case 1:
            layout.sizes[at] = (1ULL << 32) + past;
            break;
        case 2:
            layout.strides[at] = (1ULL << 40) - 16 * !past;
            break;
        case 3:
            layout.box[at] = 256 + past;
            break;
        case 4:
            layout.steps[at] = 8 + past;
            break;
        case 5:
            layout.strides[at] += 8;
            break;
        case 6:
            layout.box[0] += draws.between(1, 16);
            break;
        case 7:
            layout.fill = 1;
            break;
        case 8:
            offset_bytes = 8 << past;
            break;
        case 9:
            layout.interleave = 1 + past;
            break;
        case 10:
            (past ? layout.sizes[at] : layout.strides[at]) = 0;
            break;
        case 11:
            layout.pixels = layout.pixels ? 1024 + past : 0;
            break;
        case 12:
            layout.lower[0] = draws.between(-20, 20), layout.upper[0] = draws.between(-20, 20);
            break;
        case 13:
            layout.sizes[rank - 1] = draws.between(1, 1 << draws.between(1, 16));
            break;
        case 14:
            for (unsigned j = 1; j < rank; j++)
                layout.box[j] = draws.between(1, 256);
            break;
        case 15:
            layout.strides[at] = 16;
            break;
        case 16:
            layout = {7, 3, 0, 0, 0, 0, 0, {256, 256, 256}, {1024, 1 << 18}, {4, 64, 216 + i % 24}, {1, 1, 1}};
            break;
        }
        CUtensorMap map = {};
        const uint32_t *words = (const uint32_t *)&map;
        bool is_valid = encode(layout, (char *)tensor.data + offset_bytes, &map);
        report("map " + std::to_string(limit), Words(words + 2, words + (is_valid ? MAP_WORDS : 2)));
    }
}

// %0 is the second block's box, %1 the tensor, %2 and %3 the first block's box and mbarrier, %4 the second's mbarrier.
#define TO_GLOBAL(name) "cp.reduce.async.bulk.global.shared::cta.bulk_group." name " [%1], [%0], 1040;"
#define TO_PEER(name) \
    "cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes." name " [%2], [%0], 528, [%3];"
#define BY_THREAD(name, value) \
    "red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes." name " [%2], " value ", [%3];"
#define BULK_FORMS(FORM)                                                                                               \
    FORM(INTEGERS, "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], " \
                   "272, [%4], 3;")                                                                                    \
    FORM(INTEGERS, "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], " \
                   "48, [%4], 1;")                                                                                     \
    FORM(INTEGERS, TO_GLOBAL("add.u32"))       \
    FORM(INTEGERS, TO_GLOBAL("add.u64"))       \
    FORM(INTEGERS, TO_GLOBAL("min.s32"))       \
    FORM(INTEGERS, TO_GLOBAL("max.u32"))       \
    FORM(INTEGERS, TO_GLOBAL("max.s64"))       \
    FORM(INTEGERS, TO_GLOBAL("min.u64"))       \
    FORM(INTEGERS, TO_GLOBAL("inc.u32"))       \
    FORM(INTEGERS, TO_GLOBAL("dec.u32"))       \
    FORM(INTEGERS, TO_GLOBAL("and.b32"))       \
    FORM(INTEGERS, TO_GLOBAL("or.b64"))        \
    FORM(INTEGERS, TO_GLOBAL("xor.b32"))       \
    FORM(F32, TO_GLOBAL("add.f32"))            \
    FORM(F32, TO_GLOBAL("add.f64"))            \
    FORM(F16, TO_GLOBAL("add.noftz.f16"))      \
    FORM(BF16, TO_GLOBAL("add.noftz.bf16"))    \
    FORM(F16, TO_GLOBAL("min.f16"))            \
    FORM(BF16, TO_GLOBAL("max.bf16"))          \
    FORM(INTEGERS, TO_PEER("add.u64"))         \
    FORM(INTEGERS, TO_PEER("min.s32"))         \
    FORM(INTEGERS, TO_PEER("xor.b32"))         \
    FORM(INTEGERS, BY_THREAD("add.u32", "%5")) \
    FORM(INTEGERS, BY_THREAD("add.u64", "%6")) \
    FORM(INTEGERS, BY_THREAD("max.s32", "%5")) \
    FORM(INTEGERS, BY_THREAD("inc.u32", "%5")) \
    FORM(INTEGERS, BY_THREAD("and.b32", "%5"))

__global__ void __cluster_dims__(2) copy_bytes(unsigned form, uint32_t *tensor, uint32_t *boxes)
{
    in_both_blocks(boxes, [&](uint32_t box, uint32_t barrier) {
        uint32_t peer_box, peer_barrier, number = 0;
        asm("mapa.shared::cluster.u32 %0, %2, 0; mapa.shared::cluster.u32 %1, %3, 0;"
            : "=r"(peer_box), "=r"(peer_barrier)
            : "r"(box), "r"(barrier));
#define ISSUE_IF_CHOSEN(format, text)                                                                              \
    if (form == number++ && threadIdx.x == 0)                                                                      \
        asm volatile(text ::"r"(box), "l"(tensor), "r"(peer_box), "r"(peer_barrier), "r"(barrier), "r"(tensor[1]), \
                     "l"(*(uint64_t *)tensor)                                                                      \
                     : "memory");
        BULK_FORMS(ISSUE_IF_CHOSEN)
    });
}

inline void bulk_family()
{
#define LISTED(format, text) {format, text},
    const std::pair<Format, std::string> forms[] = {BULK_FORMS(LISTED)};
    for (unsigned form = 0; form < std::size(forms); form++) {
        auto [format, text] = forms[form];
        for (unsigned i = 0; i < (format.exponent_bits ? 8 : 1); i++) {
            Draws draws(40000 + 10 * form + i);
            report(text.substr(0, text.find(' ')), changes_of(draws, format, [&](uint32_t *tensor, uint32_t *boxes) {
                       copy_bytes<<<2, COPY_THREADS>>>(form, tensor, boxes);
                   }));
        }
    }
}

// An element of dimension 0 is a group of channels, of 16 or 32 bytes.
inline void interleaved_family()
{
    for (unsigned i = 0; i < 36; i++) {
        Draws draws(50000 + i);
        unsigned interleave = 1 + i % 2, stride_bytes = 16 * interleave;
        Copy copy = {i % 12 < 8 ? LOAD : STORE, {2, 3 + i / 12, interleave, interleave == 2 ? 1 : i / 2 % 4}};
        Layout &layout = copy.layout;
        for (unsigned j = 0; j < layout.rank; j++) {
            layout.sizes[j] = draws.between(2, 4);
            layout.box[j] = j ? draws.between(1, 3) : 4;
            layout.steps[j] = draws.one_in(4) ? 2 : 1;
            layout.strides[j] = stride_bytes *= 4;
            copy.at[j] = draws.between(copy.kind == LOAD ? -1 : 0, 1);
        }
        report_copy("interleaved " + std::to_string(layout.rank) + "d", draws, copy);
    }
}
