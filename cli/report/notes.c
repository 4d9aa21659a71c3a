#include "cli/report/notes.h"

#include "cli/output/terminal.h"
#include "cli/report/sweep.h"
#include "common/text.h"

#include <string.h>

/* A sweep can have a note of its own for every point. */
enum { MAX_NOTES = 50 };

static bool has_note(const struct prediction *prediction, const char *note)
{
    for (size_t i = 0; i < prediction->result.notes.count; i++)
        if (!strcmp(prediction->result.notes.items[i], note))
            return true;
    return false;
}

static struct value_text describe_holders(const struct report *report, const char *note)
{
    struct value_text names = {""};
    size_t holder_count = 0, result_count = 0;
    for (size_t i = 0; i < report->count; i++) {
        const struct prediction *one = &report->predictions[i];
        result_count += !one->failure;
        if (has_note(one, note))
            text_append(names.text, sizeof names.text, "%s%s", holder_count++ ? ", " : " for ",
                        report->kind != REPORT_DIFF ? one->card->arch.name
                        : i                         ? "B"
                                                    : "A");
    }
    if (report->kind == REPORT_GRID || report->kind == REPORT_SENSITIVITY)
        snprintf(names.text, sizeof names.text, " for %zu of %zu points", holder_count, report->count);
    return holder_count == result_count ? (struct value_text){""} : names;
}

static void add_result_notes(struct note_list *list, const struct report *report)
{
    const char *shown[MAX_NOTES];
    size_t count = 0;
    for (const struct prediction *one = report->predictions; one < report->predictions + report->count; one++) {
        for (size_t n = 0; n < one->result.notes.count; n++) {
            const char *note = one->result.notes.items[n];
            size_t at = 0;
            while (at < count && strcmp(shown[at], note) != 0)
                at++;
            if (at == MAX_NOTES) {
                push_or_exit(&list->notes, allocated(strdup(": There are more notes, which --json lists.")));
                return;
            }
            if (at < count)
                continue;
            shown[count++] = note;
            push_or_exit(&list->notes, allocated(text_format("%s: %s", describe_holders(report, note).text, note)));
        }
    }
}

struct note_list notes_of(const struct report *report)
{
    struct note_list list = {0};
    for (size_t key = 0; key < report->varied_count; key++)
        if (key_is_idle(report, key))
            push_or_exit(&list.notes,
                         allocated(text_format(": %s changes no time here.", report->varied[key].parameter->key)));
    add_result_notes(&list, report);
    return list;
}

void note_list_free(struct note_list *list)
{
    array_free_all(&list->notes);
}
