# Compiles with some more passes, steps through `mix`, and prints all values that each variable was seen to have.
set -e
for name in debug plain; do
    llc-rs $name.bc -relocation-model=pic -verify-machineinstrs -stats -enable-pass="$1" -filetype=obj -o $name.o
    objcopy -O binary -j .text $name.o $name.text
done
cmp debug.text plain.text
cc debug.o
seen=$(gdb -nx -batch -x "$(dirname "$0")/variables.gdb" a.out | grep -E '^[a-z]+ = -?[0-9]+$' | tr -d ' ' | LC_ALL=C sort -u)
echo values: $seen end
