#!/bin/bash
# Prints what a linker takes from an object, in an order that does not depend on who wrote it.
set -e
objdump -h -w "$1" | awk '$1 ~ /^[0-9]+$/ && $3 != "00000000" && $2 !~ /^\.(group|eh_frame|comment)/ { $1 = $6 = ""; print }' |
  sort | while read -r section description; do
    echo "$section $description"
    objdump -s -r -j "$section" "$1" | tail -n +4
  done
objdump -t "$1" | awk '/^0/ && !/ df? / && !/ \.L/' | sort
readelf -g -W "$1" | sed -n 's/.*\(\[[^[]*\]\) contains.*/\1/p' | sort
readelf --debug-dump=frames-interp "$1" | grep -v -e '^$' -e ' CIE' -e ' FDE' -e '^Contents' || true
