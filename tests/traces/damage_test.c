/* A damaged file gives an error or the same content, never other content. */
#include "tests/support/scratch.h"
#include "tests/support/test.h"
#include "tests/support/trace_builder.h"
#include "tests/traces/file_bytes.h"
#include "tests/traces/sample_trace.h"
#include "traces/records.h"
#include "traces/survey.h"

#include <stddef.h>
#include <unistd.h>
#include <zlib.h>

static const char fixture[] = "tests/traces/version-1.wct";
static const struct random_kernel small = {7, {2, 2, 1}, 64, .instruction_count = 10, .runs = 5, .disorder_percent = 5};

static struct sink small_file(void)
{
    struct error error;
    struct trace_writer *writer = build_begin();
    CU_ASSERT(random_kernel_write(&small, writer, &error));
    trace_close(build_end(writer));
    return load_bytes(built_path());
}

static bool is_refused_as(const char *path, const char *cause)
{
    struct error error = {""};
    struct trace *trace = trace_open(path, &error);
    bool is_refused = !trace || !trace_verify(trace, &error);
    trace_close(trace);
    return is_refused && strstr(error.message, cause) && !strchr(error.message, '\n');
}

TEST(the_version_1_fixture_opens_whole)
{
    struct error error;
    struct trace *trace = trace_open(fixture, &error);
    CU_ASSERT_PTR_NOT_NULL_FATAL(trace);
    CU_ASSERT_EQUAL(trace_summary(trace)->format_version, 1);
    CU_ASSERT_STRING_EQUAL(trace_summary(trace)->incomplete_reason, "it was interrupted");
    CU_ASSERT_EQUAL(sample_compare(trace, &error), READ_SAME);
    CU_ASSERT(trace_verify(trace, &error));
    trace_close(trace);
}

TEST(a_file_cut_at_any_byte_is_refused)
{
    struct sink file = small_file();
    const char *path = built_path();
    for (size_t length = file.count; length--;) {
        CU_ASSERT_EQUAL(truncate(path, (off_t)length), 0);
        CU_ASSERT(is_refused_as(path, length < FILE_HEADER_BYTES ? "not a warpclock trace" : "truncated"));
    }
    array_free(&file);
}

TEST(a_flip_in_any_byte_is_refused_when_reading)
{
    struct sink file = small_file();
    const char *path = built_path();
    for (size_t i = 0; i < file.count; i++) {
        file.items[i] ^= 1U << i % 8;
        save_bytes(path, file.items, file.count);
        file.items[i] ^= 1U << i % 8;
        struct error error;
        struct trace *trace = trace_open(path, &error);
        CU_ASSERT(!trace || random_kernel_compare(&small, trace, 0, &error) == READ_REFUSED);
        trace_close(trace);
    }
    array_free(&file);
}

TEST(verifying_finds_a_flip_anywhere_in_the_fixture)
{
    struct sink file = load_bytes(fixture);
    const char *path = scratch_path("flipped.wct");
    for (size_t i = 0; i < file.count; i += 101) {
        file.items[i] ^= 1U << i % 8;
        save_bytes(path, file.items, file.count);
        file.items[i] ^= 1U << i % 8;
        CU_ASSERT(is_refused_as(path, path));
    }
    array_free(&file);
}

TEST(a_newer_version_a_foreign_file_and_a_part_are_told_apart)
{
    struct sink file = small_file();
    const char *path = built_path();
    file.items[FILE_HEADER_BYTES - sizeof(uint32_t)] = FORMAT_VERSION + 1;
    save_bytes(path, file.items, file.count);
    CU_ASSERT(is_refused_as(path, "newer"));
    CU_ASSERT(is_refused_as("Makefile", "not a warpclock trace"));
    struct error error;
    struct trace_writer *part = trace_writer_create_part(path, &error);
    CU_ASSERT(sample_write(part, &error));
    trace_writer_discard(part);
    CU_ASSERT(is_refused_as(path, "never sealed"));
    array_free(&file);
}

static void put_record(struct sink *file, uint32_t tag, const struct sink *content)
{
    struct record_header header = {tag, (uint32_t)content->count, (uint32_t)content->count, 0};
    uLong crc = crc32(0, (const Bytef *)&header, offsetof(struct record_header, crc));
    header.crc = (uint32_t)crc32(crc, content->items, header.stored_bytes);
    put_bytes(file, &header, sizeof header);
    put_bytes(file, content->items, content->count);
}

static struct sink inflate_record(const struct sink *file, uint64_t offset, uint32_t *tag)
{
    struct record_header header;
    memcpy(&header, file->items + offset, sizeof header);
    struct sink content = {0};
    uLongf bytes = header.content_bytes;
    if (!sink_room(&content, bytes + 1))
        abort();
    if (header.stored_bytes == bytes)
        memcpy(content.items, file->items + offset + sizeof header, bytes);
    else
        CU_ASSERT_EQUAL(uncompress(content.items, &bytes, file->items + offset + sizeof header, header.stored_bytes),
                        Z_OK);
    content.count = bytes;
    *tag = header.tag;
    return content;
}

