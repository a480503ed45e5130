# Prints a short module that asks for much work.
begin() { echo 'define void @f(ptr %p, ptr %q) {'; }
end() { echo 'ret void }'; }
case $1 in
operation)
  begin
  echo "%a = load $3, ptr %p %b = load $3, ptr %q %c = $2 $3 %a, %b store $3 %c, ptr %p"
  end ;;
copies)
  begin
  for n in $(seq "$2"); do echo "%a$n = load volatile $3, ptr %p store $3 %a$n, ptr %q"; done
  end ;;
products)
  begin
  echo '%a0 = load i16384, ptr %p'
  for n in $(seq "$2"); do echo "%a$n = mul i16384 %a$((n - 1)), %a0"; done
  echo "store i16384 %a$2, ptr %q"
  end ;;
doubling)
  echo '%t0 = type i8'
  for n in $(seq "$2"); do echo "%t$n = type [1 x {%t$((n - 1)), %t$((n - 1))}]"; done ;;
expansions)
  begin
  for n in $(seq "$2"); do echo 'call void asm sideeffect ".macro m; .rept 200000; .exitm; .endr; .endm; m; .purgem m", ""()'; done
  end ;;
empty-expansions)
  echo "module asm \".irpc c, $(printf 'x%.0s' $(seq 9000)); $(printf '\\5C()%.0s' $(seq 9000)); .endr\"" ;;
esac
