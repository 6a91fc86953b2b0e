/* $TILLER_REPORT: what ran where, written at exit. */
#ifndef TILLER_DROPIN_REPORT_H
#define TILLER_DROPIN_REPORT_H

#include "dropin/call.h"

typedef enum { ON_HOST, ON_CORES, ON_DEVICE, PLACES } dropin_place;

/* destination is "1" for stderr, or a file to append to. False if it is empty or "0". */
bool dropin_start_report(const char *destination);
/* What the report calls a place. */
void dropin_name_place(dropin_place place, const char *name);
void dropin_count(const dropin_call *call, dropin_place place);
void dropin_clear_counts(void);

#endif
