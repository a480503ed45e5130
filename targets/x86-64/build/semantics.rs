//! What code generation must know of instructions beyond the registers, flags and memory that they touch.

use iced_x86::{Code, CpuidFeature};

/// Of the instructions that every x86-64 has, those that only compute.
const COMPUTING: &str = "adc add and bsf bsr bswap bt btc btr bts cbw cdq cdqe clc cmc cmovo cmp cmpxchg cmpxchg8b \
    cmpxchg16b cqo cwd cwde dec div idiv imul inc lahf lea mov movabs movsx movsxd movzx mul neg not or rcl rcr rol \
    ror sahf sar sbb seto shl shld shr shrd stc sub test xadd xchg xor";

/// Those that are run for an effect that no operand shows.
const EFFECTIVE: &str = "clflush clflushopt clwb cpuid endbr64 int3 ldmxcsr leave lfence mfence nop pause pop popfq \
    prefetchnta prefetcht0 prefetcht1 prefetcht2 prefetchw push pushfq rdfsbase rdgsbase rdrand rdseed rdtsc rdtscp \
    sfence stmxcsr ud2 vldmxcsr vstmxcsr vzeroupper wait wrfsbase wrgsbase xgetbv";

const COMMUTATIVE: &str = "adc adcx add adox and cmovo imul or test xor addpd addps addsd addss andpd andps mulpd \
    mulps mulsd mulss orpd orps xorpd xorps pand pavgb pavgw pmaddwd por psadbw pxor";

fn is_in(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|listed| listed == name)
}

fn without_vex(name: &str) -> &str {
    name.strip_prefix('v').unwrap_or(name)
}

fn is_x87(code: Code) -> bool {
    matches!(code.cpuid_features()[0], CpuidFeature::FPU | CpuidFeature::FPU287 | CpuidFeature::FPU387)
}

pub fn has_side_effects(code: Code, name: &str) -> bool {
    is_in(EFFECTIVE, name) || is_x87(code)
}

/// The constants of `features` that the instruction needs, or nothing if compiled code has no use for it.
pub fn features(code: Code, name: &str) -> Option<Vec<&'static str>> {
    let mut names: Vec<_> = code.cpuid_features().iter().filter_map(|&feature| feature_name(feature)).collect();
    let is_extension = names.len() == code.cpuid_features().len() && name != "vzeroall";
    match name {
        "crc32" => names = vec!["CRC32"],
        "lahf" | "sahf" => names = vec!["SAHF"],
        // Fences and hints work whether or not the vector registers may be used.
        "lfence" | "mfence" | "sfence" | "movnti" => names.clear(),
        _ if name.starts_with("prefetch") => names.retain(|&name| name != "SSE"),
        _ => {}
    }
    let is_wanted = is_extension && (!name.starts_with("prefetch") || is_in(EFFECTIVE, name));
    (is_wanted || is_in(COMPUTING, name) || has_side_effects(code, name)).then_some(names)
}

fn feature_name(feature: CpuidFeature) -> Option<&'static str> {
    use CpuidFeature::*;
    Some(match feature {
        FPU | FPU287 | FPU387 => "X87",
        SSE => "SSE",
        SSE2 => "SSE2",
        SSE3 => "SSE3",
        SSSE3 => "SSSE3",
        SSE4_1 => "SSE41",
        SSE4_2 => "SSE42",
        AVX => "AVX",
        AVX2 => "AVX2",
        FMA => "FMA",
        F16C => "F16C",
        BMI1 => "BMI",
        BMI2 => "BMI2",
        LZCNT => "LZCNT",
        POPCNT => "POPCNT",
        MOVBE => "MOVBE",
        CMPXCHG16B => "CX16",
        ADX => "ADX",
        AES => "AES",
        PCLMULQDQ => "PCLMUL",
        VAES => "VAES",
        VPCLMULQDQ => "VPCLMULQDQ",
        GFNI => "GFNI",
        SHA => "SHA",
        RDRAND => "RDRND",
        RDSEED => "RDSEED",
        FSGSBASE => "FSGSBASE",
        PREFETCHW => "PRFCHW",
        CLFLUSHOPT => "CLFLUSHOPT",
        CLWB => "CLWB",
        _ => return None,
    })
}

