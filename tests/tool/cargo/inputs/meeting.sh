#!/bin/bash
# Stands for llc-rs, and records in $MEETING/counts how many run at once. Under the linker, the first waits for a second.
[[ $1 == -version ]] && exec llc-rs "$@"
[[ $MAKEFLAGS == *--jobserver-auth=* ]] || exit
mkdir -p "$MEETING/running"
touch "$MEETING/running/$$"
count=$(find "$MEETING/running" -type f | wc -l)
echo "$count" >> "$MEETING/counts"
((count > 1)) && touch "$MEETING/met"
while [[ $CARGO_CRATE_NAME == small && ! -e $MEETING/met ]]; do sleep 0.01; done
llc-rs "$@" && rm "$MEETING/running/$$"
