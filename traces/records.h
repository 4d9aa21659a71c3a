/* The container: a header, then tagged, compressed and checksummed records that are found by their offsets. */
#ifndef TRACES_RECORDS_H
#define TRACES_RECORDS_H

#include "common/error.h"
#include "traces/coding.h"
#include "traces/format.h"

#include <pthread.h>

enum { FILE_HEADER_BYTES = 12 };

struct record_header {
    uint32_t tag;
    uint32_t stored_bytes; /* equal to content_bytes where compression gained nothing */
    uint32_t content_bytes;
    uint32_t crc; /* of the three fields above and the stored bytes */
};

struct seal {
    uint64_t catalog_offset, file_bytes;
};

/* Both set errno on failure. */
bool read_fully(int descriptor, void *bytes, size_t count, uint64_t offset);
bool write_fully(int descriptor, const void *bytes, size_t count, uint64_t offset);

struct record_input {
    int descriptor;
    char *path;
    uint64_t file_bytes;
    uint32_t version;
};

#define fail_damaged(error, input, what) \
    fail((error), "%s is damaged (%s); copy it again or make the trace anew", (input)->path, (what))
#define fail_too_new(error, input) \
    fail((error), "%s is in a newer trace format than this warpclock reads; update warpclock", (input)->path)

/* Close it even after a failure. */
bool record_input_open(struct record_input *input, const char *path, struct error *error);
void record_input_close(struct record_input *input);
bool record_input_find_catalog(const struct record_input *input, uint64_t *offset, struct error *error);

/* False if the file does not hold the whole of a record there. */
bool record_input_peek(const struct record_input *input, uint64_t offset, struct record_header *header);

/* Replaces `content`, and leaves ITEM_BYTES zeros after it. Any thread may call it. */
bool record_input_read(const struct record_input *input, uint64_t offset, enum record_tag tag, struct sink *content,
                       struct error *error);

/* Checks every record's checksum, whatever its tag and whether or not anything refers to it. */
bool record_input_check_all(const struct record_input *input, struct error *error);

/* Tells contents apart: 96 bits from two unrelated hashes, and the length. */
struct fingerprint {
    uint64_t hash;
    uint32_t crc, bytes;
};

struct fingerprint fingerprint_of(enum record_tag tag, const struct sink *content);

static inline bool fingerprints_equal(struct fingerprint a, struct fingerprint b)
{
    return a.hash == b.hash && a.crc == b.crc && a.bytes == b.bytes;
}

/* Any thread may add records. After one failed write, every later one fails. */
struct record_output {
    int descriptor;
    const char *path; /* for messages */
    pthread_mutex_t lock;
    uint64_t file_bytes;
    int write_errno;
    struct known_record *known;
};

/* Takes the descriptor and writes the file's header. Close it even after a failure. */
bool record_output_open(struct record_output *output, int descriptor, const char *path, struct error *error);
void record_output_close(struct record_output *output);
bool record_output_add(struct record_output *output, enum record_tag tag, const struct sink *content, uint64_t *offset,
                       struct error *error);

/* These two give the offset of an equal record instead, if they remember one. */
bool record_output_share(struct record_output *output, enum record_tag tag, const struct sink *content,
                         uint64_t *offset, struct error *error);
bool record_output_copy(struct record_output *output, const struct record_input *input, enum record_tag tag,
                        uint64_t *offset, struct error *error);

bool record_output_seal(struct record_output *output, uint64_t catalog_offset, struct error *error);

#endif
