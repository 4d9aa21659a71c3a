/* Threads take jobs from one queue, longest first, so that none is left alone with a long one at the end. */
#include "common/jobs.h"

#include "common/numbers.h"
#include "common/order.h"

#include <pthread.h>

struct queue {
    const struct job_list *list;
    void (*report_progress)(double done);
    pthread_mutex_t lock; /* guards what follows */
    size_t next;
    uint64_t total_size, done_size;
};

static void *work(void *context)
{
    struct queue *queue = context;
    pthread_mutex_lock(&queue->lock);
    while (queue->next < queue->list->jobs.count) {
        const struct job *job = &queue->list->jobs.items[queue->next++];
        pthread_mutex_unlock(&queue->lock);
        job->run(job->subject);
        pthread_mutex_lock(&queue->lock);
        queue->done_size += job->size;
        if (queue->report_progress && queue->total_size)
            queue->report_progress((double)queue->done_size / (double)queue->total_size);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

static int longest_first(const void *left, const void *right)
{
    const struct job *a = left, *b = right;
    return ORDER(b->size, a->size);
}

/* The caller works too, so a thread that cannot start costs only time. */
void jobs_run(struct job_list *list, unsigned threads, void (*report_progress)(double done))
{
    if (list->jobs.count == 0)
        return;
    struct queue queue = {list, report_progress, .lock = PTHREAD_MUTEX_INITIALIZER};
    array_sort(&list->jobs, longest_first);
    for (size_t i = 0; i < list->jobs.count; i++)
        queue.total_size += list->jobs.items[i].size;

    ARRAY(pthread_t) others = {0};
    size_t wanted = min_u64(threads, list->jobs.count);
    if (array_reserve(&others, wanted))
        while (others.count + 1 < wanted && pthread_create(&others.items[others.count], NULL, work, &queue) == 0)
            others.count++;
    work(&queue);
    for (size_t i = 0; i < others.count; i++)
        pthread_join(others.items[i], NULL);
    array_free(&others);
    array_free(&list->jobs);
}
