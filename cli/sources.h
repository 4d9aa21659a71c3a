/* Finds the source text that a report may show. A stranger's trace can name any file, and a report gets shared, so a
 * file is shown only if it matches the hash that was recorded at tracing. A trace with no hashes gets only the source
 * files under its own folder, the working folder or a --source-root. */
#ifndef CLI_SOURCES_H
#define CLI_SOURCES_H

#include "cli/arguments.h"
#include "common/array.h"
#include "traces/instruction.h"

// clang-format off
#define SOURCE_ROOT_OPTION \
    {"source-root", "DIR", "look for source files there too, and let reports show them", .can_repeat = true}
// clang-format on

/* A file of which a page holds some lines. */
struct embedded_source {
    char *real_path;
    const char *reason; /* why it may be shown */
    ARRAY(uint32_t) lines;
};

/* For one input. Its folders are real paths, and NULL where there is none. */
struct source_finder {
    ARRAY(char *) named_roots;
    char *trace_folder, *working_folder;
    char *own_folder; /* warpclock's, if the trace is one that comes with it */
    ARRAY(struct embedded_source) embedded;
};

/* Fails if a --source-root is no folder. The finder starts zeroed, and always needs source_finder_free. */
bool source_finder_init(struct source_finder *finder, const struct arguments *arguments, const char *input_name,
                        struct error *error);
void source_finder_free(struct source_finder *finder);

/* One of a code's files. It starts zeroed. */
struct source_text {
    const char *traced_path;
    char *real_path;    /* NULL if it is not shown */
    const char *reason; /* why it is shown, or why not */
    ARRAY(char *) lines;
};

/* Replaces what `text` held, unless that is the same file. */
void source_text_load(struct source_text *text, const struct source_finder *finder, const struct code *code,
                      uint32_t file);
void source_text_free(struct source_text *text);

/* With spaces for tabs; or "". The second also adds the line to the finder's embedded ones. */
const char *source_text_line(const struct source_text *text, uint32_t line);
const char *source_text_embed(const struct source_text *text, uint32_t line, struct source_finder *finder);

/* For a page, which should not give away its maker's user name: relative to the working folder, or to ~. A new string.
 */
char *source_shown_path(const struct source_finder *finder, const char *real_path);

#endif
