/* FLINT's matrices, from those that files give and back. */
#ifndef TILLER_CLI_EXACT_MATRICES_H
#define TILLER_CLI_EXACT_MATRICES_H

#include "exact/exact.h"
#include <tiller/exact.h>

/* Declares a variable of one of FLINT's types, which is cleared at the end of its block. */
#define FLINT_VARIABLE(type, name, ...)                                                            \
    __attribute__((cleanup(end_##type))) type##_t name;                                            \
    type##_init(name, ##__VA_ARGS__)

#define DEFINE_END(type)                                                                           \
    static inline void end_##type(type##_t *variable) {                                            \
        type##_clear(*variable);                                                                   \
    }
DEFINE_END(fmpq)
DEFINE_END(fmpq_mat)
DEFINE_END(fmpq_poly)
DEFINE_END(fmpz_poly)
DEFINE_END(fmpz_poly_factor)
DEFINE_END(nmod_mat)
DEFINE_END(nmod_poly)
DEFINE_END(nmod_poly_factor)

/* Refuses a rational matrix that memory cannot hold. FLINT would abort instead. */
outcome require_room(int64_t rows, int64_t cols);

/* Fills A from an exact or modular matrix's columns, starting at first. */
void read_rationals(fmpq_mat_t A, const tl_dense *from, int64_t first);

#define RATIONALS(name, rows, cols)                                                                \
    TRY(require_room(rows, cols));                                                                 \
    FLINT_VARIABLE(fmpq_mat, name, rows, cols)
#define RATIONALS_OF(name, dense)                                                                  \
    RATIONALS(name, (dense)->rows, (dense)->cols);                                                 \
    read_rationals(name, dense, 0)

/* A matrix to print or save: of TL_I64 if that holds it, and otherwise of TL_TEXT. */
typedef struct {
    tl_dense dense;
    char *digits;
} spelled;
outcome spell(spelled *made, const fmpq_mat_t A);
void end_spelled(spelled *gone);
#define SPELLED(name, A)                                                                           \
    __attribute__((cleanup(end_spelled))) spelled name = {0};                                      \
    TRY(spell(&name, A))

/* report_matrix, with the job's facts. */
outcome report_rationals(algebra *job, const fmpq_mat_t A);

#endif
