/* The release's number. */
#ifndef COMMON_VERSION_H
#define COMMON_VERSION_H

#define WARPCLOCK_VERSION "0.1.0"

#endif
