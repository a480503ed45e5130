; A function of the vector convention keeps all of v8 to v23 around a call that does not.
; TARGET: aarch64
; EXIT: 42
define void @destroy() noinline {
  call void asm sideeffect "movi v8.2d, #0\0Amovi v23.2d, #0", "~{v8},~{v23}"()
  ret void
}

define aarch64_vector_pcs void @keep() {
  call void @destroy()
  ret void
}

define i32 @main() {
  call void asm sideeffect "movi v8.4s, #21\0Amovi v23.4s, #21", "~{v8},~{v23}"()
  call aarch64_vector_pcs void @keep()
  %sum = call i32 asm sideeffect "add v0.4s, v8.4s, v23.4s\0Amov ${0:w}, v0.s[3]", "=r,~{v0}"()
  ret i32 %sum
}
