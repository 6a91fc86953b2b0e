/* Putting the numbers of a text file into a matrix, whose type widens as they need. */
#ifndef TILLER_IO_STORE_H
#define TILLER_IO_STORE_H

#include "io/dense.h"
#include "io/number.h"

/* The narrowest type that holds both the matrix's entries and this number. With exact, a
 * decimal counts as a fraction. */
tl_type tl_type_for(tl_type type, const tl_number *number, bool exact);
/* Converts to what tl_type_for gave, and leaves room for the matrix's own entries only. */
tl_status tl_widen(tl_dense *matrix, tl_type type);

/* Stores a number that the matrix's type holds. */
tl_status tl_put_number(tl_dense *matrix, int64_t index, const tl_number *number);
/* Adds a number to an entry, widening the matrix if need be. */
tl_status tl_add_number(tl_dense *matrix, int64_t index, const tl_number *number);

/* Makes a matrix of real floats hold the same values as TL_TEXT. */
tl_status tl_make_exact(tl_dense *matrix);

#endif
