//! The processors that LLVM names, and the host.

use llc_machine_ir::Features;
use llc_machine_ir::features::all;

use super::*;

const CORTEX_A76: Features = all([V8_1, CRYPTO, DOTPROD, FULLFP16, RCPC]);

pub const CPUS: &[(Features, &str)] = &[
    (BASELINE, "generic"),
    (CRYPTO, "apple-a7 apple-a8 apple-a9 cyclone"),
    (
        all([CRYPTO, CRC]),
        "cortex-a34 cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73 exynos-m3 kryo thunderx thunderxt81 \
         thunderxt83 thunderxt88",
    ),
    (all([CRYPTO, CRC, RDM]), "apple-a10 falkor"),
    (all([V8_1, CRYPTO]), "thunderx2t99 saphira"),
    (all([V8_1, CRYPTO, FULLFP16]), "a64fx apple-a11 carmel"),
    (all([V8_1, CRYPTO, FULLFP16, DOTPROD]), "exynos-m4 exynos-m5 tsv110"),
    (
        CORTEX_A76,
        "cortex-a55 cortex-a65 cortex-a65ae cortex-a75 cortex-a76 cortex-a76ae cortex-a77 cortex-a78 cortex-a78ae \
         cortex-x1 neoverse-e1 neoverse-n1",
    ),
    (all([CORTEX_A76, PAUTH]), "cortex-a78c cortex-x1c"),
    (all([V8_3, CRYPTO]), "thunderx3t110"),
    (all([V8_3, CRYPTO, FULLFP16]), "apple-a12 apple-s4 apple-s5"),
    (all([V8_3, DOTPROD, FULLFP16, SB]), "cortex-r82 cortex-r82ae"),
    (all([V8_4, CRYPTO, SHA3, FULLFP16]), "apple-a13 apple-s6 apple-s7 apple-s8 grace neoverse-512tvb neoverse-v1"),
    (
        all([V8_5, CRYPTO, SHA3, FULLFP16]),
        "ampere1 ampere1a ampere1b ampere1c apple-a14 apple-a15 apple-a16 apple-a17 apple-a18 apple-a19 apple-m1 \
         apple-m2 apple-m3 apple-m4 apple-m5 apple-s9 apple-s10 fujitsu-monaka gb10 olympus",
    ),
    (all([V8_5, CRYPTO, SHA3]), "oryon-1"),
    (
        all([V8_5, FULLFP16]),
        "c1-nano c1-premium c1-pro c1-ultra cobalt-100 cortex-a320 cortex-a510 cortex-a520 cortex-a520ae cortex-a710 \
         cortex-a715 cortex-a720 cortex-a720ae cortex-a725 cortex-x2 cortex-x3 cortex-x4 cortex-x925 neoverse-n2 \
         neoverse-n3 neoverse-v2 neoverse-v3 neoverse-v3ae",
    ),
];

/// What the processor that runs the compiler has, if it is of this architecture.
pub fn host() -> Features {
    #[cfg(target_arch = "aarch64")]
    return llc_machine_ir::detect_features!(is_aarch64_feature_detected;
        "fp16" FULLFP16, "crc" CRC, "lse" LSE, "lse2" LSE2, "rcpc" RCPC, "rdm" RDM, "dotprod" DOTPROD, "aes" AES,
        "sha2" SHA2, "sha3" SHA3, "paca" PAUTH, "sb" SB
    );
    #[cfg(not(target_arch = "aarch64"))]
    Features::NONE
}
