#include "cli/sweep/state.h"

#include "archs/values.h"
#include "cli/output/terminal.h"
#include "cli/sweep/result_file.h"
#include "common/text.h"
#include "traces/coding.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t add_text(uint64_t hash, const char *text)
{
    return mix_bits(hash) ^ hash_bytes(text, strlen(text));
}

static uint64_t hash_file(const char *path)
{
    char buffer[64 << 10];
    uint64_t hash = 1;
    FILE *file = fopen(path, "rbe");
    for (size_t bytes; file && (bytes = fread(buffer, 1, sizeof buffer, file));)
        hash = mix_bits(hash) ^ hash_bytes(buffer, bytes);
    if (file)
        fclose(file);
    return hash;
}

static uint64_t name_points(struct state *state, const struct batch_options *options)
{
    uint64_t shared = mix_bits(hash_file("/proc/self/exe")) + 2 * (uint64_t)options->cache + options->is_fast,
             of_input = 0, of_all = 0;
    shared = add_text(shared, options->kernel_pattern ? options->kernel_pattern : "");
    for (size_t i = 0; i < state->count; i++) {
        const struct prediction *point = &state->points[i];
        if (point->input->path && (!i || point->input != point[-1].input))
            of_input = hash_file(point->input->path);
        uint64_t key = mix_bits(shared) ^ of_input;
        for (size_t p = 0; p < parameter_count; p++)
            key = add_text(key, parameter_format(&parameters[p], &point->card->arch).text);
        state->keys[i] = key;
        of_all = mix_bits(of_all) ^ key;
    }
    return of_all;
}

static char *cache_folder(uint64_t key)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    bool has_cache = cache && *cache;
    return text_format("%s%s/warpclock/sweep-%016" PRIx64,
                       has_cache ? cache
                       : home    ? home
                                 : ".",
                       has_cache ? "" : "/.cache", key);
}

static bool make_folders(char *path, struct error *error)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
    return ((mkdir(path, 0777) == 0 || errno == EEXIST) && access(path, W_OK | X_OK) == 0) ||
           fail(error, "cannot keep the sweep's points in %s: %s; name a folder with --state", path, strerror(errno));
}

bool state_open(struct state *state, const char *folder, const struct batch_options *options, struct prediction *points,
                size_t count, struct error *error)
{
    *state = (struct state){.is_temporary = !folder,
                            .points = points,
                            .count = count,
                            .keys = allocated(calloc(count, sizeof *state->keys))};
    uint64_t key = name_points(state, options);
    state->folder = allocated(folder ? strdup(folder) : cache_folder(key));
    return make_folders(state->folder, error);
}

static char *path_of(const struct state *state, const struct prediction *point)
{
    return allocated(text_format("%s/%016" PRIx64 ".point", state->folder, state->keys[point - state->points]));
}

size_t state_load(struct state *state, bool takes_failures)
{
    size_t count = 0;
    for (struct prediction *point = state->points; point < state->points + state->count; point++) {
        char *path = path_of(state, point);
        struct prediction saved = *point;
        if (!point->is_done && result_file_read(path, &saved)) {
            bool is_taken = takes_failures || !saved.failure;
            count += is_taken;
            if (is_taken)
                *point = saved;
            else
                prediction_free(&saved);
        }
        free(path);
    }
    return count;
}

void state_save(void *context, const struct prediction *point)
{
    struct state *state = context;
    char *path = path_of(state, point);
    if (!*state->failure.message)
        result_file_write(path, point, &state->failure);
    free(path);
}

void state_forget(struct state *state)
{
    DIR *folder = state->is_temporary ? opendir(state->folder) : NULL;
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    rmdir(state->folder);
}

void state_free(struct state *state)
{
    free(state->folder);
    free(state->keys);
}
