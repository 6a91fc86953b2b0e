/* Tiles: small values that view shared storage.
 *
 * A tile has an element type and three extents: batch, rows and cols. A matrix has batch 1, and a
 * vector has one row or one column. Copy tiles freely; views allocate nothing.
 *
 * A function that makes a tile and fails gives a tile that every call rejects with the original
 * message. tl_tile_status asks at once. */
#ifndef TILLER_TILE_H
#define TILLER_TILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <tiller/status.h>

/* ---- Element types ---- */

typedef uint64_t tl_type; /* compare with == */

#define TL_F32  ((tl_type)1)
#define TL_F64  ((tl_type)2)
#define TL_C64  ((tl_type)3) /* float complex */
#define TL_C128 ((tl_type)4) /* double complex */
#define TL_I8   ((tl_type)5)
#define TL_I16  ((tl_type)6)
#define TL_I32  ((tl_type)7)
#define TL_I64  ((tl_type)8)
#define TL_U8   ((tl_type)9)
#define TL_U16  ((tl_type)10)
#define TL_U32  ((tl_type)11)
#define TL_U64  ((tl_type)12)
/* A struct of the user's, which holds no pointers. */
#define TL_STRUCT(T)            TL_STRUCT_OF_SIZE(sizeof(T))
#define TL_STRUCT_OF_SIZE(size) ((tl_type)(size) << 8 | 13)

/* Integers modulo p, 2 <= p < 2^63, stored as TL_U32 (if p < 2^32) or TL_U64. p need not be prime.
 * Entries stand for their remainders, so they may be p or more; what a call computes, as
 * opposed to copies or leaves alone, is below p. gemm, gemv, trmm, trsm, axpy, scal, dot, swap,
 * copy and fill take them. Numbers such as -1 are reduced. A bad p gives a type that tl_wrap and
 * tl_new reject. */
TL_API tl_type tl_mod(tl_type storage, uint64_t p);

/* The p of a type from tl_mod; 0 for any other. */
TL_API uint64_t tl_type_modulus(tl_type type) __attribute__((const));
/* The storage of a type from tl_mod; any other type itself. */
static inline tl_type tl_type_storage(tl_type type) {
    return type >> 63 ? TL_U64 : (type & 0xff) == 14 ? TL_U32 : type;
}

/* Bytes in one element; 0 for a value that is not a type. */
TL_API size_t tl_type_size(tl_type type);
/* "f32", "c128", "u8", "struct", "u32 mod 7". The last kind lasts for this thread's next three
 * calls. */
TL_API const char *tl_type_name(tl_type type);

/* ---- Tiles ---- */

typedef struct {
    tl_type type;
    int64_t batch, rows, cols;
    /* The rest is Tiller's. It places the view in its storage as if that had no gaps. */
    int64_t offset, batch_stride, row_stride, col_stride;
    uint32_t slot, generation;
    bool conjugated;
} tl_tile;

typedef enum { TL_ROW_MAJOR, TL_COL_MAJOR } tl_order;

/* The shape of an array in memory. Strides count elements, and 0 means no gaps. */
typedef struct {
    tl_order order;
    int64_t rows, cols;
    int64_t ld;    /* from one row to the next; in TL_COL_MAJOR, from one column to the next */
    int64_t batch; /* the number of matrices; 0 means 1 */
    int64_t batch_stride;
    bool read_only; /* as tl_wrap_const */
} tl_layout;

/* Views the caller's row-major array, which is Tiller's until tl_free. The host may touch it
 * after tl_read, tl_write or tl_close, until the next call that uses the tile. Two wraps may share
 * elements only if both are read-only; interleaved blocks of one array share none. */
TL_API tl_tile tl_wrap(tl_type type, int64_t rows, int64_t cols, void *data);
/* The same for an array that no call may write. */
TL_API tl_tile tl_wrap_const(tl_type type, int64_t rows, int64_t cols, const void *data);
/* The same for any layout. Gaps between rows, columns or matrices are never touched. */
TL_API tl_tile tl_wrap_as(tl_type type, tl_layout layout, void *data);

