#include "dropin/entry.h"

#define TYPED_CODE "dropin/level2.inc"
#include "dropin/each_type.inc"
