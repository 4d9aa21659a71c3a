#include "frontend/emulate/machine/module.h"

#include "common/target.h"
#include "common/text.h"
#include "frontend/emulate/machine/program.h"

#include <elf.h>
#include <string.h>

/* Each module has 4 GiB of code addresses. Its undefined functions lie in the upper half. */
#define CODE_BASE UINT64_C(0x180000000000)
#define SYSTEM_OFFSET UINT64_C(0x80000000)
enum { MODULE_SHIFT = 32 };

/* `bit_count` bits of the value, from `value_bit` on, go to `place_bit`. A type may have several fields. */
static const struct field {
    uint8_t type, value_bit, bit_count, place_bit;
} FIELDS[] = {
    {0x01, 0, 32, 0},   /* R_CUDA_32 */
    {0x02, 0, 64, 0},   /* R_CUDA_64 */
    {0x03, 0, 32, 0},   /* R_CUDA_G32 */
    {0x04, 0, 64, 0},   /* R_CUDA_G64 */
    {0x23, 0, 64, 0},   /* R_CUDA_FUNC_DESC_64 */
    {0x37, 0, 32, 32},  /* R_CUDA_ABS32_32 */
    {0x38, 0, 32, 32},  /* R_CUDA_ABS32_LO_32 */
    {0x39, 32, 32, 32}, /* R_CUDA_ABS32_HI_32 */
    {0x3a, 2, 47, 34},  /* R_CUDA_ABS47_34 */
    {0x3e, 0, 32, 32},  /* R_CUDA_FUNC_DESC32_LO_32 */
    {0x3f, 32, 32, 32}, /* R_CUDA_FUNC_DESC32_HI_32 */
    {0x44, 0, 0, 0},    /* R_CUDA_YIELD_OPCODE9_0: the driver may turn a YIELD off */
    {0x45, 0, 0, 0},    /* R_CUDA_YIELD_CLEAR_PRED4_87 */
    {0x4b, 2, 8, 16},   /* R_CUDA_ABS55_16_34 */
    {0x4b, 10, 47, 34}, /* its upper bits */
    {0x66, 0, 64, 0},   /* R_CUDA_UNIFIED */
    {0x70, 0, 32, 32},  /* R_CUDA_UNIFIED32_LO_32 */
    {0x71, 32, 32, 32}, /* R_CUDA_UNIFIED32_HI_32 */
};

bool module_section_is_code(const struct cubin_section *section)
{
    return (section->flags & SHF_EXECINSTR) && section->data;
}

/* Bank 0 is filled at each launch. */
static bool is_data(const struct cubin_section *section)
{
    return text_starts_with(section->name, ".nv.global") ||
           (text_starts_with(section->name, ".nv.constant") && !text_starts_with(section->name, ".nv.constant0"));
}

static uint64_t symbol_address(const struct machine_module *module, uint32_t index)
{
    const struct cubin_symbol *symbol = &module->cubin.symbols[index];
    if (!symbol->section && symbol->type == STT_FUNC)
        return module->code_base + SYSTEM_OFFSET + (uint64_t)index * SASS_INSTRUCTION_BYTES;
    return module->addresses[symbol->section] + symbol->value;
}

const char *module_system_function(const struct machine_module *module, uint64_t address)
{
    uint64_t index = (address - module->code_base - SYSTEM_OFFSET) / SASS_INSTRUCTION_BYTES;
    return index < module->cubin.symbol_count ? module->cubin.symbols[index].name : NULL;
}

static bool apply(const struct field *field, uint64_t address, const struct cubin_relocation *relocation, uint8_t *data,
                  uint64_t bytes)
{
    size_t width_bytes = divide_up(field->place_bit + field->bit_count, 8);
    if (relocation->offset > bytes || width_bytes > bytes - relocation->offset)
        return false;
    unsigned __int128 place = 0;
    memcpy(&place, data + relocation->offset, width_bytes);
    unsigned __int128 mask = (((unsigned __int128)1 << field->bit_count) - 1) << field->place_bit;
    uint64_t held = (uint64_t)((place & mask) >> field->place_bit) << field->value_bit;
    uint64_t value = address + (relocation->has_addend ? (uint64_t)relocation->addend : held);
    place = (place & ~mask) | ((unsigned __int128)(value >> field->value_bit) << field->place_bit & mask);
    memcpy(data + relocation->offset, &place, width_bytes);
    return true;
}

static bool relocate_one(const struct machine_module *module, const struct cubin_section *section,
                         const struct cubin_relocation *relocation, uint8_t *data, struct error *error)
{
    bool is_applied = false;
    for (size_t i = 0; i < COUNT_OF(FIELDS) && relocation->symbol < module->cubin.symbol_count; i++)
        if (FIELDS[i].type == relocation->type)
            is_applied =
                apply(&FIELDS[i], symbol_address(module, relocation->symbol), relocation, data, section->bytes);
    return is_applied || fail(error,
                              "%s has a relocation of type %u that the emulator cannot apply; use "
                              "`warpclock capture` on a GPU",
                              section->name, relocation->type);
}

