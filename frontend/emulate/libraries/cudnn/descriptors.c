#include "frontend/emulate/libraries/cudnn/descriptors.h"

#include <string.h>

static size_t value_bytes(int type)
{
    switch (type) {
    case HOLDS_BOOLEANS:
    case HOLDS_CHARACTERS:
        return 1;
    case HOLDS_HANDLES:
    case HOLDS_INT64S:
    case HOLDS_DOUBLES:
    case HOLDS_POINTERS:
    case HOLDS_DESCRIPTORS:
        return sizeof(int64_t);
    case HOLDS_FRACTIONS:
        return 2 * sizeof(int64_t);
    default:
        return sizeof(int32_t);
    }
}

struct descriptor *descriptor_create(enum descriptor_kind kind)
{
    struct descriptor *descriptor;
    dnn_create(&descriptor, sizeof *descriptor);
    descriptor->kind = kind;
    descriptor->references = 1;
    return descriptor;
}

static void forget(struct attribute attribute)
{
    for (int64_t i = 0; attribute.type == HOLDS_DESCRIPTORS && i < attribute.count; i++)
        descriptor_release(((struct descriptor **)attribute.values)[i]);
    free(attribute.values);
}

void descriptor_release(struct descriptor *descriptor)
{
    if (!descriptor || --descriptor->references)
        return;
    for (size_t i = 0; i < descriptor->attributes.count; i++)
        forget(descriptor->attributes.items[i]);
    array_free(&descriptor->attributes);
    free(descriptor);
}

static struct attribute *find(const struct descriptor *descriptor, int name)
{
    for (size_t i = 0; descriptor && i < descriptor->attributes.count; i++)
        if (descriptor->attributes.items[i].name == name)
            return &descriptor->attributes.items[i];
    return NULL;
}

void descriptor_set(struct descriptor *descriptor, struct attribute attribute)
{
    size_t bytes = (size_t)attribute.count * value_bytes(attribute.type);
    attribute.values = bytes ? memcpy(must_have(malloc(bytes)), attribute.values, bytes) : NULL;
    struct descriptor **children = attribute.type == HOLDS_DESCRIPTORS ? attribute.values : NULL;
    for (int64_t i = 0; children && i < attribute.count; i++)
        if (children[i])
            children[i]->references++;
    struct attribute *old = find(descriptor, attribute.name);
    if (!old) {
        must_push(&descriptor->attributes, attribute);
        return;
    }
    forget(*old);
    *old = attribute;
}

void attribute_tell(struct attribute attribute, int64_t room, int64_t *count, void *values)
{
    int64_t told = !values ? 0 : room < attribute.count ? room : attribute.count;
    if (count)
        *count = told > 0 ? told : attribute.count;
    if (told > 0 && attribute.type != HOLDS_DESCRIPTORS)
        memcpy(values, attribute.values, (size_t)told * value_bytes(attribute.type));
    for (int64_t i = 0; attribute.type == HOLDS_DESCRIPTORS && i < told; i++) {
        const struct descriptor *from = ((struct descriptor **)attribute.values)[i];
        struct descriptor *to = ((struct descriptor **)values)[i];
        for (size_t j = 0; from && to && j < from->attributes.count; j++)
            descriptor_set(to, from->attributes.items[j]);
    }
}

struct attribute attribute_of(const struct descriptor *descriptor, int name)
{
    const struct attribute *found = find(descriptor, name);
    return found ? *found : (struct attribute){0};
}

struct descriptor *child_at(const struct descriptor *descriptor, int name, int64_t index)
{
    struct attribute attribute = attribute_of(descriptor, name);
    bool exists = attribute.type == HOLDS_DESCRIPTORS && index < attribute.count;
    return exists ? ((struct descriptor **)attribute.values)[index] : NULL;
}

int64_t integer_at(const struct descriptor *descriptor, int name, int64_t index)
{
    struct attribute attribute = attribute_of(descriptor, name);
    if (!attribute.values || index >= attribute.count)
        return 0;
    size_t bytes = value_bytes(attribute.type);
    return bytes == 1                 ? ((const int8_t *)attribute.values)[index]
           : bytes == sizeof(int32_t) ? ((const int32_t *)attribute.values)[index]
                                      : ((const int64_t *)attribute.values)[index];
}

double real_of(const struct descriptor *descriptor, int name, double otherwise)
{
    struct attribute attribute = attribute_of(descriptor, name);
    if (!attribute.count)
        return otherwise;
    return attribute.type == HOLDS_FLOATS ? *(const float *)attribute.values : *(const double *)attribute.values;
}
