#include "frontend/accelsim/notes.h"

#include <stdarg.h>
#include <stdio.h>

void accelsim_note(struct accelsim_notes *notes, enum accelsim_note kind, const char *format, ...)
{
    if (*notes->texts[kind])
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(notes->texts[kind], sizeof notes->texts[kind], format, arguments);
    va_end(arguments);
}
