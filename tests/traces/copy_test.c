#include "traces/copy.h"

#include "tests/support/scratch.h"
#include "tests/support/test.h"
#include "tests/support/trace_builder.h"
#include "tests/traces/file_bytes.h"
#include "tests/traces/sample_trace.h"
#include "traces/survey.h"

#include <unistd.h>

static const char *write_part(void)
{
    const char *path = scratch_path("sample.part");
    struct error error;
    struct trace_writer *part = trace_writer_create_part(path, &error);
    CU_ASSERT(sample_write(part, &error));
    trace_writer_discard(part);
    return path;
}

static struct trace *seal_parts(const char *path, unsigned times)
{
    struct error error;
    struct trace_writer *writer = build_begin();
    while (times--)
        CU_ASSERT(trace_writer_append_part(writer, path, &error));
    struct trace *trace = build_end(writer);
    CU_ASSERT(trace_verify(trace, &error));
    return trace;
}

TEST(a_part_keeps_every_field)
{
    struct error error;
    struct trace *trace = seal_parts(write_part(), 1);
    CU_ASSERT_EQUAL(sample_compare(trace, &error), READ_SAME);
    trace_close(trace);
}

TEST(a_second_part_is_renumbered_and_shares_the_records_of_the_first)
{
    const char *path = write_part();
    struct trace *once = seal_parts(path, 1), *twice = seal_parts(path, 2);
    CU_ASSERT_EQUAL_FATAL(trace_summary(twice)->operation_count, 2 * SAMPLE_COUNT);
    const struct operation *second = trace_summary(twice)->operations + SAMPLE_COUNT;
    CU_ASSERT(second[SAMPLE_COPY].stream == 2 && second[SAMPLE_ADD].stream == 3);
    CU_ASSERT(second[SAMPLE_COPY].graph_launch == 0 && second[SAMPLE_ADD].graph_launch == 2);
    CU_ASSERT_EQUAL(second[SAMPLE_ADD].launch.code_id, 2);
    CU_ASSERT_EQUAL(second[SAMPLE_ADD].launch.parent, SAMPLE_COUNT + SAMPLE_REGULAR);
    CU_ASSERT_EQUAL(second[SAMPLE_WAIT].dependences[1], SAMPLE_COUNT + SAMPLE_ADD);
    CU_ASSERT(trace_summary(twice)->file_bytes < trace_summary(once)->file_bytes + 100);
    trace_close(once);
    trace_close(twice);
}

TEST(a_part_cut_anywhere_gives_its_finished_operations)
{
    const char *path = write_part();
    struct sink whole = load_bytes(path);
    unsigned counts_seen = 0;
    uint32_t count = SAMPLE_COUNT;
    for (off_t length = (off_t)whole.count; length >= 0;
         length -= length > 1500 && count < SAMPLE_UNTRACED ? 997 : 13) {
        CU_ASSERT_EQUAL(truncate(path, length), 0);
        struct trace *trace = seal_parts(path, 1);
        CU_ASSERT(trace_summary(trace)->operation_count <= count);
        count = trace_summary(trace)->operation_count;
        counts_seen |= 1U << count;
        trace_close(trace);
    }
    CU_ASSERT_EQUAL(counts_seen, (2U << SAMPLE_COUNT) - 1);
    array_free(&whole);
}

static struct trace *copy_of(struct trace *source, struct copy_options options)
{
    struct error error;
    struct trace_writer *writer = build_begin();
    CU_ASSERT(trace_writer_append_trace(writer, source, options, &error));
    trace_close(source);
    return build_end(writer);
}

TEST(a_copy_without_the_listing_has_all_but_the_text)
{
    struct error error;
    struct trace *trace = copy_of(seal_parts(write_part(), 1), (struct copy_options){.drops_listing = true});
    const struct code *code = trace_code(trace, 2, &error);
    CU_ASSERT_STRING_EQUAL(code->instructions[0].mnemonic, "LDG.E");
    for (uint32_t i = 0; i < code->instruction_count; i++)
        CU_ASSERT_PTR_NULL(code->instructions[i].text);
    CU_ASSERT(trace_verify(trace, &error));
    trace_close(trace);
}

static const char *write_part_on(const char *name, uint32_t device, uint32_t peer)
{
    struct error error;
    const char *path = scratch_path(name);
    struct trace_writer *part = trace_writer_create_part(path, &error);
    CU_ASSERT(trace_writer_set_sm_count(part, 66, &error));
    build_operation(part, &(struct operation){OPERATION_COPY, .copy.kind = COPY_DEVICE_TO_DEVICE, .device = device,
                                              .destination_device = peer, .source_device = device, .thread = 7});
    trace_writer_discard(part);
    return path;
}

