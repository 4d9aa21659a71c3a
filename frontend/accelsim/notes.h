/* What an import or an export left out or guessed. Each kind is said once, with the first place where it happened. */
#ifndef FRONTEND_ACCELSIM_NOTES_H
#define FRONTEND_ACCELSIM_NOTES_H

enum accelsim_note {
    NOTE_SKIPPED_COMMAND,
    NOTE_EXTRA_FIELDS,
    NOTE_BAD_REGISTERS,
    NOTE_BAD_TARGET,
    NOTE_MISSING_WORK,
    NOTE_NAMED_BARRIER,
    NOTE_MBARRIER,
    NOTE_REMOTE_STORE,
    NOTE_ASYNCHRONOUS,
    NOTE_CLUSTER,
    NOTE_SEVERAL_GPUS,
    NOTE_UNTRACED,
    NOTE_LIBRARY_CALL,
    NOTE_NEWER_TARGET,
    NOTE_ADDED_EXIT,
    ACCELSIM_NOTE_COUNT
};

/* Starts zeroed. A kind that did not happen stays empty. */
struct accelsim_notes {
    char texts[ACCELSIM_NOTE_COUNT][512];
};

void accelsim_note(struct accelsim_notes *notes, enum accelsim_note kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
