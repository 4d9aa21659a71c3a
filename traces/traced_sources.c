#include "traces/traced_sources.h"

#include "common/text.h"
#include "traces/source_file.h"

#include <ctype.h>
#include <regex.h>
#include <string.h>

/* CUDA's own words, or a library's macro for them, such as CUTLASS_DEVICE or KOKKOS_INLINE_FUNCTION. */
#define CUDA_MARKS "__(global|device)__|threadIdx|[A-Z_](DEVICE|INLINE|LAMBDA)(_FUNC|_FUNCTION)?\\b"
/* A decorator or a call such as triton.jit, cuda.jit or cute.kernel. */
#define PYTHON_MARKS "^[ \t]*@[[:alnum:]_.]*(jit|kernel)\\b|\\.jit\\("

bool compiled_files_add(struct compiled_files *files, const char *path)
{
    struct stat status;
    return stat(path, &status) != 0 || array_push(files, status);
}

/* Copies one name without make's escapes, and gives what follows it. */
static const char *take_name(const char *rules, char *name)
{
    for (; *rules && !isspace((unsigned char)*rules); rules++) {
        bool is_escape = (*rules == '\\' && rules[1] && strchr(" \t#:", rules[1])) || text_starts_with(rules, "$$");
        rules += is_escape;
        *name++ = *rules;
    }
    *name = '\0';
    return rules + (*rules != '\0');
}

bool compiled_files_add_rules(struct compiled_files *files, const char *rules)
{
    char *name = malloc(strlen(rules) + 1);
    bool ok = name;
    while (ok && *rules) {
        rules = take_name(rules, name);
        ok = compiled_files_add(files, name);
    }
    free(name);
    return ok;
}

static bool was_compiled(const struct stat *now, const struct compiled_files *compiled)
{
    FOR_EACH (then, compiled)
        if (then->st_dev == now->st_dev && then->st_ino == now->st_ino)
            return then->st_size == now->st_size && !memcmp(&then->st_mtim, &now->st_mtim, sizeof now->st_mtim);
    return false;
}

static bool is_python(const struct source_file *file)
{
    return !strcasecmp(strrchr(file->real_path, '.'), ".py");
}

static bool declares_gpu_code(const struct source_file *file)
{
    regex_t marks;
    if (regcomp(&marks, is_python(file) ? PYTHON_MARKS : CUDA_MARKS, REG_EXTENDED | REG_NOSUB | REG_NEWLINE) != 0)
        return false;
    bool declares = regexec(&marks, file->text, 0, NULL, 0) == 0;
    regfree(&marks);
    return declares;
}

static bool is_source(const struct source_file *file, const struct compiled_files *compiled)
{
    if (!compiled || !compiled->run_start.tv_sec)
        return compiled && compiled->count ? was_compiled(&file->status, compiled) : declares_gpu_code(file);
    struct timespec written = file->status.st_mtim, start = compiled->run_start;
    bool is_older = written.tv_sec != start.tv_sec ? written.tv_sec < start.tv_sec : written.tv_nsec <= start.tv_nsec;
    return declares_gpu_code(file) && (!is_python(file) || is_older || was_compiled(&file->status, compiled));
}

struct source_hash traced_source_hash(const char *path, const struct compiled_files *compiled)
{
    struct source_hash hash = {0};
    struct source_file file;
    if (!source_file_read(path, &file))
        return hash;
    if (is_source(&file, compiled))
        hash = source_hash_of(file.text, file.bytes);
    free(file.text);
    return hash;
}
