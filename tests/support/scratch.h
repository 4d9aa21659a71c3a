/* Files that a test makes, in a folder that is removed when the tests end. */
#ifndef TESTS_SUPPORT_SCRATCH_H
#define TESTS_SUPPORT_SCRATCH_H

/* The path stays valid until the tests end. */
const char *scratch_path(const char *name);

/* Writes the text, and gives its scratch_path. */
const char *scratch_file(const char *name, const char *text);

#endif
