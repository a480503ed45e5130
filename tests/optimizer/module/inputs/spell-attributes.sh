#!/bin/bash
# Prints the headers of the functions in a module, with their groups of attributes written out.
module=$(cat)
grep -E '^(define|declare) ' <<< "$module" | while read -r header; do
  [[ $header =~ \ (#[0-9]+) ]] || { echo "$header"; continue; }
  echo "${header/"${BASH_REMATCH[1]}"/$(sed -n "s/^attributes ${BASH_REMATCH[1]} = //p" <<< "$module")}"
done
