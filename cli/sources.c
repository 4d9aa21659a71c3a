#include "cli/sources.h"

#include "cli/data_folders.h"
#include "cli/output/terminal.h"
#include "common/numbers.h"
#include "common/text.h"
#include "traces/source_file.h"

#include <libgen.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LINE_BYTES = 400, TAB_COLUMNS = 4 };

/* What follows `folder` in `path`, or NULL if it lies elsewhere. Both are real paths. */
static const char *path_below(const char *folder, const char *path)
{
    if (!folder || !path || !text_starts_with(path, folder))
        return NULL;
    const char *rest = path + strlen(folder);
    return !*rest || !strcmp(folder, "/") ? rest : *rest == '/' ? rest + 1 : NULL;
}

static char *folder_of(const char *path)
{
    char real[PATH_MAX];
    return realpath(path, real) ? allocated(strdup(dirname(real))) : NULL;
}

bool source_finder_init(struct source_finder *finder, const struct arguments *arguments, const char *input_name,
                        struct error *error)
{
    const char *root;
    for (size_t at = 0; (root = option_next(arguments, "source-root", &at));) {
        struct stat status;
        if (stat(root, &status) != 0 || !S_ISDIR(status.st_mode))
            return fail(error, "--source-root is '%s', which is no folder; name the one that holds the sources", root);
        push_or_exit(&finder->named_roots, realpath(root, NULL));
    }
    finder->trace_folder = folder_of(input_name);
    finder->working_folder = realpath(".", NULL);
    char corpus[PATH_MAX];
    if (find_data_folder("traces/corpus", corpus) && path_below(corpus, finder->trace_folder))
        finder->own_folder = allocated(strdup(dirname(dirname(corpus))));
    return true;
}

void source_finder_free(struct source_finder *finder)
{
    array_free_all(&finder->named_roots);
    for (size_t i = 0; i < finder->embedded.count; i++) {
        free(finder->embedded.items[i].real_path);
        array_free(&finder->embedded.items[i].lines);
    }
    array_free(&finder->embedded);
    free(finder->trace_folder);
    free(finder->working_folder);
    free(finder->own_folder);
}

static bool holds_home(const char *folder, const char *home)
{
    char real[PATH_MAX];
    return home && realpath(home, real) && path_below(folder, real);
}

/* A home folder, one above it, or one that all users share, such as /tmp: much lies there that is no project's. */
static bool is_general_folder(const char *folder)
{
    const struct passwd *user = getpwuid(getuid());
    struct stat status;
    return !strcmp(folder, "/") || holds_home(folder, getenv("HOME")) || (user && holds_home(folder, user->pw_dir)) ||
           stat(folder, &status) != 0 || status.st_mode & S_ISVTX;
}

static bool lies_openly_under(const char *folder, const char *real_path)
{
    const char *rest = path_below(folder, real_path);
    return rest && *rest != '.' && !strstr(rest, "/.");
}

/* For a folder that the user did not name. A general one vouches only for the CUDA files directly in it. */
static bool vouches_for(const char *folder, const char *real_path)
{
    if (!lies_openly_under(folder, real_path))
        return false;
    bool is_cuda = text_ends_with(real_path, ".cu") || text_ends_with(real_path, ".cuh");
    return (is_cuda && !strchr(path_below(folder, real_path), '/')) || !is_general_folder(folder);
}

struct search {
    const struct source_finder *finder;
    const struct source_hash *hash; /* NULL if the trace has none at all */
    struct source_file file;        /* once one is accepted */
    const char *reason;             /* the same */
    bool saw_other_text;
};

/* Why the file that was just read may be shown, or NULL. */
static const char *judge(const struct search *search)
{
    const struct source_finder *finder = search->finder;
    const struct source_file *file = &search->file;
    if (search->hash && search->hash->is_known) {
        struct source_hash hash = source_hash_of(file->text, file->bytes);
        return hash.is_known && !memcmp(hash.bytes, search->hash->bytes, sizeof hash.bytes)
                   ? "it matches the hash that was recorded at tracing"
                   : NULL;
    }
    for (size_t i = 0; i < finder->named_roots.count; i++)
        if (lies_openly_under(finder->named_roots.items[i], file->real_path))
            return "it lies under a --source-root; the trace has no hash to check it by";
    if (search->hash)
        return NULL;
    if (lies_openly_under(finder->own_folder, file->real_path))
        return "it comes with warpclock, as the trace does";
    if (vouches_for(finder->trace_folder, file->real_path))
        return "it lies under the trace's folder; the trace has no hash to check it by";
    if (vouches_for(finder->working_folder, file->real_path))
        return "it lies under the working folder; the trace has no hash to check it by";
    return NULL;
}

