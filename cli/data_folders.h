/* Finds the data that comes with the program, in a source tree or an installation. */
#ifndef CLI_DATA_FOLDERS_H
#define CLI_DATA_FOLDERS_H

#include <limits.h>
#include <stdbool.h>

/* `relative` is the folder's path in the source tree, which `make install` keeps under share/warpclock. */
bool find_data_folder(const char *relative, char path[PATH_MAX]);

#endif
