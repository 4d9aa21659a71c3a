#include "cli/sweep/slurm.h"

#include "cli/output/terminal.h"
#include "common/child.h"
#include "common/new_file.h"
#include "common/text.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static void write_word(FILE *script, const char *prefix, const char *word)
{
    fprintf(script, " %s'", prefix);
    for (; *word; word++)
        fprintf(script, *word == '\'' ? "'\\''" : "%.1s", word);
    fputc('\'', script);
}

static bool is_for_tasks(const char *option)
{
    static const char *const own[] = {"slurm", "sbatch", "tasks", "state", "json", "csv", "html"};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        if (!strcmp(option, own[i]))
            return false;
    return true;
}

static void write_script(FILE *script, const struct arguments *arguments, const char *program, const char *folder,
                         uint64_t task_count)
{
    fputs("#!/bin/sh\nexec", script);
    write_word(script, "", program);
    fprintf(script, " sweep --part \"$SLURM_ARRAY_TASK_ID/%" PRIu64 "\"", task_count);
    write_word(script, "--state=", folder);
    for (size_t i = 0; i < arguments->options.count; i++) {
        const struct given_option *option = &arguments->options.items[i];
        if (!is_for_tasks(option->name))
            continue;
        fprintf(script, " --%s", option->name);
        if (*option->value)
            write_word(script, "", option->value);
    }
    for (size_t i = 0; i < arguments->operands.count; i++)
        write_word(script, "", arguments->operands.items[i]);
    for (char **word = arguments->program; *word; word++)
        write_word(script, word == arguments->program ? "-- " : "", *word);
    fputc('\n', script);
}

/* Slurm reads % in a log's path as the start of a field. */
static char *log_option(const char *folder)
{
    char *option = allocated(malloc(2 * strlen(folder) + 32)), *end = stpcpy(option, "--output=");
    for (; *folder; folder++)
        end += sprintf(end, *folder == '%' ? "%%%%" : "%.1s", folder);
    stpcpy(end, "/task-%a.log");
    return option;
}

/* sbatch fails both for a refusal and for a failed task, but prints a job's number only for the second. */
static bool submit(char **words, struct error *error)
{
    FILE *printed = tmpfile();
    if (!printed)
        return fail(error, "cannot make a temporary file: %s; free some room in /tmp", strerror(errno));
    struct child sbatch = {.arguments = words, .output = fileno(printed)};
    bool has_started = child_run(&sbatch, error);
    char job[32] = "";
    bool is_submitted = pread(fileno(printed), job, sizeof job - 1, 0) > 0;
    fclose(printed);
    job[strspn(job, "0123456789")] = '\0';
    if (!has_started)
        return fail(error, "cannot run sbatch; use --slurm on a cluster's login node, or leave it out");
    if (sbatch.was_interrupted && is_submitted)
        return fail(error, "Slurm job %s goes on; run the same command once it has ended, or 'scancel %s'", job, job);
    return is_submitted || fail(error, "sbatch took no job; mend what it names with --sbatch OPTION or --tasks N");
}

static bool submit_script(const struct arguments *arguments, const char *folder, char *script, uint64_t task_count,
                          struct error *error)
{
    char array[48] = "", *log = log_option(folder);
    text_append(array, sizeof array, "--array=0-%" PRIu64, task_count - 1);
    char *const own[] = {"sbatch", "--wait", "--parsable", "--job-name=warpclock", array, log};
    ARRAY(char *) words = {0};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        push_or_exit(&words, own[i]);
    const char *option;
    for (size_t at = 0; (option = option_next(arguments, "sbatch", &at));)
        push_or_exit(&words, (char *)option);
    push_or_exit(&words, script);
    push_or_exit(&words, NULL);
    bool is_done = submit(words.items, error);
    array_free(&words);
    free(log);
    return is_done;
}

bool slurm_run(const struct arguments *arguments, const char *state_folder, uint64_t task_count, struct error *error)
{
    char program[PATH_MAX], folder[PATH_MAX];
    if (!realpath("/proc/self/exe", program) || !realpath(state_folder, folder))
        return fail(error, "cannot find this program or %s: %s; run it again", state_folder, strerror(errno));
    char *path = allocated(text_format("%s/task.sh", folder));
    struct new_file script = {0};
    bool is_done = new_file_begin(&script, path, error);
    if (is_done)
        write_script(script.stream, arguments, program, folder, task_count);
    is_done = is_done && new_file_commit(&script, error) && submit_script(arguments, folder, path, task_count, error);
    new_file_free(&script);
    free(path);
    return is_done;
}