static void put_ending(struct sink *file, const struct sink *catalog)
{
    struct seal seal = {.catalog_offset = file->count};
    put_record(file, RECORD_CATALOG, catalog);
    seal.file_bytes = file->count + sizeof(struct record_header) + sizeof seal;
    put_record(file, RECORD_SEAL, &(struct sink){.items = (uint8_t *)&seal, .count = sizeof seal});
}

/* Replaces the seal by a record of an unknown kind, a catalog with an unknown last field, and a new seal. */
static void extend(struct sink *file, uint8_t required_features)
{
    struct seal seal;
    memcpy(&seal, file->items + file->count - sizeof seal, sizeof seal);
    uint32_t tag;
    struct sink catalog = inflate_record(file, seal.catalog_offset, &tag);
    catalog.items[0] = required_features;
    put_string(&catalog, "a field of a later release");
    file->count -= sizeof(struct record_header) + sizeof seal;
    put_record(file, 1000, &catalog);
    put_ending(file, &catalog);
    array_free(&catalog);
}

TEST(unknown_records_and_fields_are_skipped_but_an_unknown_feature_is_refused)
{
    struct sink file = small_file();
    const char *path = built_path();
    extend(&file, 0);
    save_bytes(path, file.items, file.count);
    struct error error;
    struct trace *trace = trace_open(path, &error);
    CU_ASSERT(trace && trace_verify(trace, &error) && random_kernel_compare(&small, trace, 0, &error) == READ_SAME);
    trace_close(trace);
    extend(&file, KNOWN_FEATURES + 1);
    save_bytes(path, file.items, file.count);
    CU_ASSERT(is_refused_as(path, "newer"));
    array_free(&file);
}

/* The catalog names one record of a MiB again and again, which would be inflated each time. */
TEST(operations_past_the_limit_are_refused_before_they_are_read)
{
    struct sink file = small_file(), batch = {0}, offsets = {0}, catalog = {0};
    file.count = FILE_HEADER_BYTES;
    while (batch.count < MIB)
        put_byte(&batch, 0);
    put_record(&file, RECORD_OPERATIONS, &batch);
    for (size_t bytes = 0; bytes <= LIMIT_OPERATION_BYTES; bytes += MIB)
        put_varint(&offsets, FILE_HEADER_BYTES);
    put_bytes(&catalog, "\0\0\0\0\0", 5); /* no features, producer, device, reason or code */
    put_section(&catalog, &offsets);
    put_ending(&file, &catalog);
    save_bytes(built_path(), file.items, file.count);
    CU_ASSERT(is_refused_as(built_path(), "past the format's limit"));
    array_free(&file);
    array_free(&batch);
    array_free(&offsets);
    array_free(&catalog);
}

/* Changes a few bytes of a record's content and gives it a good checksum. False if it then outgrows its place. */
static bool garble(struct sink *file, uint64_t offset, uint64_t *state)
{
    struct record_header header;
    memcpy(&header, file->items + offset, sizeof header);
    struct sink content = inflate_record(file, offset, &header.tag);
    for (uint64_t changes = 1 + next_random(state) % 3; changes; changes--) {
        uint64_t bits = next_random(state);
        content.items[(bits >> 16) % content.count] = bits & 0x100 ? (uint8_t)bits : (uint8_t)(bits % 4 - 1);
    }
    uint8_t *body = file->items + offset + sizeof header;
    uLongf bytes = header.stored_bytes;
    bool fits = true;
    if (bytes == content.count)
        memcpy(body, content.items, bytes);
    else
        fits = compress2(body, &bytes, content.items, content.count, Z_BEST_COMPRESSION) == Z_OK;
    uLong crc = crc32(0, (const Bytef *)&header, offsetof(struct record_header, crc));
    header.crc = (uint32_t)crc32(crc, body, header.stored_bytes);
    memcpy(file->items + offset, &header, sizeof header);
    array_free(&content);
    return fits;
}

static uint64_t pick_record(const struct sink *file, uint64_t *state)
{
    uint64_t picked = 0, seen = 0;
    struct record_header header;
    for (uint64_t offset = FILE_HEADER_BYTES; offset < file->count; offset += sizeof header + header.stored_bytes) {
        memcpy(&header, file->items + offset, sizeof header);
        if (next_random(state) % ++seen == 0)
            picked = offset;
    }
    return picked;
}

/* Such a file may well be a valid trace of something else. The sanitizers judge the rest. */
TEST(garbled_records_with_good_checksums_are_read_or_refused_in_one_line)
{
    enum { TRIALS = 1500 };
    struct sink original = load_bytes(fixture);
    struct sink file = {0};
    const char *path = scratch_path("garbled.wct");
    unsigned refusals = 0;
    uint64_t state = 1;
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        file.count = 0;
        put_bytes(&file, original.items, original.count);
        if (file.failed || !garble(&file, pick_record(&file, &state), &state))
            continue;
        save_bytes(path, file.items, file.count);
        CU_ASSERT_FALSE(is_refused_as(path, "checksum"));
        refusals += is_refused_as(path, path);
    }
    CU_ASSERT(refusals > TRIALS / 10);
    array_free(&original);
    array_free(&file);
}
