#!/bin/bash
# Prints the cycles for one round of each loop in loops.c, as llvm-mca estimates them, with and without the passes that
# work from a latency model.
#
#   usage: measure.sh PATH-TO-LLC-RS
set -euo pipefail
llc=$1
source=$(dirname "$0")/loops.c
rounds=200

builds=(
    "$llc"
    "$llc -enable-misched"
    "$llc -enable-post-misched"
    "$llc -post-RA-scheduler"
    "$llc -enable-misched -enable-post-misched -post-RA-scheduler -enable-pass=machine-combiner"
    "llc-22"
)

# The instructions from the label that a function's backward branch names, down to that branch.
loop_of() {
    awk -v name="$1:" '
        $1 == name { inside = 1 }
        !inside { next }
        /^\.L.*:/ { label = $1; body = ""; next }
        /^\t[a-z]/ { body = body $0 "\n"; if ($NF ":" == label) { printf "%s", body; inside = 0 } }'
}

echo "| Core | Loop | Default | \`machine-scheduler\` | \`postmisched\` | \`post-RA-sched\` | All, and \`machine-combiner\` | llc 22 |"
echo "|---|---|--:|--:|--:|--:|--:|--:|"
for core in aarch64:cortex-a55 aarch64:neoverse-n2 x86_64:znver3; do
    triple=${core%:*}-linux-gnu cpu=${core#*:}
    flag=$([[ $triple == x86* ]] && echo -march || echo -mcpu)
    ir=$(clang-22 --target="$triple" "$flag=$cpu" -O2 -fno-signed-zeros -fno-vectorize -fno-slp-vectorize \
        -fno-unroll-loops -S -emit-llvm "$source" -o -)
    for loop in scale polynomials checksum total; do
        row="| $cpu | $loop |"
        for build in "${builds[@]}"; do
            row+=$($build -O3 -asm-verbose=false -o - <<<"$ir" | loop_of "$loop" |
                llvm-mca-22 -mtriple="$triple" -mcpu="$cpu" -iterations=$rounds 2>/dev/null |
                awk -v rounds=$rounds '/^Total Cycles/ { printf " %.1f |", $3 / rounds }')
        done
        echo "$row"
    done
done
