//! The spellings that people use and our printer does not, judged by other assemblers, and the faults that they make.

use llc_assembly_tests::{assemble, assert_refused, compile_assembly, object_from, relocations, section, symbols};
use llc_emit::FileType;

use crate::AArch64;
use crate::encoding::tests::{GNU, LLVM};
use crate::encoding::writer::ARCHITECTURE;

const SPELLINGS: &str = "
    ADD X0, FP, LR; add w0, w1, 4; add x0, sp, x1; add x0, sp, x1, lsl 2; add sp, sp, #1, lsl #12; cmp w0, #-1
    add x0, x1, #1, lsl #0; sub x0, x1, w2, uxtw; cmp x0, #(1 << 13); and w0, w0, #~0xf; bic x0, x0, #1; mov w0, #-2
    mov x0, sp; mov x0, xzr; mov x0, #0x5555555555555555; movz x0, #1, lsl #16; movk w0, #0xffff; ret x30; ret
    ldr x0, [x1, #-8]; ldr w0, [sp]; ldr q0, [x1, x2, lsl #4]; str w0, [x1, w2, sxtw]; ldrb w0, [x1], 1
    stp x29, x30, [sp, #-16]!; ldaxr w0, [x1]; stlxr w2, w0, [x1]; casp x0, x1, x2, x3, [x4]; prfm #1, [x0, #8]
    1: beq 1b; b.cs 2f; bls 2f; bl 1b; cbz w0, 1b; tbnz x0, #63, 2f; adr x0, 2f; ldr x0, 2f; 2: b .; add x0, x0, 2b-1b
    ld1 {v0.16b-v3.16b}, [x0], #64; ld2 {v31.s, v0.s}[1], [x0]; tbl v0.8b, {v1.16b}, v2.8b; mov v0.s[1], v1.s[3]
    mov w0, v0.s[1]; mov v0.d[1], x0; mov d0, v0.d[1]; movi v0.2d, #0; movi v0.4s, #1, msl #8; mvn v0.8b, v1.8b
    fmov d0, #1.5e+01; fmov s0, 2.0; fcmp s0, #0.0; fcmeq v0.4s, v1.4s, #0; fmov x0, v1.d[1]; cset w0, cc
    mrs x0, TPIDR_EL0; msr s3_3_c4_c4_0, x0; msr daifset, #2; dmb ishld; dsb #15; isb sy; dc zva, x0; ic ivau, x0
    hint #34; bti jc; paciasp; svc 0; brk #0x3e8; .inst 0xd503201f, 0xd503203f; ldr x0, [x1, #0]!
    count .req x9; add count, count, #1; .unreq count; .arch_extension lse";

const SYMBOLS: &str = "
    b far; bl far+8; b.ne far; tbz w0, #1, far; adr x0, far; ldr x0, far; adrp x0, far+16; add x0, x0, :lo12:far+16
    ldrb w0, [x0, :lo12:far]; ldrh w0, [x0, #:lo12:far]; str s0, [x0, :lo12:far]; ldr x0, [x0, :lo12:far]
    ldr q0, [x0, :lo12:far]; adrp x0, :got:far; ldr x0, [x0, :got_lo12:far]
    movz x0, #:abs_g3:far; movk x0, #:abs_g2_nc:far; movk x0, #:abs_g1_nc:far; movk x0, #:abs_g0_nc:far
    adrp x0, :tlsdesc:tls; ldr x1, [x0, :tlsdesc_lo12:tls]; add x0, x0, :tlsdesc_lo12:tls; .tlsdesccall tls; blr x1
    adrp x0, :gottprel:tls; ldr x0, [x0, :gottprel_lo12:tls]; add x0, x0, :tprel_hi12:tls
    add x0, x0, :tprel_lo12_nc:tls; add x0, x0, :dtprel_hi12:tls, lsl #12; add x0, x0, :dtprel_lo12_nc:tls
    .xword far; .word far - .; nop; .word 1";

#[test]
fn statements_mean_what_they_do_to_other_assemblers() {
    for text in [SPELLINGS, SYMBOLS].map(|text| format!("{ARCHITECTURE}\n{text}\n")) {
        let ours = compile_assembly(&AArch64, &text, FileType::Object).unwrap();
        let printed = String::from_utf8(compile_assembly(&AArch64, &text, FileType::Assembly).unwrap()).unwrap();
        let others = [(GNU, &text), (GNU, &printed), (LLVM, &printed)].map(|(tool, text)| object_from(tool, text));
        for theirs in others.into_iter().flatten().chain(compile_assembly(&AArch64, &printed, FileType::Object)) {
            assert_eq!(section(&ours, ".text").as_chunks::<4>(), section(&theirs, ".text").as_chunks::<4>());
            assert_eq!(relocations(&ours), relocations(&theirs));
        }
    }
}

#[test]
fn mapping_symbols_tell_data_from_instructions() {
    let object = compile_assembly(&AArch64, "nop; .word 1; .byte 1, 2, 3, 4; nop; .xword 2", FileType::Object).unwrap();
    let marks: Vec<_> = symbols(&object).into_iter().filter(|(name, _)| name.starts_with('$')).collect();
    assert_eq!(marks, [("$x", 0), ("$d", 4), ("$x", 12), ("$d", 16)]);
}

#[test]
fn literals_are_made_without_a_pool() {
    let expected = "mov x0, #0x5678; movk x0, #0x1234, lsl #32; mov w1, #-1; adrp x2, far; add x2, x2, :lo12:far";
    let made = assemble(&AArch64, "ldr x0, =0x123400005678; ldr w1, =0xffffffff; ldr x2, =far; .ltorg");
    assert_eq!(made.unwrap(), assemble(&AArch64, expected).unwrap());
}

#[test]
fn bad_statements_are_quoted_in_either_output() {
    let faults = [
        ("frobnicate x0", "unknown instruction 'frobnicate'"),
        ("add x0, w1, x2", "invalid operands"),
        ("add x0, x1, #4097", "invalid operands"),
        ("and x0, x1, #5", "invalid operands"),
        ("ldr x0, [x0], #8", "invalid operands"),
        ("ldr x0, [x1, x2, lsl #2]", "invalid operands"),
        ("stxr w0, x0, [x1]", "invalid operands"),
        ("ubfx w0, w0, #30, #3", "invalid operands"),
        ("fmov d0, #0.1", "invalid operands"),
        ("ldr w0, [x0, :got_lo12:far]", "invalid operands"),
        ("ld2 {v0.4s, v2.4s}, [x0]", "consecutive"),
        ("adrp x0, :nonsense:far", "':nonsense:' is not supported"),
    ];
    assert_refused(&AArch64, &faults);
}
