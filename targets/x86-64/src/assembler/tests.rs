//! The spellings that people use and our printer does not, judged by GNU's assembler, and the faults that they make.

use llc_assembly_tests::{assemble, assemble_with, assert_refused, compile_assembly, relocations};
use llc_emit::FileType;

use crate::X86_64;
use crate::encoding::tests::tools::{GNU, decode, meaning};

const ATT: &str = "
    mov %eax, %ebx; add $1, %al; MOVL $~0, %ECX; mov $0x123456789, %rax; movq $-1, (%rax); addl $0xffffffff, %ecx
    movzx %ah, %ecx; movzb %al, %ecx; movsx %eax, %rax; movsbl (%rax), %eax; movsw; xchg %ah, %al; movd %rax, %xmm0
    push $1000; push (%rax); pop %rax; pushf; popf; ret $8; leave; enter $16, $1; cltq; cdqe; int $0x80
    shl %eax; sal $2, %eax; sarq %cl, (%rax); shld %eax, %ebx; imul $3, %eax; test (%rax), %ecx; xchg %eax, %eax
    setz %al; setnaeb (%rax); cmovcl %eax, %ebx; cmovl %eax, %ebx; cmovnzq (%rax), %rbx; bswap %r8; crc32b (%rax), %eax
    lock; xaddl %eax, (%rdx); lock cmpxchg16b (%rdi); rep; nop; rep movsb; repne scasb; rep stosq; stos %eax, %es:(%rdi)
    movsb %fs:(%rsi), %es:(%rdi); in (%dx), %al; outb %al, $0x80; cpuid; rdtsc; xgetbv; mfence; syscall; ud2
    mov %fs:0x28, %rax; mov (2*4)(%rax), %eax; lea (,%rax,8), %rcx; lea 1(%eax,%ecx), %eax; mov 16, %eax; mov %ds, %eax
    call *%rax; jmp *8(%rax); notrack jmp *%rax; call *16
    fadd %st(2); faddp; fsubp; fsubrp %st, %st(2); fsub %st, %st(1); fdiv %st(1), %st; fdivr %st, %st(3); fxch; fucomi
    flds (%rax); fldt (%rax); fildq (%rax); fistpll (%rax); fiadds (%rax); fnstsw; fstsw %ax; fstp %st; fwait
    cmpltps %xmm1, %xmm0; vcmpge_oqsd %xmm2, %xmm1, %xmm0; pclmulhqlqdq %xmm1, %xmm0; blendvps %xmm0, %xmm2, %xmm1
    cvtsi2sdq (%rax), %xmm0; cvttsd2sil %xmm0, %eax; vcvtpd2psy (%rax), %xmm0; paddb %mm1, %mm0; emms
    vaddps 64(%rax){1to16}, %zmm1, %zmm2{%k1}{z}; vaddps {rz-sae}, %zmm0, %zmm1, %zmm31; vpcmpnequb %zmm0, %zmm1, %k1
    vpdpbusd %ymm0, %ymm1, %ymm2; {vex} vpdpbusd %ymm0, %ymm1, %ymm2; vpgatherdd %ymm0, (%rax,%ymm1,4), %ymm2";

const INTEL: &str = "
    .intel_syntax noprefix
    mov eax, 5; mov rax, [rbx + rcx*8 - 16]; lea rax, [4*rcx + rbx]; add DWORD PTR [rax], 1; mov eax, [rax + rsp]
    mov rax, qword ptr fs:40; movzx eax, byte ptr 4[rdi]; imul eax, 3; shl eax, cl; push 1000; pushf; call [rax]
    fsub st(1), st; fsubp st(1), st; fld tbyte ptr [rax]; rep stosd; vaddps zmm0{k1}, zmm1, dword ptr [rax]{1to16}
    .att_syntax
    mov %eax, %ebx";

const SYMBOLS: &str = "
    1: jz 1b; jmp 2f; loop 1b; jrcxz 2f; movl $2f-1b, %eax; lea 2f(%rip), %rax; 2: .skip 200, 0x90; jnz 2b
    call far; jmp far@PLT; call *far@GOTPCREL(%rip); movq far@GOTPCREL(%rip), %rax; movl $7, far+4(%rip)
    movl $far, %eax; movq $far, %rax; movabs $far, %rax; mov far(,%rax,8), %ecx; movq far@GOTPCREL(%rip), %xmm0
    movq tls@GOTTPOFF(%rip), %rax; movl %fs:tls@TPOFF, %eax; leaq tls@dtpoff(%rax), %rax; leaq tls@tlsld(%rip), %rdi";

fn meanings(code: &[u8]) -> Vec<(String, usize)> {
    decode(code).iter().map(|decoded| (meaning(decoded), decoded.len())).collect()
}

#[test]
fn statements_mean_what_they_do_to_gnu_as() {
    for text in [ATT, INTEL, SYMBOLS] {
        let ours = assemble(&X86_64, text).unwrap();
        let printed = String::from_utf8(compile_assembly(&X86_64, text, FileType::Assembly).unwrap()).unwrap();
        let by_gnu = [text, &printed].into_iter().filter_map(|text| assemble_with(GNU, &format!("{text}\n")));
        for theirs in by_gnu.chain([assemble(&X86_64, &printed).unwrap()]) {
            meanings(&ours).into_iter().zip(meanings(&theirs)).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
            assert_eq!(ours.len(), theirs.len());
        }
    }
}

#[test]
fn symbols_get_the_relocations_of_the_abi() {
    use object::elf;
    let object = compile_assembly(&X86_64, SYMBOLS, FileType::Object).unwrap();
    let expected = [
        (elf::R_X86_64_PLT32, -4),
        (elf::R_X86_64_PLT32, -4),
        (elf::R_X86_64_GOTPCRELX, -4),
        (elf::R_X86_64_REX_GOTPCRELX, -4),
        (elf::R_X86_64_PC32, -4),
        (elf::R_X86_64_32, 0),
        (elf::R_X86_64_32S, 0),
        (elf::R_X86_64_64, 0),
        (elf::R_X86_64_32S, 0),
        (elf::R_X86_64_GOTPCREL, -4),
        (elf::R_X86_64_GOTTPOFF, -4),
        (elf::R_X86_64_TPOFF32, 0),
        (elf::R_X86_64_DTPOFF32, 0),
        (elf::R_X86_64_TLSLD, -4),
    ];
    assert_eq!(relocations(&object), expected.map(|(kind, addend)| (kind.0, addend)));
}

#[test]
fn bad_statements_are_quoted_in_either_output() {
    let faults = [
        ("frobnicate %eax", "unknown instruction 'frobnicate'"),
        ("addl %eax, %rbx", "invalid operands"),
        ("addb $256, %al", "invalid operands"),
        ("addq $0x80000000, %rax", "invalid operands"),
        ("vaddps %xmm0, %xmm1, %xmm2 {z}", "invalid operands"),
        ("inc (%rax)", "ambiguous"),
        ("mov %ah, %sil", "REX"),
        ("mov %foo, %eax", "unknown register 'foo'"),
        ("mov (%rax,%rsp), %eax", "stack pointer"),
        ("mov (%rax,%rcx,3), %eax", "scale"),
        ("mov (%rax,%ecx), %eax", "width"),
        ("movl $x@TLSGD, %eax", "@TLSGD"),
        (".code32", "not supported"),
    ];
    assert_refused(&X86_64, &faults);
}
