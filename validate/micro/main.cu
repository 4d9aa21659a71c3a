/* warpclock-micro [--list] [TOPIC|TOPIC.EXPERIMENT|all]...: runs microbenchmarks and prints `name,value,unit` rows.
 * They run in a child process, and a new child goes on after one that faults or hangs. */
#include "validate/micro/harness.cuh"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr unsigned START_LIMIT_S = 60, EXPERIMENT_LIMIT_S = 20;

struct Progress {
    size_t next;
    bool gpu_opened;
};

static std::vector<Experiment> &experiments()
{
    static std::vector<Experiment> all;
    return all;
}

bool register_experiment(const Experiment &experiment)
{
    experiments().push_back(experiment);
    return true;
}

/* `all` leaves out the energy topic, which holds the card at full power for many seconds. */
static bool selects(const std::string &word, const std::string &name)
{
    std::string topic = name.substr(0, name.find('.'));
    return word == name || word == topic || (word == "all" && topic != "energy");
}

[[noreturn]] static void run_from(const std::vector<Experiment> &chosen, Progress *progress)
{
    alarm(START_LIMIT_S);
    open_gpu();
    progress->gpu_opened = true;
    for (; progress->next < chosen.size(); progress->next++) {
        const Experiment &experiment = chosen[progress->next];
        auto start = std::chrono::steady_clock::now();
        alarm(EXPERIMENT_LIMIT_S);
        run_experiment(experiment);
        std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
        fprintf(stderr, "[%zu/%zu] %s %.2f s\n", progress->next + 1, chosen.size(), experiment.name, took.count());
    }
    _exit(0);
}

static int run_all(const std::vector<Experiment> &chosen)
{
    void *page = mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return perror("mmap"), 1;
    Progress *progress = (Progress *)page;
    int failures = 0;
    puts("name,value,unit");
    while (progress->next < chosen.size()) {
        fflush(stdout);
        progress->gpu_opened = false;
        pid_t child = fork();
        if (child == 0)
            run_from(chosen, progress);
        if (child < 0 || waitpid(child, nullptr, 0) < 0)
            return perror("fork"), 1;
        if (!progress->gpu_opened) {
            fputs("no usable NVIDIA GPU; check the card and its driver with nvidia-smi\n", stderr);
            return 1;
        }
        if (progress->next < chosen.size()) {
            fprintf(stderr, "%s failed\n", chosen[progress->next++].name);
            failures++;
        }
    }
    return failures > 0;
}

int main(int argc, char **argv)
{
    std::vector<std::string> words(argv + 1, argv + argc);
    std::stable_sort(experiments().begin(), experiments().end(), [](const Experiment &a, const Experiment &b) {
        return strncmp(a.name, b.name, strcspn(a.name, ".") + 1) < 0;
    });
    if (words.empty())
        words.push_back("all");
    if (words[0] == "--list") {
        for (const Experiment &experiment : experiments())
            puts(experiment.name);
        return 0;
    }
    std::vector<Experiment> chosen;
    for (const std::string &word : words) {
        size_t before = chosen.size();
        for (const Experiment &experiment : experiments())
            if (selects(word, experiment.name))
                chosen.push_back(experiment);
        if (chosen.size() == before) {
            fprintf(stderr, "no topic or experiment is called '%s'; see --list\n", word.c_str());
            return 2;
        }
    }
    return run_all(chosen);
}
