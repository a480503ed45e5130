#!/bin/bash
# Usage: resume.sh INPUT [FLAG...]
# Stops after each pass in turn. The MIR must read back as the same text, and resume to the object of one whole run.
input=$1
shift
set -- -relocation-model=static "$@"
llc-rs "$input" "$@" -filetype=obj -o whole.o || exit
llc-rs "$input" "$@" -filetype=null -debug-pass=Arguments 2>arguments || exit
declare -A instances
count=0
for pass in $(sed -n 's/^Pass Arguments: \(.*\) -asm-printer.*/\1/p' arguments); do
    point=${pass#-},$((instances[$pass]++))
    llc-rs "$input" "$@" -stop-after="$point" -o stopped.mir &&
        llc-rs stopped.mir "$@" -start-after="$point" -filetype=obj -o resumed.o &&
        cmp -s whole.o resumed.o &&
        llc-rs stopped.mir "$@" -run-pass=none -o again.mir &&
        cmp -s <(sed -n '/^name:/,$p' stopped.mir) <(sed -n '/^name:/,$p' again.mir) ||
        failed+=" $point"
    count=$((count + 1))
done
[[ -z ${failed-} ]] || { echo "differs after:$failed" && exit 1; }
echo "the same after each of $count passes"
