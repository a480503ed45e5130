//! The 64-bit processors that LLVM names, and the host.

use llc_machine_ir::Features;
use llc_machine_ir::features::all;

use super::BASELINE;
use super::with_implied::*;

const CORE2: Features = all([SSSE3, CX16, SAHF]);
const LEVEL2: Features = all([CORE2, SSE42, CRC32, POPCNT]);
const LEVEL3: Features = all([LEVEL2, AVX2, FMA, F16C, BMI, BMI2, LZCNT, MOVBE]);
const SANDY_BRIDGE: Features = all([LEVEL2, AVX, PCLMUL]);
const HASWELL: Features = all([LEVEL3, PCLMUL, RDRND, FSGSBASE]);
const BROADWELL: Features = all([HASWELL, ADX, RDSEED, PRFCHW]);
const SKYLAKE: Features = all([BROADWELL, AES, CLFLUSHOPT]);
const ICE_LAKE: Features = all([SKYLAKE, AVX512F, SHA, GFNI, VAES, VPCLMULQDQ]);
const SILVERMONT: Features = all([LEVEL2, MOVBE, PCLMUL, PRFCHW, RDRND]);
const GOLDMONT: Features = all([SILVERMONT, AES, SHA, RDSEED, FSGSBASE, CLFLUSHOPT]);
const BARCELONA: Features = all([SSE3, CX16, SAHF, LZCNT, POPCNT, PRFCHW]);
const BULLDOZER: Features = all([BARCELONA, SANDY_BRIDGE, AES]);
const PILEDRIVER: Features = all([BULLDOZER, BMI, F16C, FMA]);
const ZEN3: Features = all([SKYLAKE, SHA, CLWB, VAES, VPCLMULQDQ]);

pub const CPUS: &[(Features, &str)] = &[
    (BASELINE, "generic x86-64"),
    (LEVEL2, "x86-64-v2 nehalem corei7 core_i7_sse4_2"),
    (LEVEL3, "x86-64-v3"),
    (all([LEVEL3, AVX512F]), "x86-64-v4"),
    (all([SSE3, CX16]), "nocona"),
    (CORE2, "core2 core_2_duo_ssse3"),
    (all([CORE2, SSE41]), "penryn core_2_duo_sse4_1"),
    (all([LEVEL2, PCLMUL]), "westmere core_aes_pclmulqdq"),
    (SANDY_BRIDGE, "sandybridge corei7-avx core_2nd_gen_avx"),
    (all([SANDY_BRIDGE, F16C, RDRND, FSGSBASE]), "ivybridge core-avx-i core_3rd_gen_avx"),
    (HASWELL, "haswell core-avx2 core_4th_gen_avx core_4th_gen_avx_tsx"),
    (BROADWELL, "broadwell core_5th_gen_avx core_5th_gen_avx_tsx"),
    (SKYLAKE, "skylake"),
    (all([BROADWELL, AES, AVX512F]), "knl knm mic_avx512"),
    (all([SKYLAKE, AVX512F, CLWB]), "skylake-avx512 skylake_avx512 skx cascadelake cooperlake"),
    (all([SKYLAKE, AVX512F, SHA]), "cannonlake"),
    (ICE_LAKE, "icelake-client icelake_client rocketlake"),
    (
        all([ICE_LAKE, CLWB]),
        "icelake-server icelake_server tigerlake sapphirerapids emeraldrapids graniterapids graniterapids-d \
         graniterapids_d diamondrapids novalake znver4 znver5",
    ),
    (
        all([ZEN3, GFNI]),
        "alderlake raptorlake meteorlake arrowlake arrowlake-s arrowlake_s lunarlake pantherlake wildcatlake gracemont \
         sierraforest grandridge clearwaterforest",
    ),
    (all([CORE2, MOVBE]), "bonnell atom"),
    (SILVERMONT, "silvermont slm atom_sse4_2"),
    (GOLDMONT, "goldmont goldmont-plus goldmont_plus atom_sse4_2_movbe"),
    (all([GOLDMONT, CLWB, GFNI]), "tremont"),
    (PRFCHW, "k8 opteron athlon64 athlon-fx"),
    (all([PRFCHW, SSE3]), "k8-sse3 opteron-sse3 athlon64-sse3"),
    (BARCELONA, "barcelona amdfam10"),
    (all([BARCELONA, SSSE3]), "btver1"),
    (all([BULLDOZER, BMI, F16C, MOVBE]), "btver2"),
    (BULLDOZER, "bdver1"),
    (PILEDRIVER, "bdver2"),
    (all([PILEDRIVER, FSGSBASE]), "bdver3"),
    (all([PILEDRIVER, HASWELL]), "bdver4"),
    (all([SKYLAKE, SHA]), "znver1"),
    (all([SKYLAKE, SHA, CLWB]), "znver2"),
    (ZEN3, "znver3"),
];

/// What the processor that runs the compiler has, and its operating system allows.
#[cfg(target_arch = "x86_64")]
pub fn host() -> Features {
    use std::arch::x86_64::{__cpuid, __cpuid_count};

    let by_library = llc_machine_ir::detect_features!(is_x86_feature_detected;
        "sse3" SSE3, "ssse3" SSSE3, "sse4.1" SSE41, "sse4.2" SSE42, "sse4.2" CRC32, "avx" AVX, "avx2" AVX2, "fma" FMA,
        "f16c" F16C, "avx512f" AVX512F, "bmi1" BMI, "bmi2" BMI2, "lzcnt" LZCNT, "popcnt" POPCNT, "movbe" MOVBE,
        "cmpxchg16b" CX16, "adx" ADX, "aes" AES, "pclmulqdq" PCLMUL, "vaes" VAES, "vpclmulqdq" VPCLMULQDQ, "gfni" GFNI,
        "sha" SHA, "rdrand" RDRND, "rdseed" RDSEED
    );
    let extended = __cpuid(0x8000_0001).ecx;
    let structured = if __cpuid(0).eax >= 7 { __cpuid_count(7, 0).ebx } else { 0 };
    let by_bit = [
        (extended, 0, SAHF),
        (extended, 8, PRFCHW),
        (structured, 0, FSGSBASE),
        (structured, 23, CLFLUSHOPT),
        (structured, 24, CLWB),
    ];
    by_library | all(by_bit.map(|(word, bit, feature)| if word >> bit & 1 == 1 { feature } else { Features::NONE }))
}

/// The host is no x86-64, so all that can be said is what every one has.
#[cfg(not(target_arch = "x86_64"))]
pub fn host() -> Features {
    BASELINE
}
