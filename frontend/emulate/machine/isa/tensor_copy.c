/* The copy engine (TMA): copies of a box between shared memory and a tensor that a tensor map describes. They land at
 * once. A map is read at each use, so a kernel may build or change one. */
#include "frontend/emulate/machine/isa/bulk.h"
#include "frontend/emulate/machine/isa/forms.h"
#include "frontend/emulate/machine/isa/mbarrier.h"
#include "frontend/emulate/machine/isa/reals.h"
#include "frontend/emulate/machine/isa/swizzle.h"
#include "frontend/emulate/machine/recording.h"
#include "traces/tensor_map.h"

enum { MAP_ALIGNMENT_BYTES = 64, BOX_ALIGNMENT_BYTES = 128, MAX_ROW_BYTES = 256 * sizeof(double) };

/* What fills a box with NaNs, whatever its type: every two bytes are these. */
enum { NAN_FILL = 0x7ff7 };

struct tensor_copy {
    struct machine_warp *warp;
    unsigned lane;
    struct tensor_layout layout;
    struct tensor_walk walk;
    uint32_t shared_address;
    uint32_t row_bytes, pitch_bytes; /* a swizzle's width is also the distance between rows */
    uint32_t swizzle_bytes;
};

/* The mnemonic names it, as in .2D. */
static unsigned rank_of(const struct machine_op *op)
{
    const char *dot = strchr(op->sass->mnemonic, '.');
    while (dot[2] != 'D')
        dot = strchr(dot + 1, '.');
    return (unsigned)(dot[1] - '0');
}

/* The first address is a row of registers: the shared address and the mbarrier, if the copy has them, and then the
 * coordinates. A register that may follow the map has the ranks of a multicast in its upper half, and im2col's offsets
 * in its lower one. */
static void read_values(const struct machine_warp *warp, const struct machine_op *op, uint32_t *values)
{
    enum opcode_class class = op->sass->info->class;
    unsigned leading = class == CLASS_BULK_LOAD ? 2 : class != CLASS_BULK_PREFETCH, rank = rank_of(op);
    bool has_extra = op->sass->operand_count > 2 && op->sass->operands[2].kind == SASS_UNIFORM;
    uint32_t extra = has_extra ? read_bits(warp, op, 0).u[0] : 0;
    memset(values, 0, BULK_TENSOR_VALUE_COUNT * sizeof *values);
    for (unsigned i = 0; i < leading; i++)
        values[BULK_SHARED_ADDRESS + i] = uniform_word(warp, &op->addresses[0], i);
    for (unsigned i = 0; i < rank; i++)
        values[BULK_COORDINATES + i] = uniform_word(warp, &op->addresses[0], leading + i);
    values[BULK_MULTICAST] = extra >> 16;
    for (unsigned i = 0; i + 2 < rank; i++)
        values[BULK_IM2COL_OFFSETS + i] = extra >> i * (16 / (rank - 2)) & low_bits(16 / (rank - 2));
}

static bool can_reduce(enum update update, enum tensor_element element)
{
    if (element == ELEMENT_U8 || element == ELEMENT_U16)
        return false;
    if (update == UPDATE_ADD)
        return element != ELEMENT_S64;
    if (update == UPDATE_MIN || update == UPDATE_MAX)
        return element <= ELEMENT_F16 || element == ELEMENT_BF16;
    return update == UPDATE_INCREMENT || update == UPDATE_DECREMENT ? element == ELEMENT_U32 : element < ELEMENT_F16;
}

/* Why a GPU would stop at this copy, or NULL. */
static const char *mistake_in(const struct tensor_copy *copy, const struct machine_op *op)
{
    const struct tensor_layout *layout = &copy->layout;
    if (layout->rank != rank_of(op))
        return "has another number of dimensions than its tensor map";
    if (layout->is_im2col != sass_has_modifier(op->sass, "IM2COL"))
        return "and its tensor map differ in their mode, tiled or im2col";
    if (copy->row_bytes % BULK_UNIT_BYTES || copy->row_bytes > copy->pitch_bytes || layout->base % BULK_UNIT_BYTES)
        return "has an invalid tensor map";
    if ((uint64_t)copy->walk.origin[0] * layout->strides_bytes[0] % BULK_UNIT_BYTES)
        return "starts at an innermost coordinate that is no multiple of 16 bytes";
    enum opcode_class class = op->sass->info->class;
    for (unsigned i = 0; i < layout->rank && (class == CLASS_BULK_STORE || class == CLASS_BULK_REDUCTION); i++)
        if (copy->walk.origin[i] < 0)
            return "writes to a negative coordinate";
    if (class == CLASS_BULK_REDUCTION && !can_reduce(op->variant, layout->element))
        return "asks for a reduction that its tensor's type does not have";
    return NULL;
}

