#!/usr/bin/env bash
# The drop-in exports what the reference BLAS does, and beyond that only gemmtr and its marker.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

reference=$(reference_folder blas)
[[ -n $reference ]] || skip "the reference BLAS is not installed"

exports() {
    nm -D --defined-only "$1/libblas.so.3" | awk '{ print $3, ($2 ~ /[TWi]/ ? "function" : "data") }'
}

diff <({
    exports "$reference"
    printf '%s function\n' {s,d,c,z}gemmtr_ cblas_{s,d,c,z}gemmtr
    echo "tiller_dropin data"
} | sort -u) <(exports "$dropin" | sort) || fail "the exports differ"
[[ $(readelf -d "$dropin/libblas.so.3") == *"soname: [libblas.so.3]"* ]] || fail "wrong soname"
