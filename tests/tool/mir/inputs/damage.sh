#!/bin/bash
# Usage: damage.sh EDIT...
# Reads sum.mir as each sed command changes it. Each must be refused, and the first line of its error is shown.
for edit; do
    sed "$edit" "$(dirname "$0")/sum.mir" >a.mir
    llc-rs -mtriple=x86_64 a.mir -run-pass=none 2>errors
    [[ $? == 1 ]] || exit
    head -n 1 errors
done
