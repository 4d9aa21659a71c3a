#include "cli/sweep/slurm.h"

#include "cli/output/files.h"
#include "cli/output/terminal.h"
#include "common/child.h"
#include "common/new_file.h"
#include "common/text.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

struct job_array {
    const struct arguments *arguments;
    uint64_t task_count;
    char program[PATH_MAX], folder[PATH_MAX], working_folder[PATH_MAX];
    char *stem; /* of its files, which other sweeps in that folder do not share */
};

static void write_word(FILE *script, const char *prefix, const char *word)
{
    fprintf(script, " %s'", prefix);
    for (; *word; word++)
        fprintf(script, *word == '\'' ? "'\\''" : "%.1s", word);
    fputc('\'', script);
}

/* The tasks print nothing, and are given traces in place of sources. */
static bool is_for_tasks(const char *option)
{
    static const char *const kept[] = {"vary",  "sensitivity", "model", "arch", "set",    "clock",
                                       "cache", "kernel",      "fast",  "ops",  "threads"};
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        if (!strcmp(option, kept[i]))
            return true;
    return false;
}

/* Without a task plugin, Slurm does not bind a task to its cores, so the task cannot count them. */
static void write_script(FILE *script, const struct job_array *job)
{
    const struct arguments *arguments = job->arguments;
    fputs("#!/bin/sh\ncd", script);
    write_word(script, "", job->working_folder);
    fputs(" && exec", script);
    write_word(script, "", job->program);
    fprintf(script, " sweep --part \"$SLURM_ARRAY_TASK_ID/%" PRIu64 "\"", job->task_count);
    if (!option_is_given(arguments, "threads"))
        fputs(" --threads \"${SLURM_CPUS_ON_NODE:-1}\"", script);
    write_word(script, "--state=", job->folder);
    write_word(script, "--traces=", job->stem);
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
    fputc('\n', script);
}

static bool share_trace(const struct input *input, const char *stem, size_t number, struct error *error)
{
    if (!input->converted)
        return true;
    char *path = study_trace_path(stem, number);
    struct new_file copy = {0};
    bool is_shared = new_file_begin(&copy, path, error) && copy_file(input->path, &copy, error);
    new_file_free(&copy);
    free(path);
    return is_shared;
}

/* A program need not do the same twice, and the nodes need not have nvcc, so they replay the runs that were made here.
 */
static bool share_traces(const struct study *study, const struct reruns *reruns, const char *stem, struct error *error)
{
    bool is_shared = true;
    for (size_t i = 0; is_shared && i < study->count; i++)
        is_shared = share_trace(&study->inputs[i], stem, i, error);
    for (size_t i = 0; is_shared && i < reruns->runs.count; i++)
        is_shared = share_trace(&reruns->runs.items[i]->input, stem, reruns->runs.items[i]->number, error);
    return is_shared;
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
    if (sbatch.was_interrupted)
        return fail(error, "interrupted; 'squeue --name warpclock' shows whether a job goes on");
    return is_submitted || fail(error, "sbatch took no job; mend what it names with --sbatch OPTION or --tasks N");
}

/* Slurm reads % in a log's path as the start of a field. A backslash turns all fields off, so the tasks share a log. */
static char *log_option(const char *folder)
{
    bool has_fields = !strchr(folder, '\\');
    char *option = allocated(malloc(2 * strlen(folder) + 32)), *end = stpcpy(option, "--output=");
    for (; *folder; *end++ = *folder++)
        if (*folder == (has_fields ? '%' : '\\'))
            *end++ = *folder;
    stpcpy(end, has_fields ? "/task-%a.log" : "/tasks.log");
    return option;
}

static bool submit_script(const struct job_array *job, char *script, struct error *error)
{
    char array[48] = "", *log = log_option(job->folder);
    text_append(array, sizeof array, "--array=0-%" PRIu64, job->task_count - 1);
    char *const own[] = {"sbatch", "--wait", "--parsable", "--job-name=warpclock", "--open-mode=append", array, log};
    ARRAY(char *) words = {0};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        push_or_exit(&words, own[i]);
    const char *option;
    for (size_t at = 0; (option = option_next(job->arguments, "sbatch", &at));)
        push_or_exit(&words, (char *)option);
    push_or_exit(&words, script);
    push_or_exit(&words, NULL);
    bool is_done = submit(words.items, error);
    array_free(&words);
    free(log);
    return is_done;
}

bool slurm_run(const struct arguments *arguments, const struct study *study, const struct reruns *reruns,
               const struct state *state, uint64_t task_count, struct error *error)
{
    struct job_array job = {arguments, .task_count = task_count};
    if (!realpath("/proc/self/exe", job.program) || !realpath(state->folder, job.folder) ||
        !realpath(".", job.working_folder))
        return fail(error, "cannot find this program or %s: %s; run it again", state->folder, strerror(errno));
    job.stem = allocated(text_format("%s/sweep-%016" PRIx64, job.folder, state->key));
    char *path = allocated(text_format("%s.sh", job.stem));
    struct new_file script = {0};
    bool is_done = share_traces(study, reruns, job.stem, error) && new_file_begin(&script, path, error);
    if (is_done)
        write_script(script.stream, &job);
    is_done = is_done && new_file_commit(&script, error) && submit_script(&job, path, error);
    new_file_free(&script);
    free(path);
    free(job.stem);
    return is_done;
}
