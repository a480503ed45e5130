; An operand in memory keeps its segment. The first word at fs is the address of that word.
; TARGET: x86_64
; ALLOCATORS: ion
; EXIT: 0

@variable = thread_local(localexec) global i64 0

define i32 @main() {
  %thread = call i64 asm "movq $1, $0", "=r,*m"(ptr addrspace(257) elementtype(i64) null)
  %address = ptrtoint ptr @variable to i64
  %offset = sub i64 %address, %thread
  %place = inttoptr i64 %offset to ptr addrspace(257)
  call void asm "movq $$20, $0", "=*r"(ptr addrspace(257) elementtype(i64) %place)
  call void asm "addq $1, $0", "=*m,*r,*m"(ptr addrspace(257) elementtype(i64) %place,
      ptr addrspace(257) elementtype(i64) %place, ptr addrspace(257) elementtype(i64) %place)
  %value = load i64, ptr @variable
  %rest = sub i64 %value, 40
  %status = trunc i64 %rest to i32
  ret i32 %status
}
