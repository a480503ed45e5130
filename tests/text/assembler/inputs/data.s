.data
start:
.byte 1, -1, 255, 'a', '\n', 0b101, 017, 0x7f
.short 1 + 2 * 3, (1 + 2) * 3, 1 | 2 + 4, 1 << 4 >> 2, -7 / 2, -7 % 2, ~0, !5, 3 > 2, 1 && 0 || 1
.long end - start, (end - start) / 4, 1f - ., external, external - ., start + 8
1: .quad 0xffffffffffffffff, 1b, external - 4 /* a comment
of two lines */ ; .word 5 # another
.octa 0x0102030405060708090a0b0c0d0e0f10, -2
.float 1.5, -2e3
.double 0.1
.ascii "a;b#c\"\\\101\x42\t", "d" "e"
.asciz "f", "g"
.uleb128 300, end - start, far - start
.sleb128 -300, 63, 64, start - far
.balign 8, 0xaa
.fill 3, 2, 0x1234
.fill 2, 8, 7
.zero 3
.skip 200, 1
.p2align 6, , 3
far: .byte 1, 2, 3
.skip 16 - (. - far), 0xcc
.org far + 20, 0xdd
end:
.set count, 1
.long count
count = count + 1
.long count
.equ alias, start + 4
.quad alias
