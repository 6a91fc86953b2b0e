#include "dropin/entry.h"

#define TYPED_CODE "dropin/level3.inc"
#include "dropin/each_type.inc"
