#include "io/format.h"
#include "core/error.h"
#include "io/span.h"

static bool take_ending(tl_span *name, const char *ending) {
    const size_t size = strlen(ending);
    if (tl_span_size(*name) < size || !tl_span_is((tl_span){name->end - size, name->end}, ending))
        return false;
    name->end -= size;
    return true;
}

tl_format tl_format_of(const char *path) {
    static const struct {
        const char *ending;
        tl_format_kind kind;
        char separator;
    } formats[] = {{".mtx", TL_MARKET, 0},  {".npy", TL_NPY, 0},      {".sms", TL_SMS, 0},
                   {".csv", TL_TABLE, ','}, {".tsv", TL_TABLE, '\t'}, {".txt", TL_TABLE, ' '}};
    if (strcmp(path, "-") == 0)
        return (tl_format){TL_TABLE, ' ', false};
    tl_span name = tl_span_of(path);
    const bool gzipped = take_ending(&name, ".gz");
    for (size_t i = 0; i < TL_LENGTH(formats); i++)
        if (take_ending(&name, formats[i].ending))
            return (tl_format){formats[i].kind, formats[i].separator, gzipped};
    return (tl_format){TL_NO_FORMAT, 0, gzipped};
}
