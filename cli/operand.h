/* A matrix in host memory together with the tile that wraps it. */
#ifndef TILLER_CLI_OPERAND_H
#define TILLER_CLI_OPERAND_H

#include "messages.h"
#include <tiller/io.h>

typedef struct {
    tl_dense host; /* its data are null if the operand is unused */
    tl_tile tile;
} operand;

/* Takes the matrix over, and leaves it empty. */
operand wrap_operand(tl_dense *matrix);
outcome new_operand(tl_type type, int64_t rows, int64_t cols, operand *made);
/* Frees it, if it is in use, without copying it back from a device. */
void drop_operand(operand *gone);

#endif
