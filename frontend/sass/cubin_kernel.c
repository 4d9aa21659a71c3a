/* Gathers what a cubin's attributes say about one kernel. */
#include "frontend/sass/cubin.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PARAMETER_BYTES = 32768, PARAMETER_SIZE_SHIFT = 18, MOST_BARRIERS = 16 };
/* Older cubins keep these counts in the header of the code's section, and not in attributes. */
enum { OLD_REGISTER_COUNT_SHIFT = 24, OLD_BARRIER_COUNT_SHIFT = 20, OLD_BARRIER_COUNT_MASK = 0x7f };

static void read_module_attributes(const struct cubin *cubin, struct cubin_kernel *kernel)
{
    const struct cubin_section *section = cubin_find_section(cubin, ".nv.info", "");
    struct cubin_attribute attribute;
    for (size_t position = 0; cubin_next_attribute(section, &position, &attribute);) {
        if (cubin_attribute_word(&attribute, 0) != kernel->symbol)
            continue;
        uint32_t value = cubin_attribute_word(&attribute, 1);
        if (attribute.id == CUBIN_REGISTER_COUNT)
            kernel->registers = value;
        else if (attribute.id == CUBIN_MIN_STACK_SIZE && value != UINT32_MAX)
            kernel->stack_bytes = value;
    }
}

static bool is_parameter(const struct cubin_attribute *attribute)
{
    return attribute->id == CUBIN_PARAMETER || attribute->id == CUBIN_LARGE_PARAMETER;
}

static void read_kernel_attributes(struct cubin_kernel *kernel)
{
    struct cubin_attribute attribute;
    for (size_t position = 0; cubin_next_attribute(kernel->attributes, &position, &attribute);) {
        uint32_t words[3];
        for (size_t i = 0; i < 3; i++)
            words[i] = cubin_attribute_word(&attribute, i);
        kernel->parameter_count += is_parameter(&attribute);
        if (attribute.id == CUBIN_PARAMETER_BANK) {
            kernel->parameter_base = words[1] & 0xffff;
            kernel->parameter_bytes = words[1] >> 16;
        } else if (attribute.id == CUBIN_MAX_THREADS || attribute.id == CUBIN_REQUIRED_THREADS) {
            kernel->max_threads = words[0] * words[1] * words[2];
        } else if (attribute.id == CUBIN_BARRIER_COUNT) {
            kernel->barrier_count = attribute.value;
        } else if (attribute.id == CUBIN_CLUSTER_SHAPE) {
            for (size_t i = 0; i < 3; i++)
                kernel->cluster[i] = words[i];
        }
    }
}

static bool read_parameters(struct cubin_kernel *kernel, struct error *error)
{
    kernel->parameters = calloc((size_t)kernel->parameter_count + 1, sizeof *kernel->parameters);
    if (!kernel->parameters)
        return fail_out_of_memory(error);
    struct cubin_attribute attribute;
    for (size_t position = 0; cubin_next_attribute(kernel->attributes, &position, &attribute);) {
        if (!is_parameter(&attribute))
            continue;
        uint32_t place = cubin_attribute_word(&attribute, 1);
        uint32_t size = cubin_attribute_word(&attribute, 2);
        uint32_t ordinal = place & 0xffff;
        struct cubin_parameter parameter = {place >> 16, attribute.id == CUBIN_PARAMETER ? size >> PARAMETER_SIZE_SHIFT
                                                                                         : size & 0xffff};
        if (ordinal >= kernel->parameter_count || parameter.offset_bytes + parameter.bytes > MAX_PARAMETER_BYTES)
            return fail(error, "a cubin is damaged: a parameter of %s is out of range; rebuild the program",
                        kernel->name);
        kernel->parameters[ordinal] = parameter;
    }
    return true;
}

bool cubin_kernel_open(const struct cubin *cubin, const char *name, struct cubin_kernel *kernel, struct error *error)
{
    *kernel = (struct cubin_kernel){0};
    const struct cubin_symbol *symbol = cubin_find_symbol(cubin, name);
    if (!symbol || !symbol->section || !cubin->sections[symbol->section].data)
        return fail(error, "the cubin has no code for %s; build the program for this GPU", name);
    const struct cubin_section *shared = cubin_find_section(cubin, ".nv.shared.", name);
    const struct cubin_section *bank = cubin_find_section(cubin, ".nv.constant0.", name);
    *kernel = (struct cubin_kernel){
        .name = symbol->name,
        .symbol = (uint32_t)(symbol - cubin->symbols),
        .section = symbol->section,
        .attributes = cubin_find_section(cubin, ".nv.info.", name),
        .registers = cubin->sections[symbol->section].info >> OLD_REGISTER_COUNT_SHIFT,
        .barrier_count = cubin->sections[symbol->section].flags >> OLD_BARRIER_COUNT_SHIFT & OLD_BARRIER_COUNT_MASK,
        .shared_section_bytes = shared ? (uint32_t)shared->bytes : 0,
        .parameter_base = bank ? (uint32_t)bank->bytes : 0, /* holds for a kernel with no parameters */
    };
    read_module_attributes(cubin, kernel);
    read_kernel_attributes(kernel);
    kernel->barrier_count = kernel->barrier_count < MOST_BARRIERS ? kernel->barrier_count : MOST_BARRIERS;
    if (read_parameters(kernel, error))
        return true;
    cubin_kernel_close(kernel);
    return false;
}

void cubin_kernel_close(struct cubin_kernel *kernel)
{
    free(kernel->parameters);
    *kernel = (struct cubin_kernel){0};
}

bool cubin_kernel_calls(const struct cubin *cubin, const struct cubin_kernel *kernel, const char *function)
{
    struct cubin_attribute attribute;
    for (size_t position = 0; cubin_next_attribute(kernel->attributes, &position, &attribute);) {
        for (size_t i = 0; attribute.id == CUBIN_EXTERNAL_SYMBOLS && i < attribute.value / sizeof(uint32_t); i++) {
            uint32_t symbol = cubin_attribute_word(&attribute, i);
            if (symbol < cubin->symbol_count && strcmp(cubin->symbols[symbol].name, function) == 0)
                return true;
        }
    }
    return false;
}
