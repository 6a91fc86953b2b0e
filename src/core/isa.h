/* The widest instruction set that this CPU has, and that $TILLER_ISA allows. */
#ifndef TILLER_CORE_ISA_H
#define TILLER_CORE_ISA_H

#include <tiller/variant.h>

tl_isa tl_hardware_isa(void);
tl_status tl_choose_isa(tl_isa *isa);
const char *tl_isa_name(tl_isa isa);

#endif
