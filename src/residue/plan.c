#include "residue/plan.h"
#include "ops/exact_product.h"
#include <math.h>

static const int moduli[TL_MOST_MODULI] = TL_MODULI;

double tl_residue_range(int count) {
    double range = 0.48; /* the decoder's estimate of the turns is good to 0.01 */
    for (int k = 0; k < count; k++)
        range *= moduli[k];
    return range;
}

const char *tl_format_name(tl_word_format format) {
    return (const char *[]){"one byte", "16-bit halves", "byte limbs", "residues",
                            "magnitudes"}[format];
}

/* Nanoseconds. */
typedef struct {
    double term[2], entry;     /* of a plain kernel; a term for p below 2^32, and above */
    double start, start_plane; /* of the engine, once and for each plane */
    double word;               /* one word of A times one of B */
    double encode, decode;     /* a word or a sum of one plane; each costs one plane more */
} rates;

static const rates *rates_of(const tl_queue *queue) {
    static const rates vectors = {{0.06, 0.35}, 2, 1500, 120, 0.0105, 0.25, 0.09};
    static const rates host_floats = {{0.08, 0.35}, 2, 2500, 1000, 0.09, 1.5, 0.5};
    static const rates tensors = {{1e-3, 4e-3}, 0.02, 25000, 5000, 7e-6, 4e-3, 2e-3};
    static const rates device_floats = {{3e-3, 1e-2}, 0.05, 50000, 50000, 1.5e-3, 0.1, 0.04};
    if (queue->integer_units.kind != TL_NO_INTEGER_UNITS)
        return queue->integer_units.kind == TL_VECTOR_UNITS ? &vectors : &tensors;
    return queue->device->backend->in_host_memory ? &host_floats : &device_floats;
}

static double padded(double length) {
    return (double)tl_round_up((int64_t)length, TL_EXACT_GRAIN);
}

static double engine_cost(const rates *rate, tl_scheme scheme, tl_product_size size) {
    const double passes = (double)tl_pieces((int64_t)size.k, scheme.depth), n = padded(size.n);
    const double words = size.k / tl_entries_per_word(scheme), planes = scheme.planes;
    return rate->start + planes * rate->start_plane * passes +
           rate->word * planes * (size.m + 3) * n * words +
           rate->encode *
               ((tl_left_planes(scheme) + 2) * size.m * padded(words) + (planes + 2) * n * words) +
           rate->decode * (planes + 2) * size.m * n * passes;
}

/* Lists the schemes that are exact for p and worth a look, and returns how many there are. */
static int list_schemes(uint64_t p, double k, bool has_halves, tl_scheme *schemes) {
    const uint64_t half = p / 2;
    const double square = (double)half * (double)half; /* the largest term, once centred */
    int count = 0;
    if (p <= 256) {
        schemes[count++] = (tl_scheme){TL_ONE_BYTE, 1, TL_BYTE_DEPTH};
    } else if (p <= 65536) {
        schemes[count++] = (tl_scheme){TL_LIMBS, 2, TL_BYTE_DEPTH / 2};
        if (has_halves && p <= 8192)
            schemes[count++] = (tl_scheme){TL_HALVES, 1, (int64_t)(INT32_MAX / (half * half))};
    } else {
        double depth = tl_residue_range(1) / square;
        for (int planes = 2; depth < TL_MIN(k, TL_BYTE_DEPTH); planes++) {
            depth *= moduli[planes - 1];
            if (depth >= TL_MIN(k, 64))
                schemes[count++] =
                    (tl_scheme){TL_RESIDUES, planes, (int64_t)TL_MIN(depth, TL_BYTE_DEPTH)};
        }
    }
    return count;
}

bool tl_plan_modular(const tl_queue *queue, uint64_t p, tl_product_size size, tl_scheme *scheme) {
    const rates *rate = rates_of(queue);
    tl_scheme schemes[TL_MOST_MODULI];
    const int count =
        list_schemes(p, size.k, queue->integer_units.kind == TL_VECTOR_UNITS, schemes);
    double least = INFINITY;
    for (int k = 0; k < count; k++) {
        const double cost = engine_cost(rate, schemes[k], size);
        if (cost < least) {
            least = cost;
            *scheme = schemes[k];
        }
    }
    const bool can_be_fast = queue->integer_units.kind != TL_NO_INTEGER_UNITS || queue->has_vendor;
    return can_be_fast &&
           least < size.m * size.n * (size.k * rate->term[p >> 32 > 0] + rate->entry);
}

double tl_modular_nanoseconds(uint64_t p, tl_product_size size) {
    const double products = p <= 256 ? 1 : (64 - __builtin_clzll(p)) / 4 + (p > 65536 ? 2 : 0);
    return products * (0.003 * size.m * size.n * size.k +
                       0.1 * (size.m * size.k + size.k * size.n + size.m * size.n));
}
