/* Matrices in files: Matrix Market, NumPy's .npy, tables (.csv, .tsv, .txt) and SMS.
 *
 *     tl_dense a;
 *     if (tl_load("a.mtx", &(tl_load_options){.type = TL_F64}, &a) != TL_OK)
 *         fprintf(stderr, "%s\n", tl_error());
 *     tl_tile A = tl_wrap_dense(&a);
 *     ...
 *     tl_free(A);
 *     tl_save("a.npy", NULL, &a);
 *     tl_dense_free(&a);
 *
 * Nothing here depends on the locale. docs/files.md describes the formats and the limits. */
#ifndef TILLER_IO_H
#define TILLER_IO_H

#include <tiller/controller.h>

/* Exact entries that 64 bits cannot hold. Each element is a const char *, such as "-7/2" or an
 * integer of any length, or null for 0. No tile has this type. */
#define TL_TEXT ((tl_type)255)

/* A matrix in host memory, without gaps. */
typedef struct {
    tl_type type; /* a float, integer or modular type, or TL_TEXT */
    tl_order order;
    int64_t rows, cols;
    void *data;             /* from malloc, for the functions that resize or free it */
    struct tl_texts *texts; /* what TL_TEXT elements point into */
} tl_dense;

/* ---- Reading and writing ---- */

typedef enum { TL_DETECT, TL_YES, TL_NO } tl_choice;

/* All zero gives the defaults. */
typedef struct {
    /* A float or modular type to convert to. With 0, an .npy keeps its type, integers in text give
     * TL_I64 or TL_TEXT, fractions TL_TEXT, and other text TL_F64 or TL_C128. TL_TEXT asks for
     * exact entries: it is like 0, but a decimal such as 0.1 gives its fraction, and a float in an
     * .npy the one that its bits mean. */
    tl_type type;
    uint64_t max_bytes; /* for the matrix; 0: the memory that the process may use */

    /* These settle what a table leaves ambiguous. */
    tl_choice header, row_names, decimal_comma;

    /* The callbacks run one at a time, on any thread. */
    void (*note)(void *context, const char *sentence); /* what was skipped or assumed */
    tl_progress_fn *progress;
    void *context;
} tl_load_options;

/* Reads a file, gzipped or not; "-" is standard input. options may be null. TL_BAD_FILE names the
 * line and the cause, and TL_TOO_LARGE the limit. After a failure the matrix is empty. */
TL_API tl_status tl_load(const char *path, const tl_load_options *options, tl_dense *matrix);

typedef struct {
    tl_progress_fn *progress;
    void *context;
} tl_save_options;

/* Writes the format that the extension names, such as .npy or .csv.gz; "-" is a table on standard
 * output. An existing file is replaced only by a complete one. A format that cannot hold the
 * entries exactly gives TL_BAD_TYPE. options may be null. */
TL_API tl_status tl_save(const char *path, const tl_save_options *options, const tl_dense *matrix);

/* Whether tl_save could write there, and, unless type is 0, entries of that type. */
TL_API tl_status tl_can_save(const char *path, tl_type type);

/* Writes any bytes as safely as tl_save does. With null bytes it only says whether it could. */
TL_API tl_status tl_save_bytes(const char *path, const void *bytes, uint32_t size);

/* ---- Matrices in host memory ---- */

/* The bytes that the machine, the control group and the limit on address space allow. */
TL_API uint64_t tl_usable_memory(void);

/* A row-major matrix of zeros. */
TL_API tl_status tl_dense_new(tl_type type, int64_t rows, int64_t cols, tl_dense *matrix);
TL_API void tl_dense_free(tl_dense *matrix);

/* tl_wrap_as of the matrix's data. */
TL_API tl_tile tl_wrap_dense(const tl_dense *matrix);

/* Converts in place to a float type, rounding to nearest, or from whole numbers to TL_I64. If an
 * entry is out of range or would lose its imaginary part, it fails and changes nothing.
 * To a type from tl_mod it reduces integers of any length, whole floats below 2^53, and fractions
 * whose denominators have an inverse. */
TL_API tl_status tl_dense_convert(tl_dense *matrix, tl_type type);

/* Keeps only a block. */
TL_API tl_status tl_dense_crop(tl_dense *matrix, int64_t row, int64_t col, int64_t rows,
                               int64_t cols);

/* Whether an entry is an exact fraction that is no integer. */
TL_API bool tl_dense_has_fractions(const tl_dense *matrix);

/* The real and imaginary parts of an entry, rounded to double. */
TL_API void tl_dense_value(const tl_dense *matrix, int64_t row, int64_t col, double parts[2]);

/* An entry as a table holds it: "-3", "7/2", "0.1", "1.0-2.5j", "nan". A float has the fewest
 * digits that read back as the same double. The result points into buffer or into the matrix. */
enum { TL_ENTRY_BYTES = 64 };
TL_API const char *tl_dense_text(const tl_dense *matrix, int64_t row, int64_t col,
                                 char buffer[TL_ENTRY_BYTES]);
/* The same for one double. */
TL_API const char *tl_double_text(double value, char buffer[TL_ENTRY_BYTES]);

#endif
