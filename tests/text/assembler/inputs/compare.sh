#!/bin/bash
# Usage: compare.sh FILE.s
# Assembles the file with GNU as, as module assembly, and as the text that is printed for that. Fails unless all three
# objects have the same contents, relocations and symbols.
set -e
sed 's/\\/\\5C/g; s/"/\\22/g; s/.*/module asm "&"/' "$1" > module.ll
as "$1" -o theirs.o
llc-rs -mtriple=x86_64 module.ll -filetype=obj -o ours.o
llc-rs -mtriple=x86_64 module.ll -o - | as -o printed.o
for object in ours printed; do
  diff <("${0%/*}/describe.sh" theirs.o) <("${0%/*}/describe.sh" $object.o)
done
echo "the objects agree"