bool module_relocate(const struct machine_module *module, uint32_t index, uint8_t *data, struct error *error)
{
    for (uint32_t i = 0; i < module->cubin.section_count; i++) {
        const struct cubin_section *table = &module->cubin.sections[i];
        for (size_t n = 0; table->info == index && n < cubin_relocation_count(table); n++) {
            struct cubin_relocation relocation = cubin_relocation(table, n);
            if (!relocate_one(module, &module->cubin.sections[index], &relocation, data, error))
                return false;
        }
    }
    return true;
}

static bool place_sections(struct machine_module *module, struct error *error)
{
    const struct cubin *cubin = &module->cubin;
    module->addresses = calloc(cubin->section_count + 1, sizeof *module->addresses);
    module->listings = calloc(cubin->section_count + 1, sizeof *module->listings);
    if (!module->addresses || !module->listings)
        return fail_out_of_memory(error);
    for (uint32_t i = 0; i < cubin->section_count; i++) {
        const struct cubin_section *section = &cubin->sections[i];
        if (module_section_is_code(section))
            module->addresses[i] = module->code_base + section->file_offset;
        else if (is_data(section) && !(module->addresses[i] = machine_allocate(module->machine, section->bytes)))
            return fail_out_of_memory(error);
    }
    return true;
}

static bool fill_sections(struct machine_module *module, struct error *error)
{
    for (uint32_t i = 0; i < module->cubin.section_count; i++) {
        const struct cubin_section *section = &module->cubin.sections[i];
        if (!is_data(section) || !section->data || !section->bytes)
            continue;
        uint8_t *data = machine_find_region(module->machine, module->addresses[i])->data;
        memcpy(data, section->data, section->bytes);
        if (!module_relocate(module, i, data, error))
            return false;
    }
    return true;
}

void module_free(struct machine_module *module)
{
    for (size_t i = 0; i < module->kernels.count; i++) {
        program_release(module->kernels.items[i]->program);
        cubin_kernel_close(&module->kernels.items[i]->info);
        free(module->kernels.items[i]);
    }
    array_free(&module->kernels);
    for (uint32_t i = 0; module->listings && i < module->cubin.section_count; i++)
        free(module->listings[i]);
    free(module->listings);
    free(module->addresses);
    cubin_close(&module->cubin);
    free(module);
}

struct machine_module *machine_load(struct machine *machine, const void *image, size_t bytes, struct error *error)
{
    struct machine_module *module = calloc(1, sizeof *module);
    if (!module || !array_reserve(&machine->modules, machine->modules.count + 1)) {
        free(module);
        return (void)fail_out_of_memory(error), NULL;
    }
    module->machine = machine;
    module->code_base = CODE_BASE + ((uint64_t)machine->modules.count << MODULE_SHIFT);
    if (!cubin_open(&module->cubin, image, bytes, error) || !place_sections(module, error) ||
        !fill_sections(module, error)) {
        module_free(module);
        return NULL;
    }
    machine->modules.items[machine->modules.count++] = module;
    return module;
}

const struct cubin *machine_module_cubin(const struct machine_module *module)
{
    return &module->cubin;
}

bool machine_find_variable(const struct machine_module *module, const char *name, uint64_t *address, uint64_t *bytes)
{
    const struct cubin_symbol *symbol = cubin_find_symbol(&module->cubin, name);
    if (!symbol || !is_data(&module->cubin.sections[symbol->section]))
        return false;
    *address = module->addresses[symbol->section] + symbol->value;
    *bytes = symbol->bytes;
    return true;
}

struct machine_kernel *machine_find_kernel(struct machine_module *module, const char *name, struct error *error)
{
    for (size_t i = 0; i < module->kernels.count; i++)
        if (strcmp(module->kernels.items[i]->info.name, name) == 0)
            return module->kernels.items[i];
    struct machine_kernel *kernel = calloc(1, sizeof *kernel);
    bool has_room = kernel && array_reserve(&module->kernels, module->kernels.count + 1);
    if (!(has_room ? cubin_kernel_open(&module->cubin, name, &kernel->info, error) : fail_out_of_memory(error))) {
        free(kernel);
        return NULL;
    }
    kernel->module = module;
    module->kernels.items[module->kernels.count++] = kernel;
    return kernel;
}

struct machine_kernel *machine_kernel_at(struct machine *machine, uint64_t descriptor)
{
    uint64_t index = (descriptor - CODE_BASE) >> MODULE_SHIFT;
    struct machine_module *module = index < machine->modules.count ? machine->modules.items[index] : NULL;
    struct error ignored;
    for (uint32_t i = 0; module && i < module->cubin.symbol_count; i++)
        if (cubin_is_kernel(&module->cubin.symbols[i]) && symbol_address(module, i) == descriptor)
            return machine_find_kernel(module, module->cubin.symbols[i].name, &ignored);
    return NULL;
}

const struct cubin_kernel *machine_kernel_info(const struct machine_kernel *kernel)
{
    return &kernel->info;
}

uint32_t machine_kernel_static_shared_bytes(const struct machine_kernel *kernel)
{
    uint32_t bytes = kernel->info.shared_section_bytes;
    bool counts_reserved = target_has(kernel->module->cubin.target_sm, TARGET_RESERVE_COMES_FIRST);
    return counts_reserved && bytes >= RESERVED_SHARED_BYTES ? bytes - RESERVED_SHARED_BYTES : bytes;
}
