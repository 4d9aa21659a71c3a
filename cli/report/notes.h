/* The notes of all of a report's predictions, each once. */
#ifndef CLI_REPORT_NOTES_H
#define CLI_REPORT_NOTES_H

#include "cli/report/report.h"

/* Each goes after the word "Note": ": TEXT" if every result has it, or else " for t4, l4: TEXT". */
struct note_list {
    ARRAY(char *) notes;
};

struct note_list notes_of(const struct report *report);
void note_list_free(struct note_list *list);

#endif
