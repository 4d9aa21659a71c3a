/* Converts between .wct traces and Accel-Sim's text traces. A failure leaves no output behind. */
#ifndef FRONTEND_ACCELSIM_ACCELSIM_H
#define FRONTEND_ACCELSIM_ACCELSIM_H

#include "frontend/accelsim/notes.h"
#include "traces/reader.h"

/* Whether the name is that of a list, of one kernel's file, or of a folder that has a list. */
bool accelsim_takes(const char *path);

bool accelsim_import(const char *path, const char *trace_path, struct accelsim_notes *notes, struct error *error);

/* Writes kernelslist.g and a file for each launch. The folder is made if need be. */
bool accelsim_export(struct trace *trace, const char *folder, struct accelsim_notes *notes, struct error *error);

#endif