/* Reads the operands and the map, and records them. False after a fault. */
static bool begin_copy(struct machine_warp *warp, const struct machine_op *op, uint32_t mask, struct tensor_copy *copy)
{
    uint32_t *values = warp->grid->operands.values;
    struct access read = {"read", SPACE_GLOBAL, TENSOR_MAP_BYTES, MAP_ALIGNMENT_BYTES};
    const uint8_t *place = access_locate_one(warp, lowest_bit(mask), &read, uniform_pair(warp, &op->addresses[1]));
    if (!place)
        return false;
    struct tensor_map map;
    memcpy(&map, place, sizeof map);
    read_values(warp, op, values);
    values[BULK_TENSOR_MAP] = warp_tensor_map_index(warp, &map);
    *copy = (struct tensor_copy){warp, lowest_bit(mask), .shared_address = values[BULK_SHARED_ADDRESS]};
    tensor_map_decode(&map, &copy->layout);
    tensor_walk_begin(&copy->walk, &copy->layout, values);
    copy->row_bytes = tensor_row_bytes(&copy->layout);
    bool pads_rows = copy->layout.swizzle_bytes && !copy->layout.interleave_bytes;
    copy->pitch_bytes = pads_rows ? copy->layout.swizzle_bytes : copy->row_bytes;
    copy->swizzle_bytes = copy->layout.swizzle_bytes ? copy->layout.swizzle_bytes : SWIZZLE_CHUNK_BYTES;
    const char *mistake = mistake_in(copy, op);
    if (copy->layout.interleave_bytes && copy->layout.is_im2col)
        warp_fault(warp, FAULT_UNSUPPORTED, copy->lane,
                   "the emulator does not support im2col on interleaved tensors; trace this program on a GPU with "
                   "`warpclock capture`");
    else if (mistake)
        warp_fault(warp, FAULT_TRAP, copy->lane, "this tensor copy %s", mistake);
    return !warp->grid->fault;
}

static struct access box_access(const struct tensor_copy *copy, const char *verb)
{
    uint32_t bytes = (uint32_t)round_up(copy->walk.row_count * copy->pitch_bytes, copy->swizzle_bytes);
    return (struct access){verb, SPACE_SHARED, bytes, BOX_ALIGNMENT_BYTES};
}

/* How far from the box's start a chunk of a row lies. */
static uint32_t chunk_offset(const struct tensor_copy *copy, uint32_t row, uint32_t byte)
{
    return swizzle(copy->shared_address + row * copy->pitch_bytes + byte, copy->swizzle_bytes) - copy->shared_address;
}

static uint8_t *find_range(const struct tensor_copy *copy, const char *verb, struct tensor_range range)
{
    struct access access = {verb, SPACE_GLOBAL, range.bytes, 1};
    return access_locate_one(copy->warp, copy->lane, &access, range.address);
}

static void put_row(const struct tensor_copy *copy, const struct bulk_receivers *receivers, uint32_t row,
                    const uint8_t *values)
{
    for (unsigned i = 0; i < receivers->count; i++)
        for (uint32_t byte = 0; byte < copy->row_bytes; byte += SWIZZLE_CHUNK_BYTES)
            memcpy(receivers->places[i] + chunk_offset(copy, row, byte), values + byte, SWIZZLE_CHUNK_BYTES);
}

static void round_to_tf32(uint8_t *values, uint32_t bytes)
{
    for (uint8_t *at = values; at < values + bytes; at += sizeof(float)) {
        union float_bits value;
        memcpy(&value, at, sizeof value);
        value.u = (uint32_t)narrow(value.f, format_of(TYPE_TF32)) << 13;
        memcpy(at, &value, sizeof value);
    }
}

