//! The extensions of AArch64.

mod cpus;

use llc_machine_ir::Features;
use llc_machine_ir::features::{FeatureTable, all};

llc_machine_ir::define_features! {
    FP "fp-armv8";
    NEON "neon": FP;
    FULLFP16 "fullfp16": FP;
    CRC "crc";
    LSE "lse";
    LSE2 "lse2";
    RCPC "rcpc";
    RDM "rdm": NEON;
    DOTPROD "dotprod": NEON;
    AES "aes": NEON;
    SHA2 "sha2": NEON;
    SHA3 "sha3": SHA2;
    PAUTH "pauth";
    SB "sb";
    OUTLINE_ATOMICS "outline-atomics";
    STRICT_ALIGN "strict-align";
    RESERVE_X18 "reserve-x18";
}

pub const BASELINE: Features = with_implied::NEON;

const CRYPTO: Features = all([with_implied::AES, SHA2]);
const V8_1: Features = all([BASELINE, CRC, LSE, RDM]);
const V8_3: Features = all([V8_1, RCPC, PAUTH]);
const V8_4: Features = all([V8_3, DOTPROD, LSE2]);
const V8_5: Features = all([V8_4, SB]);

const UNUSED: &[(Features, &str)] = &[
    (BASELINE, "v8a bf16 complxnum faminmax fp8 fp8dot2 fp8dot4 fp8fma f8f16mm f8f32mm i8mm lut sm4"),
    (V8_1, "v8.1a v8.2a"),
    (V8_3, "v8.3a"),
    (V8_4, "v8.4a"),
    (V8_5, "v8.5a v8.6a v8.7a v8.8a v8.9a v9a v9.1a v9.2a v9.3a v9.4a v9.5a v9.6a v9.7a"),
    (all([CRC, RCPC, PAUTH]), "v8r"),
    (CRYPTO, "crypto"),
    (LSE, "lse128 d128"),
    (RCPC, "rcpc-immo rcpc3"),
    (FP, "fptoint fprcvt jsconv lsfe"),
    (
        with_implied::FULLFP16,
        "f16f32dot f16f32mm f16mm f32mm f64mm fp16fml sme sme-b16b16 sme-f16f16 sme-f64f64 sme-f8f16 sme-f8f32 \
         sme-fa64 sme-i16i64 sme-lutv2 sme-mop4 sme-tmop sme2 sme2p1 sme2p2 sme2p3 ssve-aes ssve-bitperm ssve-fexpa \
         ssve-fp8dot2 ssve-fp8dot4 ssve-fp8fma sve sve2 sve2-aes sve2-bitperm sve2-sha3 sve2-sm4 sve2p1 sve2p2 sve2p3",
    ),
    (
        Features::NONE,
        "CONTEXTIDREL2 altnzcv am amvs brbe bti btie ccdp ccidx ccpp chk clrbhb cmh cmpbr cpa cssc dit ecv el2vmsa el3 \
         ete fgt flagm fmv fpac gcie gcs hbc hcx ite lor ls64 lscp lsui mec mops mops-go mpam mpamv2 mte \
         mtetc nmi nv occmo pan pan-rwv pauth-lr pcdphint perfmon poe2 pops predres prfm-slc-target rand ras rasv2 rme \
         sel2 spe spe-eef specres2 specrestrict ssbs sve-aes sve-aes2 sve-b16b16 sve-b16mm sve-bfscale sve-bitperm \
         sve-f16f32mm sve-sha3 sve-sm4 tev the tlb-rmi tlbid tlbiw tracev8.4 trbe uaops vh wfxt xs",
    ),
    (
        Features::NONE,
        "addr-lsl-slow-14 aggressive-fma aggressive-interleaving alternate-sextload-cvt-f32-pattern alu-lsl-fast \
         arith-bcc-fusion arith-cbz-fusion ascend-store-address avoid-ldapur balance-fp-ops cmp-bcc-fusion \
         disable-fast-inc-vl disable-latency-sched-heuristic disable-ldp disable-maximize-scalable-bandwidth \
         disable-stp disable-unpredicated-ld-st-lower enable-select-opt exynos-cheap-as-move force-32bit-jump-tables \
         fuse-address fuse-addsub-2reg-const1 fuse-adrp-add fuse-aes fuse-arith-logic fuse-crypto-eor fuse-csel \
         fuse-cset fuse-literals ldp-aligned-only max-interleave-factor-4 no-neg-immediates no-sve-fp-ld1r \
         no-zcz-fpr64 predictable-select-expensive slow-misaligned-128store slow-paired-128 slow-strqro-store \
         store-pair-suppress stp-aligned-only use-experimental-zeroing-pseudos use-fixed-over-scalable-if-equal-cost \
         use-postra-scheduler use-reciprocal-square-root use-wzr-to-vec-move zcm-fpr128 zcm-fpr32 zcm-fpr64 zcm-gpr32 \
         zcm-gpr64 zcz-fp-workaround zcz-fpr128 zcz-gpr32 zcz-gpr64",
    ),
];

const REFUSED: &str = "call-saved-x8 call-saved-x9 call-saved-x10 call-saved-x11 call-saved-x12 call-saved-x13 \
    call-saved-x14 call-saved-x15 call-saved-x18 execute-only fix-cortex-a53-835769 harden-sls-blr harden-sls-nocomdat \
    harden-sls-retbr reserve-lr-for-ra reserve-x1 reserve-x2 reserve-x3 reserve-x4 reserve-x5 reserve-x6 reserve-x7 \
    reserve-x9 reserve-x10 reserve-x11 reserve-x12 reserve-x13 reserve-x14 reserve-x15 reserve-x20 reserve-x21 \
    reserve-x22 reserve-x23 reserve-x24 reserve-x25 reserve-x26 reserve-x27 reserve-x28 tagged-globals tpidr-el1 \
    tpidr-el2 tpidr-el3 tpidrro-el0";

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
    fn a_version_of_the_architecture_brings_its_extensions() {
        let (features, warnings) = TABLE.resolve("generic", "+v8.1a,+outline-atomics,+sha3,-fmv").unwrap();
        assert_eq!((features, warnings.len()), (all([V8_1, OUTLINE_ATOMICS, SHA2, SHA3]), 0));
        assert_eq!(TABLE.resolve("cortex-a53", "-fp-armv8").unwrap().0, CRC);
        assert!(TABLE.resolve("", "+reserve-x9").is_err());
    }
}