/* A row-major tile that takes memory only where it is used. Reading it before anything has written
 * it is an error. Once a part is written, the other elements are zero. */
TL_API tl_tile tl_new(tl_type type, int64_t rows, int64_t cols);
TL_API tl_tile tl_new_batch(tl_type type, int64_t batch, int64_t rows, int64_t cols);

/* Ends the storage that tile views, and so all its views and parts. For a wrap it waits and writes
 * back; an error then means that the array does not hold the result. For a new tile it neither
 * waits nor copies, and queued calls still run. */
TL_API tl_status tl_free(tl_tile tile);

/* TL_OK for a live tile; otherwise why it could not be made, or that it was freed. */
TL_API tl_status tl_tile_status(tl_tile tile);

/* ---- Views. Indices start at 0, and each view applies to every matrix of a batch. ---- */

TL_API tl_tile tl_block(tl_tile tile, int64_t row, int64_t col, int64_t rows, int64_t cols);
/* count rows (columns, matrices) from first, step apart. A negative step walks backwards. */
TL_API tl_tile tl_rows(tl_tile tile, int64_t first, int64_t count, int64_t step);
TL_API tl_tile tl_cols(tl_tile tile, int64_t first, int64_t count, int64_t step);
TL_API tl_tile tl_matrices(tl_tile tile, int64_t first, int64_t count, int64_t step);
TL_API tl_tile tl_row(tl_tile tile, int64_t row);
TL_API tl_tile tl_col(tl_tile tile, int64_t col);
TL_API tl_tile tl_matrix(tl_tile tile, int64_t index);
TL_API tl_tile tl_element(tl_tile tile, int64_t row, int64_t col);
/* The main diagonal, as a column. */
TL_API tl_tile tl_diagonal(tl_tile tile);
TL_API tl_tile tl_transposed(tl_tile tile);
/* Calls read and write the conjugate of what is stored. A real tile is unchanged. */
TL_API tl_tile tl_conjugated(tl_tile tile);
/* The conjugate transpose. */
TL_API tl_tile tl_adjoint(tl_tile tile);

/* ---- Split storage ---- */

/* Gives a block its own valid copies, so that it can be on a device without the rest, and so that
 * controllers can write disjoint parts at once. Using the whole joins the parts again, through
 * the host. Parts stay usable until the whole is freed, and are not freed themselves. */
TL_API tl_tile tl_part(tl_tile block);
/* Cuts tile into nearly equal parts, and stores them by row in parts[row_parts * col_parts]. */
TL_API tl_status tl_split(tl_tile tile, int row_parts, int col_parts, tl_tile *parts);

/* ---- Access from the host ---- */

/* Where a tile's elements are: (b, i, j) is b * batch_stride + i * row_stride + j * col_stride
 * elements from data. On OpenCL data is null, and the tile starts offset elements into buffer. */
typedef struct {
    void *data;
    void *buffer;
    int64_t offset;
    tl_type type;
    int64_t batch, rows, cols;
    int64_t batch_stride, row_stride, col_stride;
    bool conjugated;
} tl_array;

/* Waits for the calls that write tile and brings it to the host, which may then read it. */
TL_API tl_status tl_read(tl_tile tile);
/* Waits for every call that uses tile and brings it to the host, which may then also change it. */
TL_API tl_status tl_write(tl_tile tile);
/* tl_write without the copy: the storage's contents become unspecified, and poison is cleared. */
TL_API tl_status tl_discard(tl_tile tile);
/* Whether the calls that write tile have ended. It does not wait, and gives no access. */
TL_API bool tl_ready(tl_tile tile);
/* The tile in host memory, after tl_read or tl_write; otherwise data is null. */
TL_API tl_array tl_host_array(tl_tile tile);
/* tl_read, then a copy of the view into a row-major array without gaps. */
TL_API tl_status tl_get(tl_tile tile, void *elements);
/* tl_write, then a copy of such an array into the view. */
TL_API tl_status tl_set(tl_tile tile, const void *elements);
/* The real part of a 1 x 1 tile, or NaN with tl_error() set. */
TL_API double tl_value(tl_tile tile);

#endif
