#include "core/claim.h"
#include "core/error.h"

typedef unsigned __int128 position; /* a space, then an address */

/* Read-only claims have their own tree, since any number of them may cover one byte. */
static tl_claim *roots[2];

static uint64_t plane_span(const tl_claim *claim) {
    return (claim->lines - 1) * claim->line_pitch + claim->width;
}

static position start_of(const tl_claim *claim) {
    return (position)(uintptr_t)claim->space << 64 | claim->start;
}

static position end_of(const tl_claim *claim) {
    return start_of(claim) + (claim->planes - 1) * claim->plane_pitch + plane_span(claim);
}

/* The first of some runs, pitch apart, that ends after offset. */
static uint64_t first_run_after(int64_t offset, uint64_t width, uint64_t pitch) {
    return offset < (int64_t)width ? 0 : (offset - width) / pitch + 1;
}

/* Whether the claim has one of these bytes, counted from its start. */
static bool covers(const tl_claim *claim, int64_t from, int64_t to) {
    const uint64_t plane = first_run_after(from, plane_span(claim), claim->plane_pitch);
    if (plane >= claim->planes)
        return false;
    const int64_t base = plane * claim->plane_pitch;
    return base + (int64_t)(first_run_after(from - base, claim->width, claim->line_pitch) *
                            claim->line_pitch) <
           to;
}

static bool share_bytes(const tl_claim *a, const tl_claim *b) {
    if (a->planes * a->lines > b->planes * b->lines)
        return share_bytes(b, a);
    /* With equal pitches every line of a meets b alike, so one inside b's span decides. */
    const bool alike = a->planes == 1 && b->planes == 1 && a->line_pitch == b->line_pitch;
    const int64_t shift = a->start - b->start;
    const uint64_t first = alike ? first_run_after(-shift, a->width, a->line_pitch) : 0;
    const uint64_t end = alike ? TL_MIN(first + 2, a->lines) : a->lines;
    for (uint64_t plane = 0; plane < a->planes; plane++)
        for (uint64_t line = first; line < end; line++) {
            const int64_t from = shift + plane * a->plane_pitch + line * a->line_pitch;
            if (covers(b, from, from + a->width))
                return true;
        }
    return false;
}

static bool conflicts(const tl_claim *node, const tl_claim *claim) {
    if (!node || node->highest_end <= start_of(claim))
        return false;
    if (conflicts(node->child[0], claim))
        return true;
    if (start_of(node) >= end_of(claim))
        return false;
    return (end_of(node) > start_of(claim) && share_bytes(node, claim)) ||
           conflicts(node->child[1], claim);
}

static uint64_t priority(const tl_claim *claim) {
    const uint64_t mixed = (uintptr_t)claim * 0x9e3779b97f4a7c15u;
    return (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9u;
}

static tl_claim *refreshed(tl_claim *node) {
    node->highest_end = end_of(node);
    for (int side = 0; side < 2; side++)
        if (node->child[side])
            node->highest_end = TL_MAX(node->highest_end, node->child[side]->highest_end);
    return node;
}

static int side_of(const tl_claim *node, const tl_claim *claim) {
    if (start_of(claim) != start_of(node))
        return start_of(claim) > start_of(node);
    return (uintptr_t)claim > (uintptr_t)node;
}

static tl_claim *inserted(tl_claim *node, tl_claim *claim) {
    if (!node)
        return refreshed(claim);
    const int side = side_of(node, claim);
    tl_claim *child = node->child[side] = inserted(node->child[side], claim);
    if (priority(child) <= priority(node))
        return refreshed(node);
    node->child[side] = child->child[!side];
    child->child[!side] = refreshed(node);
    return refreshed(child);
}

static tl_claim *joined(tl_claim *low, tl_claim *high) {
    if (!low || !high)
        return low ? low : high;
    if (priority(low) > priority(high)) {
        low->child[1] = joined(low->child[1], high);
        return refreshed(low);
    }
    high->child[0] = joined(low, high->child[0]);
    return refreshed(high);
}

static tl_claim *removed(tl_claim *node, const tl_claim *claim) {
    if (node == claim)
        return joined(node->child[0], node->child[1]);
    const int side = side_of(node, claim);
    node->child[side] = removed(node->child[side], claim);
    return refreshed(node);
}

bool tl_add_claim(tl_claim *claim) {
    if (conflicts(roots[false], claim) || (!claim->read_only && conflicts(roots[true], claim)))
        return false;
    claim->child[0] = claim->child[1] = NULL;
    roots[claim->read_only] = inserted(roots[claim->read_only], claim);
    return true;
}

void tl_remove_claim(tl_claim *claim) {
    roots[claim->read_only] = removed(roots[claim->read_only], claim);
}
