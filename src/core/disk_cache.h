/* Compiled kernels on disk, in $TILLER_CACHE, else $XDG_CACHE_HOME/tiller, else ~/.cache/tiller.
 * Any failure only costs a compilation. */
#ifndef TILLER_CORE_DISK_CACHE_H
#define TILLER_CORE_DISK_CACHE_H

#include "core/backend.h"

/* Its data are null unless a whole entry for exactly this compiler and text exists. */
tl_binary tl_read_cache(const char *compiler, const char *text);
void tl_write_cache(const char *compiler, const char *text, tl_binary binary);

#endif
