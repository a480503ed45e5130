//! Instruction-set extensions, under the names that LLVM gives them.
//!
//! Only those that the instruction table knows have a bit. LLVM's other names are accepted: leaving an extension or a
//! tuning hint unused is always correct. Those that ask for other code, as the hardening features do, are refused.

mod cpus;

use llc_ir::{Error, Result};
use llc_machine_ir::Features;

pub use cpus::{cpu, cpu_names, host};

struct Feature {
    name: &'static str,
    bit: Features,
    /// All that comes with it, directly or not.
    implied: Features,
}

macro_rules! features {
    ($($constant:ident $name:literal $(: $($implied:ident)+)?;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Number { $($constant),* }

        $(pub const $constant: Features = Features(1 << Number::$constant as u32);)*

        /// Each feature with all that it implies.
        mod with_implied {
            use super::Features;
            $(pub const $constant: Features = super::$constant$($(.union($implied))+)?;)*
        }

        const KNOWN: &[Feature] = &[$(Feature { name: $name, bit: $constant, implied: with_implied::$constant }),*];
    };
}

features! {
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
}

/// What every x86-64 has.
pub const BASELINE: Features = X87.union(with_implied::SSE2);

/// The features without a bit, after what they imply.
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

/// The features that change the ABI or promise a protection.
const REFUSED: &str = "16bit-mode 32bit-mode harden-sls-ijmp harden-sls-ret lvi-cfi lvi-load-hardening retpoline \
    retpoline-external-thunk retpoline-indirect-branches retpoline-indirect-calls seses soft-float tagged-globals x32";

fn is_listed(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == name)
}

/// The features of a processor as a list such as `+avx2,-fma` amends them, and a warning for each unknown name.
pub fn resolve(cpu_name: &str, list: &str) -> Result<(Features, Vec<String>)> {
    let mut warnings = Vec::new();
    let mut features = cpu(cpu_name).unwrap_or_else(|| {
        warnings.push(format!("'{cpu_name}' is not a recognized processor for this target (ignoring processor)"));
        BASELINE
    });
    for item in list.split(',').filter(|item| !item.is_empty()) {
        let name = item.trim_start_matches(['+', '-']);
        match apply(features, name, !item.starts_with('-'))? {
            Some(amended) => features = amended,
            None => warnings.push(format!("'{item}' is not a recognized feature for this target (ignoring feature)")),
        }
    }
    Ok((features, warnings))
}

/// Turns a feature on with all that it implies, or off with all that implies it. Gives nothing for an unknown name.
pub fn apply(features: Features, name: &str, is_enabled: bool) -> Result<Option<Features>> {
    if let Some(feature) = KNOWN.iter().find(|feature| feature.name == name) {
        let dependents = KNOWN.iter().filter(|other| other.implied.contains(feature.bit));
        let reduced = dependents.fold(features, |rest, dependent| rest.without(dependent.bit));
        return Ok(Some(if is_enabled { features | feature.implied } else { reduced }));
    }
    if let Some(&(implied, _)) = UNUSED.iter().find(|(_, list)| is_listed(list, name)) {
        return Ok(Some(if is_enabled { features | implied } else { features }));
    }
    match is_listed(REFUSED, name) {
        true if is_enabled => Err(Error::unsupported(format_args!("the target feature '{name}'"))),
        is_known => Ok(is_known.then_some(features)),
    }
}

/// The names that can be turned on, sorted.
pub fn feature_names() -> Vec<&'static str> {
    let unused = UNUSED.iter().flat_map(|(_, list)| list.split_ascii_whitespace());
    let mut names: Vec<_> = KNOWN.iter().map(|feature| feature.name).chain(unused).collect();
    names.sort_unstable();
    names
}

pub fn names_of(features: Features) -> impl Iterator<Item = &'static str> {
    KNOWN.iter().filter(move |feature| features.contains(feature.bit)).map(|feature| feature.name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_feature_brings_what_it_implies_and_takes_away_what_needs_it() {
        let (features, warnings) = resolve("x86-64", "+avx512vl,-avx2,bmi").unwrap();
        assert_eq!(features, X87 | with_implied::FMA | F16C | BMI);
        assert!(warnings.is_empty());
        assert_eq!(resolve("haswell", "-sse").unwrap().0.0 & with_implied::AVX512F.0, 0);
    }

    #[test]
    fn unknown_names_warn_and_hardening_is_refused() {
        let (features, warnings) = resolve("pentium9", "+warp,-soft-float").unwrap();
        assert_eq!((features, warnings.len()), (BASELINE, 2));
        assert!(resolve("", "+retpoline").is_err());
    }
}