/// Which two of the register uses, counted from zero, may change places.
pub fn commutable_uses(name: &str) -> Option<(usize, usize)> {
    let stem = without_vex(name);
    let is_family = ["padd", "pcmpeq", "pmax", "pmin", "pmul"].iter().any(|family| stem.starts_with(family));
    match () {
        _ if is_family || is_in(COMMUTATIVE, stem) => Some((0, 1)),
        _ if !name.starts_with("vf") => None,
        _ if name.contains("132") => Some((0, 2)),
        _ if name.contains("213") => Some((0, 1)),
        _ => name.contains("231").then_some((1, 2)),
    }
}

/// What the address must be a multiple of.
pub fn required_alignment(name: &str, memory_bytes: u16) -> u16 {
    let is_aligned = match name.strip_prefix('v') {
        Some(stem) => ["mova", "movdqa", "movnt"].iter().any(|family| stem.starts_with(family)),
        None => memory_bytes == 16 && !is_in("lddqu movdqu movupd movups", name) && !name.contains("str"),
    };
    if is_aligned { memory_bytes } else { 1 }
}

/// Whether the low bytes of the result are just the bytes that were loaded.
pub fn is_plain_load(name: &str) -> bool {
    is_in("mov movapd movaps movd movdqa movdqu movq movsd movss movsx movsxd movupd movups movzx", without_vex(name))
}

/// Whether the instruction means something else with memory in place of a register.
pub fn differs_with_memory(name: &str, last_is_register: bool) -> bool {
    let has_bit_offset = is_in("bt btc btr bts", name) && last_is_register;
    has_bit_offset || is_in("cmpxchg insertps nop pop push xadd xchg", without_vex(name))
}

/// Cycles until the result is ready when all operands are registers, on recent cores of both vendors.
pub fn latency(name: &str, operand_bytes: u16) -> u8 {
    let stem = without_vex(name);
    let starts = |families: &str| families.split_whitespace().any(|family| stem.starts_with(family));
    let is_single = stem.ends_with("ss") || stem.ends_with("ps");
    let is_float = is_single || stem.ends_with("sd") || stem.ends_with("pd");
    match () {
        _ if is_in("div idiv", stem) && operand_bytes == 8 => 30,
        _ if is_in("div idiv", stem) => 20,
        _ if starts("div sqrt fdiv fsqrt") && is_single => 12,
        _ if starts("div sqrt fdiv fsqrt") => 16,
        _ if starts("pmulld dpp round pcmpestr pcmpistr") => 9,
        _ if starts("cvt pmul pmadd hadd hsub pclmul fmul") => 5,
        _ if is_float && starts("add sub mul min max cmp rcp rsqrt fm fnm") || starts("aes") => 4,
        _ if starts(
            "imul mul bsf bsr lzcnt tzcnt popcnt crc32 pdep pext shld shrd comi ucomi ptest psad fadd fsub",
        ) =>
        {
            3
        }
        _ if starts("movmsk pmovmsk pinsr phadd phsub insertf inserti extract perm2") || is_in("movd movq", stem) => 3,
        _ => 1,
    }
}

/// The name of its kind of `Work`.
pub fn work(name: &str, operand_bytes: u16, has_memory: bool, has_vectors: bool) -> &'static str {
    let stem = without_vex(name);
    let starts = |families: &str| families.split_whitespace().any(|family| stem.starts_with(family));
    match () {
        _ if has_memory && is_plain_load(name) => "Access",
        _ if is_in("div idiv", name) && operand_bytes == 8 => "WideDivide",
        _ if is_in("div idiv", name) => "Divide",
        _ if is_in("imul mul mulx", name) => "Multiply",
        _ if !has_vectors => "Integer",
        _ if starts("div sqrt") => "FloatDivide",
        _ if starts("add sub") => "FloatAdd",
        _ if starts("mul") => "FloatMultiply",
        _ if starts("fm fnm") => "FloatMultiplyAdd",
        _ if starts("pmul pmadd") => "VectorMultiply",
        _ => "Vector",
    }
}
