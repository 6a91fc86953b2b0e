#include "core/disk_cache.h"
#include "core/hash.h"
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

/* A file holds the compiler and the text, each with its final 0, the binary, and the binary's hash.
 * The name is only a hash, so the first two are compared in full. */

static bool entry_path(const char *compiler, const char *text, char path[PATH_MAX]) {
    const char *own = secure_getenv("TILLER_CACHE"), *xdg = secure_getenv("XDG_CACHE_HOME");
    const char *folder = secure_getenv("HOME"), *below = "/.cache/tiller";
    if (own && *own)
        folder = strcmp(own, "off") == 0 ? NULL : own, below = "";
    else if (xdg && *xdg == '/')
        folder = xdg, below = "/tiller";
    const uint64_t name = tl_hash(text, strlen(text), tl_hash(compiler, strlen(compiler), 0));
    return folder && *folder &&
           snprintf(path, PATH_MAX, "%s%s/%016" PRIx64, folder, below, name) < PATH_MAX;
}

static tl_binary parse(char *contents, size_t size, const char *compiler, const char *text) {
    const size_t first = strlen(compiler) + 1, key = first + strlen(text) + 1;
    uint64_t hash;
    if (size > key + sizeof hash && memcmp(contents, compiler, first) == 0 &&
        memcmp(contents + first, text, key - first) == 0) {
        size -= key + sizeof hash;
        memcpy(&hash, contents + key + size, sizeof hash);
        if (hash == tl_hash(contents + key, size, 0))
            return (tl_binary){memmove(contents, contents + key, size), size};
    }
    free(contents);
    return (tl_binary){0};
}

tl_binary tl_read_cache(const char *compiler, const char *text) {
    char path[PATH_MAX];
    FILE *file = entry_path(compiler, text, path) ? fopen(path, "rbe") : NULL;
    if (!file)
        return (tl_binary){0};
    /* An entry is code that will run, so another user's is not trusted. */
    struct stat facts;
    const bool trusted = fstat(fileno(file), &facts) == 0 && S_ISREG(facts.st_mode) &&
                         (facts.st_uid == geteuid() || facts.st_uid == 0);
    char *contents = trusted ? malloc(facts.st_size + 1) : NULL;
    const size_t size = contents ? fread(contents, 1, facts.st_size, file) : 0;
    fclose(file);
    return parse(contents, size, compiler, text);
}

static void make_folders(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

void tl_write_cache(const char *compiler, const char *text, tl_binary binary) {
    char path[PATH_MAX], temporary[PATH_MAX + 8];
    if (!entry_path(compiler, text, path))
        return;
    make_folders(path);
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
    const int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0)
        return;
    const uint64_t hash = tl_hash(binary.data, binary.size, 0);
    const struct iovec pieces[] = {{(void *)compiler, strlen(compiler) + 1},
                                   {(void *)text, strlen(text) + 1},
                                   {binary.data, binary.size},
                                   {(void *)&hash, sizeof hash}};
    const ssize_t size = pieces[0].iov_len + pieces[1].iov_len + binary.size + sizeof hash;
    const bool written = writev(descriptor, pieces, 4) == size;
    if (close(descriptor) != 0 || !written || rename(temporary, path) != 0)
        unlink(temporary);
}
