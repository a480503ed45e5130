; The module's flag gives every callee a stack that is aligned to 256 bytes, of which it takes 16 for its frame record.
; TARGET: x86_64
; EXIT: 240
define i32 @low_byte_of_frame() noinline {
  %frame = call ptr @llvm.frameaddress(i32 0)
  %byte = ptrtoint ptr %frame to i8
  %status = zext i8 %byte to i32
  ret i32 %status
}

define i32 @main() {
  %status = call i32 @low_byte_of_frame()
  ret i32 %status
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"override-stack-alignment", i32 256}
