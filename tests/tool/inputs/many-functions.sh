# Prints a module of functions of growing size, which share constants and library calls.
for n in $(seq 120); do
  echo "define double @f$n(double %v0, i32 %k) {"
  for i in $(seq $n); do echo "  %v$i = fmul double %v$((i - 1)), $((i * n % 17)).5"; done
  echo "  switch i32 %k, label %a [i32 0, label %b i32 1, label %c i32 2, label %d i32 3, label %e i32 4, label %c]"
  echo "a: ret double %v$n"
  echo "b: %r = frem double %v$n, $n.0 ret double %r"
  echo "c: %s = call double @f$((n % 120 + 1))(double %v1, i32 $n) ret double %s"
  echo "d: ret double 1.0"
  echo "e: ret double %v0"
  echo "}"
done
