//! The extensions of x86-64.

mod cpus;

use llc_machine_ir::Features;
use llc_machine_ir::features::FeatureTable;

llc_machine_ir::define_features! {
    X87 "x87";
    SSE "sse";
    SSE2 "sse2": SSE;
    SSE3 "sse3": SSE2;
    SSSE3 "ssse3": SSE3;
    SSE41 "sse4.1": SSSE3;
    SSE42 "sse4.2": SSE41;
    AVX "avx": SSE42;
    AVX2 "avx2": AVX;
    FMA "fma": AVX;
    F16C "f16c": AVX;
    AVX512F "avx512f": AVX2 FMA F16C;
    BMI "bmi";
    BMI2 "bmi2";
    LZCNT "lzcnt";
    POPCNT "popcnt";
    MOVBE "movbe";
    CX16 "cx16";
    SAHF "sahf";
    CRC32 "crc32";
    ADX "adx";
    AES "aes": SSE2;
    PCLMUL "pclmul": SSE2;
    VAES "vaes": AES AVX2;
    VPCLMULQDQ "vpclmulqdq": PCLMUL AVX;
    GFNI "gfni": SSE2;
    SHA "sha": SSE2;
    RDRND "rdrnd";
    RDSEED "rdseed";
    FSGSBASE "fsgsbase";
    PRFCHW "prfchw";
    CLFLUSHOPT "clflushopt";
    CLWB "clwb";
    NO_INDIRECT_JUMPS "retpoline-indirect-branches";
}

/// What every x86-64 has.
pub const BASELINE: Features = X87.union(with_implied::SSE2);

const UNUSED: &[(Features, &str)] = &[
    (
        with_implied::AVX512F,
        "avx10.1 avx10.1-256 avx10.1-512 avx10.2 avx10.2-256 avx10.2-512 avx512bf16 avx512bitalg avx512bw avx512cd \
         avx512dq avx512er avx512fp16 avx512ifma avx512pf avx512vbmi avx512vbmi2 avx512vl avx512vnni \
         avx512vp2intersect avx512vpopcntdq",
    ),
    (with_implied::AVX2, "avxifma avxneconvert avxvnni avxvnniint16 avxvnniint8 sha512 sm4"),
    (with_implied::AVX, "fma4 sm3 xop"),
    (with_implied::SSE3, "sse4a"),
    (with_implied::SSE2, "kl widekl"),
    (
        Features::NONE,
        "3dnow 3dnowa 64bit 64bit-mode amx-avx512 amx-bf16 amx-complex amx-fp16 amx-fp8 amx-int8 amx-movrs amx-tf32 \
         amx-tile amx-transpose ccmp cf cldemote clzero cmov cmpccxadd cx8 egpr enqcmd evex512 fxsr hreset invpcid lwp \
         mmx movdir64b movdiri movrs mwaitx ndd nf nopl pconfig pku ppx prefetchi prefetchwt1 ptwrite push2pop2 raoint \
         rdpid rdpru rtm serialize sgx shstk tbm tsxldtrk uintr usermsr waitpkg wbnoinvd xsave xsavec xsaveopt xsaves zu",
    ),
    (
        Features::NONE,
        "allow-light-256-bit branch-hint branchfusion ermsb false-deps-getmant false-deps-lzcnt-tzcnt false-deps-mulc \
         false-deps-mullq false-deps-perm false-deps-popcnt false-deps-range fast-11bytenop fast-15bytenop \
         fast-7bytenop fast-bextr fast-dpwssd fast-gather fast-hops fast-imm16 fast-lzcnt fast-movbe fast-scalar-fsqrt \
         fast-scalar-shift-masks fast-shld-rotate fast-variable-crosslane-shuffle fast-variable-perlane-shuffle \
         fast-vector-fsqrt fast-vector-shift-masks faster-shift-than-shuffle fsrm idivl-to-divb idivq-to-divl \
         inline-asm-use-gpr32 lea-sp lea-uses-ag macrofusion no-bypass-delay no-bypass-delay-blend no-bypass-delay-mov \
         no-bypass-delay-shuffle pad-short-functions prefer-128-bit prefer-256-bit prefer-legacy-setcc \
         prefer-mask-registers prefer-movmsk-over-vtest prefer-no-gather prefer-no-scatter sbb-dep-breaking \
         slow-3ops-lea slow-incdec slow-lea slow-pmaddwd slow-pmulld slow-pmullq slow-shld slow-two-mem-ops \
         slow-unaligned-mem-16 slow-unaligned-mem-32 sse-unaligned-mem tuning-fast-imm-vector-shift \
         use-glm-div-sqrt-costs use-slm-arith-costs vzeroupper",
    ),
];

const REFUSED: &str = "16bit-mode 32bit-mode harden-sls-ijmp harden-sls-ret lvi-cfi lvi-load-hardening retpoline \
    retpoline-external-thunk retpoline-indirect-calls seses soft-float tagged-globals x32";

pub static TABLE: FeatureTable = FeatureTable {
    known: KNOWN,
    unused: UNUSED,
    refused: REFUSED,
    baseline: BASELINE,
    cpus: cpus::CPUS,
    host: cpus::host,
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_feature_brings_what_it_implies_and_takes_away_what_needs_it() {
        let (features, warnings) = TABLE.resolve("x86-64", "+avx512vl,-avx2,bmi").unwrap();
        assert_eq!(features, X87 | with_implied::FMA | F16C | BMI);
        assert!(warnings.is_empty());
        assert_eq!(TABLE.resolve("haswell", "-sse").unwrap().0.0 & with_implied::AVX512F.0, 0);
    }

    #[test]
    fn unknown_names_warn_and_hardening_is_refused() {
        let (features, warnings) = TABLE.resolve("pentium9", "+warp,-soft-float").unwrap();
        assert_eq!((features, warnings.len()), (BASELINE, 2));
        assert!(TABLE.resolve("", "+retpoline").is_err());
    }
}