static void load_box(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    struct tensor_copy copy;
    if (!begin_copy(warp, op, mask, &copy))
        return;
    struct access write = box_access(&copy, "write");
    struct bulk_receivers receivers;
    if (!bulk_find_receivers(warp, copy.lane, &write, copy.shared_address, &receivers))
        return;
    uint8_t fill[MAX_ROW_BYTES], values[MAX_ROW_BYTES];
    for (uint32_t i = 0; i < copy.row_bytes; i++)
        fill[i] = values[i] = copy.layout.fills_with_nan ? (uint8_t)(NAN_FILL >> i % 2 * 8) : 0;
    uint32_t row = 0;
    for (struct tensor_range range; tensor_walk_next(&copy.walk, &range);) {
        const uint8_t *from = find_range(&copy, "read", range);
        if (!from)
            return;
        memcpy(values + copy.walk.skipped_bytes, from, range.bytes);
        if (copy.layout.element >= ELEMENT_TF32)
            round_to_tf32(values + copy.walk.skipped_bytes, range.bytes);
        for (; row < copy.walk.walked_rows; row++)
            put_row(&copy, &receivers, row, row + 1 == copy.walk.walked_rows ? values : fill);
    }
    for (; row < copy.walk.row_count; row++)
        put_row(&copy, &receivers, row, fill);
    for (unsigned i = 0; i < receivers.count; i++)
        mbarrier_update(receivers.mbarriers[i], 0, -(int32_t)tensor_box_bytes(&copy.layout), 0);
}

static struct reduction reduction_of(const struct machine_op *op, enum tensor_element element)
{
    static const enum type types[ELEMENT_COUNT] = {
        [ELEMENT_U8] = TYPE_U8,       [ELEMENT_U16] = TYPE_U16,     [ELEMENT_U32] = TYPE_U32,
        [ELEMENT_S32] = TYPE_S32,     [ELEMENT_U64] = TYPE_U64,     [ELEMENT_S64] = TYPE_S64,
        [ELEMENT_F16] = TYPE_F16,     [ELEMENT_F32] = TYPE_F32,     [ELEMENT_F64] = TYPE_F64,
        [ELEMENT_BF16] = TYPE_BF16,   [ELEMENT_F32_FTZ] = TYPE_F32, [ELEMENT_TF32] = TYPE_F32,
        [ELEMENT_TF32_FTZ] = TYPE_F32};
    return (struct reduction){op->variant, types[element], element == ELEMENT_F32_FTZ || element == ELEMENT_TF32_FTZ};
}

/* The engine writes whole chunks, also where a row of the tensor ends within one. That is no fault at an allocation's
 * end, since a GPU's allocations are whole chunks. */
static uint32_t written_bytes(const struct tensor_copy *copy, struct tensor_range range)
{
    uint32_t whole = (uint32_t)round_up(range.bytes, BULK_UNIT_BYTES);
    const struct machine_region *region =
        whole == range.bytes ? NULL : machine_find_region(copy->warp->grid->machine, range.address);
    uint64_t room = region ? region->address + region->bytes - range.address : 0;
    return (uint32_t)max_u64(range.bytes, min_u64(whole, room));
}

/* Stores and reductions leave out what lies outside the tensor. */
static void store_box(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    struct tensor_copy copy;
    if (!begin_copy(warp, op, mask, &copy))
        return;
    struct access read = box_access(&copy, "read");
    const uint8_t *box = access_locate_one(warp, copy.lane, &read, copy.shared_address);
    for (struct tensor_range range; box && tensor_walk_next(&copy.walk, &range);) {
        range.bytes = written_bytes(&copy, range);
        uint8_t values[MAX_ROW_BYTES], *to = find_range(&copy, bulk_write_verb(op), range);
        if (!to)
            return;
        for (uint32_t byte = 0; byte < copy.row_bytes; byte += SWIZZLE_CHUNK_BYTES)
            memcpy(values + byte, box + chunk_offset(&copy, copy.walk.walked_rows - 1, byte), SWIZZLE_CHUNK_BYTES);
        bulk_write(reduction_of(op, copy.layout.element), to, values, range.bytes);
    }
}

static void prefetch_box(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    struct tensor_copy copy;
    begin_copy(warp, op, mask, &copy);
}

#define RANKS "1D 2D 3D 4D 5D"

const struct form TENSOR_COPY_FORMS[] = {
    {"UTMALDG", RANKS, load_box, "IM2COL MULTICAST"},
    {"UTMASTG", RANKS, store_box, "IM2COL", .prepare = bulk_read_update},
    {"UTMAREDG", RANKS, store_box, "IM2COL " BULK_UPDATES, .prepare = bulk_read_update},
    {"UTMAPF", RANKS, prefetch_box, "IM2COL L2"},
    {"UTMACCTL", NULL, only_take_time, "PF IV IVALL"},
    {0},
};
