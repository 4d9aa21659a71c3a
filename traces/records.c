#include "traces/records.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { MAGIC_BYTES = 8, KNOWN_RECORDS = 1 << 16, DEFLATE_BEST_RATIO = 1032 };
static const uint8_t magic[MAGIC_BYTES] = {0x89, 'W', 'C', 'T', '\r', '\n', 0x1a, '\n'};
static const uint8_t gzip_magic[] = {0x1f, 0x8b};

struct known_record {
    struct fingerprint fingerprint;
    uint64_t offset;
};

bool read_fully(int descriptor, void *bytes, size_t count, uint64_t offset)
{
    for (size_t done = 0; done < count;) {
        ssize_t step = pread(descriptor, (uint8_t *)bytes + done, count - done, (off_t)(offset + done));
        if (step == 0)
            errno = ENODATA;
        if (step > 0)
            done += (size_t)step;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool write_fully(int descriptor, const void *bytes, size_t count, uint64_t offset)
{
    for (size_t done = 0; done < count;) {
        ssize_t step = pwrite(descriptor, (const uint8_t *)bytes + done, count - done, (off_t)(offset + done));
        if (step >= 0)
            done += (size_t)step;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

static uint32_t checksum(const struct record_header *header, const uint8_t *stored)
{
    uLong crc = crc32(0, (const Bytef *)header, offsetof(struct record_header, crc));
    return (uint32_t)(header->stored_bytes ? crc32(crc, stored, header->stored_bytes) : crc);
}

bool record_input_open(struct record_input *input, const char *path, struct error *error)
{
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    *input = (struct record_input){.descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    struct stat status;
    if (input->descriptor < 0 || fstat(input->descriptor, &status) != 0)
        return fail(error, "cannot open %s: %s; check the path", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return fail(error, "%s is not a regular file; give the path of a .wct trace", path);
    input->path = strdup(path);
    if (!input->path)
        return fail_out_of_memory(error);
    input->file_bytes = (uint64_t)status.st_size;
    uint8_t header[FILE_HEADER_BYTES];
    bool has_header = read_fully(input->descriptor, header, sizeof header, 0);
    if (has_header && !memcmp(header, gzip_magic, sizeof gzip_magic))
        return fail(error, "%s is packed with gzip; unpack it with gunzip", path);
    if (!has_header || memcmp(header, magic, sizeof magic) != 0)
        return fail(error, "%s is not a warpclock trace; make one with `warpclock capture` or `warpclock emulate`",
                    path);
    memcpy(&input->version, header + sizeof magic, sizeof input->version);
    if (input->version > FORMAT_VERSION)
        return fail_too_new(error, input);
    return input->version > 0 || fail_damaged(error, input, "its format version is 0");
}

void record_input_close(struct record_input *input)
{
    if (input->descriptor >= 0)
        close(input->descriptor);
    free(input->path);
}

bool record_input_find_catalog(const struct record_input *input, uint64_t *offset, struct error *error)
{
    struct {
        struct record_header header;
        struct seal seal;
    } end;
    if (input->file_bytes < FILE_HEADER_BYTES + sizeof end ||
        !read_fully(input->descriptor, &end, sizeof end, input->file_bytes - sizeof end) ||
        end.header.tag != RECORD_SEAL || end.header.stored_bytes != sizeof end.seal ||
        end.header.crc != checksum(&end.header, (const uint8_t *)&end.seal) || end.seal.file_bytes != input->file_bytes)
        return fail(error, "%s is truncated or was never sealed; copy it again or make the trace anew", input->path);
    *offset = end.seal.catalog_offset;
    return true;
}

bool record_input_peek(const struct record_input *input, uint64_t offset, struct record_header *header)
{
    return offset < input->file_bytes && read_fully(input->descriptor, header, sizeof *header, offset) &&
           offset + sizeof *header + header->stored_bytes <= input->file_bytes;
}

/* Fills `stored` with the record as it lies in the file, header first. */
static bool read_stored(const struct record_input *input, uint64_t offset, enum record_tag tag, struct sink *stored,
                        struct error *error)
{
    struct record_header header;
    if (!record_input_peek(input, offset, &header) || header.tag != tag)
        return fail_damaged(error, input, "a record is missing");
    if (header.content_bytes > (tag == RECORD_PAGE ? LIMIT_PAGE_BYTES : LIMIT_RECORD_BYTES) ||
        header.stored_bytes > header.content_bytes || header.content_bytes / DEFLATE_BEST_RATIO > header.stored_bytes)
        return fail_damaged(error, input, "a record's size is past the format's limits");
    put_bytes(stored, &header, sizeof header);
    uint8_t *body = sink_room(stored, header.stored_bytes);
    if (stored->failed)
        return fail_out_of_memory(error);
    if (!read_fully(input->descriptor, body, header.stored_bytes, offset + sizeof header))
        return fail(error, "cannot read %s: %s; check the file and try again", input->path, strerror(errno));
    stored->count += header.stored_bytes;
    return header.crc == checksum(&header, body) || fail_damaged(error, input, "a checksum is wrong");
}

static bool expand(const struct record_input *input, const struct sink *stored, struct sink *content,
                   struct error *error)
{
    struct record_header header;
    memcpy(&header, stored->items, sizeof header);
    const uint8_t *body = stored->items + sizeof header;
    uLongf bytes = header.content_bytes;
    array_free(content);
    content->items = malloc(bytes + ITEM_BYTES);
    if (!content->items)
        return fail_out_of_memory(error);
    content->capacity = bytes + ITEM_BYTES;
    if (header.stored_bytes == bytes)
        memcpy(content->items, body, bytes);
    else if (uncompress(content->items, &bytes, body, header.stored_bytes) != Z_OK || bytes != header.content_bytes)
        return fail_damaged(error, input, "a record does not inflate");
    memset(content->items + bytes, 0, ITEM_BYTES);
    content->count = bytes;
    return true;
}

bool record_input_read(const struct record_input *input, uint64_t offset, enum record_tag tag, struct sink *content,
                       struct error *error)
{
    struct sink stored = {0};
    bool ok = read_stored(input, offset, tag, &stored, error) && expand(input, &stored, content, error);
    array_free(&stored);
    return ok;
}

bool record_input_check_all(const struct record_input *input, struct error *error)
{
    struct sink stored = {0};
    bool ok = true;
    for (uint64_t offset = FILE_HEADER_BYTES; ok && offset < input->file_bytes; offset += stored.count) {
        struct record_header header = {0};
        record_input_peek(input, offset, &header);
        stored.count = 0;
        ok = read_stored(input, offset, (enum record_tag)header.tag, &stored, error);
    }
    array_free(&stored);
    return ok;
}

struct fingerprint fingerprint_of(enum record_tag tag, const struct sink *content)
{
    return (struct fingerprint){hash_bytes(content->items, content->count) + tag,
                                (uint32_t)crc32_z(0, content->items, content->count), (uint32_t)content->count};
}

/* The caller holds the lock. */
static void append(struct record_output *output, const void *bytes, size_t count)
{
    if (output->write_errno)
        return;
    if (write_fully(output->descriptor, bytes, count, output->file_bytes))
        output->file_bytes += count;
    else
        output->write_errno = errno;
}

bool record_output_open(struct record_output *output, int descriptor, const char *path, struct error *error)
{
    *output = (struct record_output){.descriptor = descriptor, .path = path, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (descriptor < 0)
        return fail_to_write(error, path, errno);
    output->known = calloc(KNOWN_RECORDS, sizeof *output->known);
    if (!output->known)
        return fail_out_of_memory(error);
    uint8_t header[FILE_HEADER_BYTES];
    memcpy(header, magic, sizeof magic);
    store_word(header + sizeof magic, FORMAT_VERSION);
    append(output, header, sizeof header);
    return !output->write_errno || fail_to_write(error, path, output->write_errno);
}

void record_output_close(struct record_output *output)
{
    if (output->descriptor >= 0)
        close(output->descriptor);
    free(output->known);
}

static bool pack(const struct record_output *output, enum record_tag tag, const struct sink *content,
                 struct sink *stored, struct error *error)
{
    if (content->count > LIMIT_RECORD_BYTES)
        return fail(error, "%s: a record would pass the format's limit of %d MiB; trace a smaller problem",
                    output->path, LIMIT_RECORD_BYTES >> 20);
    struct record_header header = {tag, (uint32_t)content->count, (uint32_t)content->count, 0};
    if (content->failed || !sink_room(stored, sizeof header + content->count))
        return fail_out_of_memory(error);
    uint8_t *body = stored->items + sizeof header;
    uLongf bytes = content->count;
    if (tag != RECORD_SEAL && compress(body, &bytes, content->items, content->count) == Z_OK && bytes < content->count)
        header.stored_bytes = (uint32_t)bytes;
    else if (content->count)
        memcpy(body, content->items, content->count);
    header.crc = checksum(&header, body);
    memcpy(stored->items, &header, sizeof header);
    stored->count = sizeof header + header.stored_bytes;
    return true;
}

/* The caller holds the lock. 0 if no such record is remembered. */
static uint64_t recall(const struct record_output *output, const struct fingerprint *fingerprint)
{
    const struct known_record *known = &output->known[fingerprint->hash % KNOWN_RECORDS];
    return fingerprints_equal(known->fingerprint, *fingerprint) ? known->offset : 0;
}

static bool place(struct record_output *output, const struct sink *stored, const struct fingerprint *fingerprint,
                  uint64_t *offset, struct error *error)
{
    pthread_mutex_lock(&output->lock);
    *offset = fingerprint ? recall(output, fingerprint) : 0;
    if (!*offset) {
        *offset = output->file_bytes;
        append(output, stored->items, stored->count);
    }
    int write_errno = output->write_errno;
    if (fingerprint && !write_errno)
        output->known[fingerprint->hash % KNOWN_RECORDS] = (struct known_record){*fingerprint, *offset};
    pthread_mutex_unlock(&output->lock);
    return !write_errno || fail_to_write(error, output->path, write_errno);
}

static bool pack_and_place(struct record_output *output, enum record_tag tag, const struct sink *content,
                           const struct fingerprint *fingerprint, uint64_t *offset, struct error *error)
{
    struct sink stored = {0};
    bool ok = pack(output, tag, content, &stored, error) && place(output, &stored, fingerprint, offset, error);
    array_free(&stored);
    return ok;
}

bool record_output_add(struct record_output *output, enum record_tag tag, const struct sink *content, uint64_t *offset,
                       struct error *error)
{
    return pack_and_place(output, tag, content, NULL, offset, error);
}

bool record_output_share(struct record_output *output, enum record_tag tag, const struct sink *content,
                         uint64_t *offset, struct error *error)
{
    if (content->failed)
        return fail_out_of_memory(error);
    struct fingerprint fingerprint = fingerprint_of(tag, content);
    pthread_mutex_lock(&output->lock);
    *offset = recall(output, &fingerprint);
    pthread_mutex_unlock(&output->lock);
    return *offset || pack_and_place(output, tag, content, &fingerprint, offset, error);
}

bool record_output_copy(struct record_output *output, const struct record_input *input, enum record_tag tag,
                        uint64_t *offset, struct error *error)
{
    struct sink stored = {0};
    struct sink content = {0};
    bool ok = read_stored(input, *offset, tag, &stored, error) && expand(input, &stored, &content, error);
    if (ok) {
        struct fingerprint fingerprint = fingerprint_of(tag, &content);
        ok = place(output, &stored, &fingerprint, offset, error);
    }
    array_free(&stored);
    array_free(&content);
    return ok;
}

bool record_output_seal(struct record_output *output, uint64_t catalog_offset, struct error *error)
{
    struct seal seal = {catalog_offset, output->file_bytes + sizeof(struct record_header) + sizeof seal};
    const struct sink content = {.items = (uint8_t *)&seal, .count = sizeof seal};
    uint64_t offset;
    if (!record_output_add(output, RECORD_SEAL, &content, &offset, error))
        return false;
    /* Some file systems report a full disk only now. */
    int status = close(output->descriptor);
    output->descriptor = -1;
    return status == 0 || fail_to_write(error, output->path, errno);
}
