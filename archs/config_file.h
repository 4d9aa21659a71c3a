/* One config file, parsed by libconfig into a flat list of settings. It knows nothing of what the keys mean. */
#ifndef ARCHS_CONFIG_FILE_H
#define ARCHS_CONFIG_FILE_H

#include "common/array.h"
#include "common/error.h"

struct setting {
    char *key;     /* with its groups: "l2.size" */
    char *value;   /* as text; a list's items are separated by commas */
    char *comment; /* on its line, or "" */
    unsigned line;
};

struct config_file {
    ARRAY(struct setting) settings;
};

/* `file` starts zeroed, and needs config_file_free even after a failure. `label` names the text in messages. */
bool config_file_parse(const char *label, const char *text, struct config_file *file, struct error *error);
bool config_file_read(const char *path, struct config_file *file, struct error *error);
void config_file_free(struct config_file *file);

/* NULL if the file does not give it. */
const struct setting *config_file_find(const struct config_file *file, const char *key);

#endif
