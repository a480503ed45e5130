break *mix
run
set $top = $sp
while $sp <= $top
  info locals
  printf "caller = %d\n", $_caller_is("main")
  stepi
end
