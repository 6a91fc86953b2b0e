#include "plot.h"
#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <tiller/io.h>
#include <unistd.h>

/* The script holds no text of the user's, and Tiller writes the file itself. */
static const char setup[] = "set terminal svg size 720,440 background 'white' noenhanced\n"
                            "set xlabel 'n'; set ylabel 'GFLOP/s'\n"
                            "set logscale x 2; set yrange [0:*]; set grid; set key below\n";

static outcome run_gnuplot(FILE *script, FILE *picture) {
    if (!script || !picture || fflush(script) != 0 || fseek(script, 0, SEEK_SET) != 0)
        return fail(MACHINE_FAILED, "--plot: no temporary file: %s", strerror(errno));
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, fileno(script), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, fileno(picture), STDOUT_FILENO);
    pid_t child;
    int status =
        posix_spawnp(&child, "gnuplot", &files, NULL, (char *[]){"gnuplot", "-d", NULL}, environ);
    posix_spawn_file_actions_destroy(&files);
    if (status != 0)
        return fail(BAD_INPUT, "--plot needs gnuplot (the package gnuplot-nox): %s",
                    strerror(status));
    if (waitpid(child, &status, 0) != child || status != 0)
        return fail(MACHINE_FAILED, "--plot: gnuplot failed");
    return DONE;
}

static outcome save(const char *path, FILE *picture) {
    const off_t size = lseek(fileno(picture), 0, SEEK_END);
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fileno(picture), 0);
    if (bytes == MAP_FAILED)
        return fail(MACHINE_FAILED, "--plot: gnuplot drew nothing");
    const outcome saved = outcome_of(tl_save_bytes(path, bytes, size));
    munmap(bytes, size);
    return saved;
}

static const char *text_at(json_object *rows, size_t index, const char *key) {
    return json_object_get_string(
        json_object_object_get(json_object_array_get_idx(rows, index), key));
}

/* The rows of one operation are adjacent, and make one block of data and a curve for each device.
 */
static void write_curves(FILE *script, json_object *rows, const char *device) {
    const size_t count = json_object_array_length(rows);
    fputs("$speeds << END\n", script);
    for (size_t k = 0; k < count; k++) {
        const bool starts =
            k == 0 || strcmp(text_at(rows, k, "op"), text_at(rows, k - 1, "op")) != 0;
        fprintf(script, "%s%s %s %s\n", starts && k ? "\n\n" : "", text_at(rows, k, "n"),
                text_at(rows, k, "cpu_gflops"), text_at(rows, k, "gflops"));
    }
    fputs("END\nplot ", script);
    for (size_t k = 0, block = 0; k < count; k++) {
        const char *name = text_at(rows, k, "op");
        if (k > 0 && strcmp(name, text_at(rows, k - 1, "op")) == 0)
            continue;
        for (int side = 0; side < (device ? 2 : 1); side++)
            fprintf(script,
                    "%s$speeds index %zu using 1:%d smooth unique with linespoints "
                    "linewidth 2 title '%s on %s'",
                    block || side ? ", " : "", block, 2 + side, name, side ? device : "cpu");
        block++;
    }
    fputs("\n", script);
}

/* Without rows it only tries gnuplot. */
outcome write_plot(const char *path, json_object *rows, const char *device,
                   const char *arithmetic) {
    FILE *script = tmpfile(), *picture = tmpfile();
    if (script)
        fprintf(script, "%sset title '%s, copies included'\n", setup, arithmetic);
    if (script && rows)
        write_curves(script, rows, device);
    outcome so_far = run_gnuplot(script, picture);
    if (so_far == DONE && rows)
        so_far = save(path, picture);
    if (script)
        fclose(script);
    if (picture)
        fclose(picture);
    return so_far;
}

outcome check_plot(const char *path) {
    const char *extension = strrchr(path, '.');
    if (!extension || strcasecmp(extension, ".svg") != 0)
        return fail(BAD_INPUT, "--plot writes SVG, so the name must end in .svg, unlike %s", path);
    TRY(outcome_of(tl_save_bytes(path, NULL, 0)));
    return write_plot(path, NULL, NULL, "");
}
