//! The instruction for each intrinsic that is one. The types tell whether it is the 256-bit form.

use llc_machine_ir::Opcode;

use crate::condition::Condition;
use crate::opcodes::*;

/// How an intrinsic's arguments and results are the operands of its instruction.
#[derive(Clone, Copy)]
pub(super) enum Form {
    /// In order: the explicit operands, then the implicit ones.
    Plain,
    /// The arguments at these indices.
    Arguments(&'static [usize]),
    /// A shift whose amount is an `i32`.
    ScalarAmount,
    /// The last result tells whether a condition holds after the instruction.
    Flag(Condition, &'static [usize]),
    /// With AVX this other instruction, which names its mask.
    Blend(Opcode),
}

/// The lengths of explicit strings go in `eax` and `edx`.
const WITH_LENGTHS: &[usize] = &[0, 2, 4, 1, 3];

/// `name` is what follows `llvm.x86.`.
pub(super) fn find(name: &str) -> Option<(Opcode, Form)> {
    plain(name).map(|opcode| (opcode, Form::Plain)).or_else(|| with_flag(name)).or_else(|| irregular(name))
}

fn plain(name: &str) -> Option<Opcode> {
    Some(match name {
        "sse.rcp.ps" | "avx.rcp.ps.256" => RCPPS_X_X,
        "sse.rsqrt.ps" | "avx.rsqrt.ps.256" => RSQRTPS_X_X,
        "sse.min.ps" | "avx.min.ps.256" => MINPS_X_X,
        "sse.max.ps" | "avx.max.ps.256" => MAXPS_X_X,
        "sse2.min.pd" | "avx.min.pd.256" => MINPD_X_X,
        "sse2.max.pd" | "avx.max.pd.256" => MAXPD_X_X,
        "sse.min.ss" => MINSS_X_X,
        "sse.max.ss" => MAXSS_X_X,
        "sse2.min.sd" => MINSD_X_X,
        "sse2.max.sd" => MAXSD_X_X,
        "sse.cmp.ps" | "avx.cmp.ps.256" => CMPPS_X_X_I,
        "sse2.cmp.pd" | "avx.cmp.pd.256" => CMPPD_X_X_I,
        "sse.cmp.ss" => CMPSS_X_X_I,
        "sse2.cmp.sd" => CMPSD_X_X_I,
        "sse3.addsub.ps" | "avx.addsub.ps.256" => ADDSUBPS_X_X,
        "sse3.addsub.pd" | "avx.addsub.pd.256" => ADDSUBPD_X_X,
        "sse3.hadd.ps" | "avx.hadd.ps.256" => HADDPS_X_X,
        "sse3.hadd.pd" | "avx.hadd.pd.256" => HADDPD_X_X,
        "sse3.hsub.ps" | "avx.hsub.ps.256" => HSUBPS_X_X,
        "sse3.hsub.pd" | "avx.hsub.pd.256" => HSUBPD_X_X,
        "sse41.round.ps" | "avx.round.ps.256" => ROUNDPS_X_X_I,
        "sse41.round.pd" | "avx.round.pd.256" => ROUNDPD_X_X_I,
        "sse41.round.ss" => ROUNDSS_X_X_I,
        "sse41.round.sd" => ROUNDSD_X_X_I,
        "sse41.dpps" | "avx.dp.ps.256" => DPPS_X_X_I,
        "sse41.dppd" => DPPD_X_X_I,
        "fma.vfmaddsub.ps" | "fma.vfmaddsub.ps.256" => VFMADDSUB213PS_X_X_X,
        "fma.vfmaddsub.pd" | "fma.vfmaddsub.pd.256" => VFMADDSUB213PD_X_X_X,

        "sse.cvtss2si" => CVTSS2SI_R32_X,
        "sse.cvtss2si64" => CVTSS2SI_R64_X,
        "sse.cvttss2si" => CVTTSS2SI_R32_X,
        "sse.cvttss2si64" => CVTTSS2SI_R64_X,
        "sse2.cvtsd2si" => CVTSD2SI_R32_X,
        "sse2.cvtsd2si64" => CVTSD2SI_R64_X,
        "sse2.cvttsd2si" => CVTTSD2SI_R32_X,
        "sse2.cvttsd2si64" => CVTTSD2SI_R64_X,
        "sse.cvtsi2ss" => CVTSI2SS_X_R32,
        "sse.cvtsi642ss" => CVTSI2SS_X_R64,
        "sse2.cvtsi2sd" => CVTSI2SD_X_R32,
        "sse2.cvtsi642sd" => CVTSI2SD_X_R64,
        "sse2.cvtsd2ss" => CVTSD2SS_X_X,
        "sse2.cvtps2dq" | "avx.cvt.ps2dq.256" => CVTPS2DQ_X_X,
        "sse2.cvttps2dq" | "avx.cvtt.ps2dq.256" => CVTTPS2DQ_X_X,
        "sse2.cvtpd2dq" | "avx.cvt.pd2dq.256" => CVTPD2DQ_X_X,
        "sse2.cvttpd2dq" | "avx.cvtt.pd2dq.256" => CVTTPD2DQ_X_X,
        "sse2.cvtpd2ps" | "avx.cvt.pd2.ps.256" => CVTPD2PS_X_X,
        "vcvtps2ph.128" | "vcvtps2ph.256" => VCVTPS2PH_X_X_I,
        "vcvtph2ps.128" | "vcvtph2ps.256" => VCVTPH2PS_X_X,
        "sse.movmsk.ps" | "avx.movmsk.ps.256" => MOVMSKPS_R32_X,
        "sse2.movmsk.pd" | "avx.movmsk.pd.256" => MOVMSKPD_R32_X,
        "sse2.pmovmskb.128" | "avx2.pmovmskb" => PMOVMSKB_R32_X,

        "sse2.pmulh.w" | "avx2.pmulh.w" => PMULHW_X_X,
        "sse2.pmulhu.w" | "avx2.pmulhu.w" => PMULHUW_X_X,
        "sse2.pmadd.wd" | "avx2.pmadd.wd" => PMADDWD_X_X,
        "ssse3.pmadd.ub.sw.128" | "avx2.pmadd.ub.sw" => PMADDUBSW_X_X,
        "ssse3.pmul.hr.sw.128" | "avx2.pmul.hr.sw" => PMULHRSW_X_X,
        "sse2.pavg.b" | "avx2.pavg.b" => PAVGB_X_X,
        "sse2.pavg.w" | "avx2.pavg.w" => PAVGW_X_X,
        "sse2.psad.bw" | "avx2.psad.bw" => PSADBW_X_X,
        "sse41.mpsadbw" | "avx2.mpsadbw" => MPSADBW_X_X_I,
        "sse41.phminposuw" => PHMINPOSUW_X_X,
        "ssse3.phadd.w.128" | "avx2.phadd.w" => PHADDW_X_X,
        "ssse3.phadd.d.128" | "avx2.phadd.d" => PHADDD_X_X,
        "ssse3.phadd.sw.128" | "avx2.phadd.sw" => PHADDSW_X_X,
        "ssse3.phsub.w.128" | "avx2.phsub.w" => PHSUBW_X_X,
        "ssse3.phsub.d.128" | "avx2.phsub.d" => PHSUBD_X_X,
        "ssse3.phsub.sw.128" | "avx2.phsub.sw" => PHSUBSW_X_X,
        "ssse3.psign.b.128" | "avx2.psign.b" => PSIGNB_X_X,
        "ssse3.psign.w.128" | "avx2.psign.w" => PSIGNW_X_X,
        "ssse3.psign.d.128" | "avx2.psign.d" => PSIGND_X_X,
        "sse2.packsswb.128" | "avx2.packsswb" => PACKSSWB_X_X,
        "sse2.packssdw.128" | "avx2.packssdw" => PACKSSDW_X_X,
        "sse2.packuswb.128" | "avx2.packuswb" => PACKUSWB_X_X,
        "sse41.packusdw" | "avx2.packusdw" => PACKUSDW_X_X,

        "sse2.psll.w" | "avx2.psll.w" => PSLLW_X_X,
        "sse2.psll.d" | "avx2.psll.d" => PSLLD_X_X,
        "sse2.psll.q" | "avx2.psll.q" => PSLLQ_X_X,
        "sse2.psrl.w" | "avx2.psrl.w" => PSRLW_X_X,
        "sse2.psrl.d" | "avx2.psrl.d" => PSRLD_X_X,
        "sse2.psrl.q" | "avx2.psrl.q" => PSRLQ_X_X,
        "sse2.psra.w" | "avx2.psra.w" => PSRAW_X_X,
        "sse2.psra.d" | "avx2.psra.d" => PSRAD_X_X,
        "avx2.psllv.d" | "avx2.psllv.d.256" => VPSLLVD_X_X_X,
        "avx2.psllv.q" | "avx2.psllv.q.256" => VPSLLVQ_X_X_X,
        "avx2.psrlv.d" | "avx2.psrlv.d.256" => VPSRLVD_X_X_X,
        "avx2.psrlv.q" | "avx2.psrlv.q.256" => VPSRLVQ_X_X_X,
        "avx2.psrav.d" | "avx2.psrav.d.256" => VPSRAVD_X_X_X,

        "ssse3.pshuf.b.128" | "avx2.pshuf.b" => PSHUFB_X_X,
        "sse41.insertps" => INSERTPS_X_X_I,
        "avx.vpermilvar.ps" | "avx.vpermilvar.ps.256" => VPERMILPS_X_X_X,
        "avx.vpermilvar.pd" | "avx.vpermilvar.pd.256" => VPERMILPD_X_X_X,
        "sse42.pcmpistri128" => PCMPISTRI_X_X_I,
        "sse42.pcmpistrm128" => PCMPISTRM_X_X_I,

        "aesni.aesenc" | "aesni.aesenc.256" => AESENC_X_X,
        "aesni.aesenclast" | "aesni.aesenclast.256" => AESENCLAST_X_X,
        "aesni.aesdec" | "aesni.aesdec.256" => AESDEC_X_X,
        "aesni.aesdeclast" | "aesni.aesdeclast.256" => AESDECLAST_X_X,
        "aesni.aesimc" => AESIMC_X_X,
        "aesni.aeskeygenassist" => AESKEYGENASSIST_X_X_I,
        "pclmulqdq" | "pclmulqdq.256" => PCLMULQDQ_X_X_I,
        "sha1rnds4" => SHA1RNDS4_X_X_I,
        "sha1nexte" => SHA1NEXTE_X_X,
        "sha1msg1" => SHA1MSG1_X_X,
        "sha1msg2" => SHA1MSG2_X_X,
        "sha256rnds2" => SHA256RNDS2_X_X,
        "sha256msg1" => SHA256MSG1_X_X,
        "sha256msg2" => SHA256MSG2_X_X,
        "vgf2p8affineqb.128" | "vgf2p8affineqb.256" => GF2P8AFFINEQB_X_X_I,
        "vgf2p8affineinvqb.128" | "vgf2p8affineinvqb.256" => GF2P8AFFINEINVQB_X_X_I,
        "vgf2p8mulb.128" | "vgf2p8mulb.256" => GF2P8MULB_X_X,

        "sse42.crc32.32.8" => CRC32_R32_R8,
        "sse42.crc32.32.16" => CRC32_R32_R16,
        "sse42.crc32.32.32" => CRC32_R32_R32,
        "sse42.crc32.64.64" => CRC32_R64_R64,
        "bmi.bextr.32" => BEXTR_R32_R32_R32,
        "bmi.bextr.64" => BEXTR_R64_R64_R64,
        "bmi.bzhi.32" => BZHI_R32_R32_R32,
        "bmi.bzhi.64" => BZHI_R64_R64_R64,
        "bmi.pdep.32" => PDEP_R32_R32_R32,
        "bmi.pdep.64" => PDEP_R64_R64_R64,
        "bmi.pext.32" => PEXT_R32_R32_R32,
        "bmi.pext.64" => PEXT_R64_R64_R64,

        "sse3.ldu.dq" | "avx.ldu.dq.256" => LDDQU_X_M128,
        "avx.maskstore.ps" | "avx.maskstore.ps.256" => VMASKMOVPS_M128_X_X,
        "avx.maskstore.pd" | "avx.maskstore.pd.256" => VMASKMOVPD_M128_X_X,
        "avx2.maskstore.d" | "avx2.maskstore.d.256" => VPMASKMOVD_M128_X_X,
        "avx2.maskstore.q" | "avx2.maskstore.q.256" => VPMASKMOVQ_M128_X_X,
        "sse.ldmxcsr" => LDMXCSR_M32,
        "sse.stmxcsr" => STMXCSR_M32,
        "sse.sfence" => SFENCE,
        "sse2.lfence" => LFENCE,
        "sse2.mfence" => MFENCE,
        "sse2.pause" => PAUSE,
        "sse2.clflush" => CLFLUSH_M,
        "clflushopt" => CLFLUSHOPT_M,
        "clwb" => CLWB_M,
        "avx.vzeroupper" | "avx.vzeroall" => VZEROUPPER,
        "rdfsbase.32" => RDFSBASE_R32,
        "rdfsbase.64" => RDFSBASE_R64,
        "rdgsbase.32" => RDGSBASE_R32,
        "rdgsbase.64" => RDGSBASE_R64,
        "wrfsbase.32" => WRFSBASE_R32,
        "wrfsbase.64" => WRFSBASE_R64,
        "wrgsbase.32" => WRGSBASE_R32,
        "wrgsbase.64" => WRGSBASE_R64,
        _ => return None,
    })
}

fn with_flag(name: &str) -> Option<(Opcode, Form)> {
    let (opcode, condition, arguments): (_, _, &[usize]) = match name.strip_suffix(".256").unwrap_or(name) {
        "rdrand.16" => (RDRAND_R16, "c", &[]),
        "rdrand.32" => (RDRAND_R32, "c", &[]),
        "rdrand.64" => (RDRAND_R64, "c", &[]),
        "rdseed.16" => (RDSEED_R16, "c", &[]),
        "rdseed.32" => (RDSEED_R32, "c", &[]),
        "rdseed.64" => (RDSEED_R64, "c", &[]),
        name => {
            let tests: [(_, _, _, &[usize]); 6] = [
                ("sse41.ptest", "", PTEST_X_X, &[0, 1]),
                ("avx.ptest", "", PTEST_X_X, &[0, 1]),
                ("avx.vtest", ".ps", VTESTPS_X_X, &[0, 1]),
                ("avx.vtest", ".pd", VTESTPD_X_X, &[0, 1]),
                ("sse42.pcmpistri", "128", PCMPISTRI_X_X_I, &[0, 1, 2]),
                ("sse42.pcmpestri", "128", PCMPESTRI_X_X_I, WITH_LENGTHS),
            ];
            tests.into_iter().find_map(|(prefix, suffix, opcode, arguments)| {
                Some((opcode, name.strip_prefix(prefix)?.strip_suffix(suffix)?, arguments))
            })?
        }
    };
    let condition = match condition {
        "z" => Condition::Equal,
        "c" => Condition::Below,
        "nzc" | "a" => Condition::Above,
        "o" => Condition::Overflow,
        "s" => Condition::Sign,
        _ => return None,
    };
    Some((opcode, Form::Flag(condition, arguments)))
}

fn irregular(name: &str) -> Option<(Opcode, Form)> {
    const EXCHANGED: Form = Form::Arguments(&[1, 0]);
    Some(match name {
        "sse.rcp.ss" => (RCPSS_X_X, Form::Arguments(&[0, 0])),
        "sse.rsqrt.ss" => (RSQRTSS_X_X, Form::Arguments(&[0, 0])),
        "sse2.pslli.w" | "avx2.pslli.w" => (PSLLW_X_X, Form::ScalarAmount),
        "sse2.pslli.d" | "avx2.pslli.d" => (PSLLD_X_X, Form::ScalarAmount),
        "sse2.pslli.q" | "avx2.pslli.q" => (PSLLQ_X_X, Form::ScalarAmount),
        "sse2.psrli.w" | "avx2.psrli.w" => (PSRLW_X_X, Form::ScalarAmount),
        "sse2.psrli.d" | "avx2.psrli.d" => (PSRLD_X_X, Form::ScalarAmount),
        "sse2.psrli.q" | "avx2.psrli.q" => (PSRLQ_X_X, Form::ScalarAmount),
        "sse2.psrai.w" | "avx2.psrai.w" => (PSRAW_X_X, Form::ScalarAmount),
        "sse2.psrai.d" | "avx2.psrai.d" => (PSRAD_X_X, Form::ScalarAmount),
        "sse41.pblendvb" | "avx2.pblendvb" => (PBLENDVB_X_X, Form::Blend(VPBLENDVB_X_X_X_X)),
        "sse41.blendvps" | "avx.blendv.ps.256" => (BLENDVPS_X_X, Form::Blend(VBLENDVPS_X_X_X_X)),
        "sse41.blendvpd" | "avx.blendv.pd.256" => (BLENDVPD_X_X, Form::Blend(VBLENDVPD_X_X_X_X)),
        "sse42.pcmpestri128" => (PCMPESTRI_X_X_I, Form::Arguments(WITH_LENGTHS)),
        "sse42.pcmpestrm128" => (PCMPESTRM_X_X_I, Form::Arguments(WITH_LENGTHS)),
        "avx2.permd" => (VPERMD_Y_Y_Y, EXCHANGED),
        "avx2.permps" => (VPERMPS_Y_Y_Y, EXCHANGED),
        "avx.maskload.ps" | "avx.maskload.ps.256" => (VMASKMOVPS_X_X_M128, EXCHANGED),
        "avx.maskload.pd" | "avx.maskload.pd.256" => (VMASKMOVPD_X_X_M128, EXCHANGED),
        "avx2.maskload.d" | "avx2.maskload.d.256" => (VPMASKMOVD_X_X_M128, EXCHANGED),
        "avx2.maskload.q" | "avx2.maskload.q.256" => (VPMASKMOVQ_X_X_M128, EXCHANGED),
        _ => return None,
    })
}
