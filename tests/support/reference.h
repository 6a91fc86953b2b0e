/* The reference BLAS, from Debian's libblas3, as an oracle. The host's own BLAS will not do: it
 * differs in edge cases, and Tiller calls it. $TL_TEST_REFERENCE_BLAS names another copy. Without
 * one, the program exits as skipped. The reference LAPACK supplies the routines that it lacks. */
#ifndef TILLER_TESTS_REFERENCE_H
#define TILLER_TESTS_REFERENCE_H

#include "support/matrix.h"

/* 's', 'd', 'c' or 'z'. */
char type_letter(tl_type type);

/* A symbol such as "dnrm2_" or "cblas_zdotc_sub". The test fails if there is none. */
void *reference_symbol(const char *name);

/* Calls the Fortran subroutine of a family, such as "gemv", in a type. Every argument is a pointer,
 * and the lengths of character arguments are added. */
#define REFERENCE(type, family, ...)                                                               \
    reference_call(type, family, (const void *[]){__VA_ARGS__},                                    \
                   sizeof((const void *[]){__VA_ARGS__}) / sizeof(void *))
void reference_call(tl_type type, const char *family, const void *const *arguments, int count);

/* A pointer to an int, or to one element of a type, that lasts until the end of the block. */
#define REFERENCE_INT(value)           (&(const int){(int)(value)})
#define REFERENCE_ELEMENT(type, value) reference_element(type, value, (double[2]){0})
void *reference_element(tl_type type, test_value value, void *room);

/* The model of a matrix as a column-major array of its type, without gaps. Free it with free. */
void *reference_array(const test_matrix *matrix);
/* The other way: sets the model from such an array. */
void reference_to_model(const void *array, test_matrix *matrix);

#endif