static void try_path(struct search *search, const char *path)
{
    if (search->reason || !source_file_read(path, &search->file))
        return;
    search->reason = judge(search);
    if (search->reason)
        return;
    search->saw_other_text = true;
    free(search->file.text);
}

static void try_in(struct search *search, const char *folder, const char *path)
{
    char *whole = allocated(text_format("%s/%s", folder, path));
    try_path(search, whole);
    free(whole);
}

/* The sources may have moved, so /a/b/k.cu is looked for as a/b/k.cu, as b/k.cu and as k.cu. */
static void try_tails_in(struct search *search, const char *folder, const char *path)
{
    for (const char *tail = path; folder && tail && !search->reason; tail = strchr(tail, '/')) {
        tail += strspn(tail, "/");
        try_in(search, folder, tail);
    }
}

static void look_for(struct search *search, const char *path)
{
    const struct source_finder *finder = search->finder;
    if (strlen(path) >= PATH_MAX)
        return;
    for (size_t i = 0; i < finder->named_roots.count; i++)
        try_tails_in(search, finder->named_roots.items[i], path);
    try_path(search, path);
    try_tails_in(search, finder->trace_folder, path);
    /* `trim --source-root` leaves paths that start from a folder above the trace. */
    char above[PATH_MAX] = "";
    text_append(above, sizeof above, "%s", finder->trace_folder && *path != '/' ? finder->trace_folder : "");
    for (char *slash; (slash = strrchr(above, '/'));) {
        *slash = '\0';
        try_in(search, above, path);
    }
    if (search->hash)
        try_tails_in(search, finder->working_folder, path);
}

/* Without a hash, the words are the same whether or not the file exists. */
static const char *why_not_shown(const struct search *search, const char *path)
{
    if (!path_has_source_ending(path))
        return "the trace names no source file";
    if (!search->hash)
        return "no such source lies under the trace's folder or the working folder; --source-root DIR names another";
    if (!search->hash->is_known)
        return "tracing did not find it to be this kernel's source; if it is, name its folder with --source-root DIR";
    return search->saw_other_text
               ? "it has changed since tracing; trace the program again"
               : "it was not found; put it beside the trace, or name its folder with --source-root DIR";
}

/* A new string, without the line's end. */
static char *without_tabs(const char *line)
{
    size_t bytes = min_u64(strcspn(line, "\r\n"), MAX_LINE_BYTES), column = 0;
    char *text = allocated(calloc(TAB_COLUMNS * bytes + 1, 1));
    for (const char *at = line; at < line + bytes; at++) {
        do
            text[column++] = *at == '\t' ? ' ' : *at;
        while (*at == '\t' && column % TAB_COLUMNS);
    }
    return text;
}

void source_text_load(struct source_text *text, const struct source_finder *finder, const struct code *code,
                      uint32_t file)
{
    const char *path = code->files[file];
    if (text->traced_path == path)
        return;
    source_text_free(text);
    struct search search = {finder, .hash = code->file_hashes ? &code->file_hashes[file] : NULL};
    look_for(&search, path);
    *text = (struct source_text){path, .reason = search.reason ? search.reason : why_not_shown(&search, path)};
    if (!search.reason)
        return;
    text->real_path = allocated(strdup(search.file.real_path));
    char *rest = search.file.text + text_mark_bytes(search.file.text);
    while (rest && *rest)
        push_or_exit(&text->lines, without_tabs(strsep(&rest, "\n")));
    free(search.file.text);
}

void source_text_free(struct source_text *text)
{
    array_free_all(&text->lines);
    free(text->real_path);
}

static bool has_line(const struct source_text *text, uint32_t line)
{
    return line && line <= text->lines.count;
}

const char *source_text_line(const struct source_text *text, uint32_t line)
{
    return has_line(text, line) ? text->lines.items[line - 1] : "";
}

const char *source_text_embed(const struct source_text *text, uint32_t line, struct source_finder *finder)
{
    if (!has_line(text, line))
        return "";
    size_t at = 0;
    while (at < finder->embedded.count && strcmp(finder->embedded.items[at].real_path, text->real_path) != 0)
        at++;
    if (at == finder->embedded.count)
        push_or_exit(&finder->embedded,
                     (struct embedded_source){allocated(strdup(text->real_path)), .reason = text->reason});
    push_or_exit(&finder->embedded.items[at].lines, line);
    return source_text_line(text, line);
}

char *source_shown_path(const struct source_finder *finder, const char *real_path)
{
    char home[PATH_MAX];
    const char *variable = getenv("HOME"), *relative = path_below(finder->working_folder, real_path);
    const char *in_home = variable && realpath(variable, home) ? path_below(home, real_path) : NULL;
    if (in_home && (!relative || strlen(in_home) < strlen(relative)))
        return allocated(text_format("~/%s", in_home));
    return allocated(strdup(relative ? relative : real_path));
}
