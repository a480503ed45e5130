#!/bin/bash
# Takes a module through opt-rs from text and from bitcode, to text and to bitcode. LLVM must see no difference.
set -euo pipefail

# The lists of predecessors are in the order of uses, which is not kept.
listing() { llvm-dis-22 <"$1" | sed 's/ *; preds = .*//'; }

llvm-as-22 "$1" -o in.bc
listing in.bc >expected
for input in "$1" in.bc; do
  opt-rs -passes=verify "$input" -o out.bc
  opt-rs -passes=verify out.bc -o again.bc
  opt-rs -passes=verify "$input" -S -o - | llvm-as-22 -o text.bc
  for output in out.bc again.bc text.bc; do
    listing $output | diff -u expected -
  done
done
cat expected