TEST(the_gpus_of_several_processes_are_numbered_in_order_of_first_use)
{
    struct error error;
    struct trace_writer *writer = build_begin();
    CU_ASSERT(trace_writer_append_part(writer, write_part_on("a.part", 0x9100, 0x9100), &error));
    CU_ASSERT(trace_writer_append_part(writer, write_part_on("b.part", 0x1700, 0x9100), &error));
    CU_ASSERT(trace_writer_append_part(writer, write_part_on("c.part", 0x9100, 0x4200), &error));
    struct trace *trace = build_end(writer);
    const struct operation *all = trace_summary(trace)->operations;
    CU_ASSERT_EQUAL(trace_summary(trace)->device_count, 3);
    CU_ASSERT(all[0].device == 0 && all[1].device == 1 && all[2].device == 0 && !operation_is_peer_copy(&all[0]));
    CU_ASSERT(all[1].source_device == 1 && all[1].destination_device == 0);
    CU_ASSERT(all[2].source_device == 0 && all[2].destination_device == 2);

    trace = copy_of(trace, (struct copy_options){.keeps = (bool[]){false, true, false}});
    all = trace_summary(trace)->operations;
    CU_ASSERT(trace_summary(trace)->device_count == 2 && all[0].device == 0 && all[0].destination_device == 1);
    CU_ASSERT(all[0].thread == 7 && trace_summary(trace)->sm_count == 66);
    trace_close(trace);
}

/* 0 -> 1 by an event, 1 -> 2 by their stream, and 2 -> 3 by an event. */
TEST(an_order_that_ran_through_dropped_operations_is_kept)
{
    struct trace_writer *writer = build_begin();
    build_operation(writer, &(struct operation){OPERATION_COPY, .stream = 0});
    build_operation(writer, &(struct operation){OPERATION_COPY, .stream = 1, 1, (uint32_t[]){0}});
    build_operation(writer, &(struct operation){OPERATION_COPY, .stream = 1});
    build_operation(writer, &(struct operation){OPERATION_COPY, .stream = 2, 1, (uint32_t[]){2}});
    struct trace *trace =
        copy_of(build_end(writer), (struct copy_options){.keeps = (bool[]){true, false, false, true}});
    CU_ASSERT_EQUAL_FATAL(trace_summary(trace)->operation_count, 2);
    const struct operation *last = &trace_summary(trace)->operations[1];
    CU_ASSERT(last->stream == 1 && last->dependence_count == 1 && last->dependences[0] == 0);
    trace_close(trace);
}

TEST(source_files_keep_their_hashes_and_lose_the_folders_of_the_machine_that_traced_them)
{
    struct error error;
    struct code *built = build_code((const char *const[]){"EXIT", NULL}), code = *built;
    code.files = (const char *const[]){"/home/me/app/src/a.cu", "/home/me/apple/b.h", "src/c.h"};
    code.file_hashes = (struct source_hash[]){{true, {1, [31] = 2}}, {false, {0}}, {true, {3}}};
    code.file_count = 3;
    const struct dimensions one = {1, 1, 1};
    struct operation operation = {
        .launch = {"kernel", .grid = one, .block = one, .cluster = one, .parent = NO_OPERATION, .weight = 1}};
    struct trace_writer *writer = build_begin();
    CU_ASSERT_FATAL(trace_writer_add_code(writer, &code, &operation.launch.code_id, &error));
    struct launch_writer *launch = launch_writer_begin(writer, &code, one, one, &error);
    struct warp_recorder *recorder = recorder_begin(launch, 0, 0);
    recorder_run(recorder, (struct run){0, 1, 1});
    recorder_end(recorder);
    CU_ASSERT_FATAL(launch_writer_end(launch, &operation, &error));

    struct trace *trace = copy_of(build_end(writer), (struct copy_options){.source_root = "/home/me/app/"});
    const char *const *files = trace_code(trace, 0, &error)->files;
    CU_ASSERT_STRING_EQUAL(files[0], "src/a.cu");
    CU_ASSERT_STRING_EQUAL(files[1], "b.h");
    CU_ASSERT_STRING_EQUAL(files[2], "src/c.h");
    CU_ASSERT(!memcmp(trace_code(trace, 0, &error)->file_hashes, code.file_hashes, 3 * sizeof *code.file_hashes));
    trace_close(trace);
    built_code_free(built);
}
