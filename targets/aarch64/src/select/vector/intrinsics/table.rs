//! The form and the instructions of each intrinsic.

use llc_machine_ir::op;

use super::forms::Form::{self, *};
use crate::opcodes::family::*;
use crate::opcodes::{self as row, Family};
use crate::select::vector::table::{LOAD_RECORDS, STORE_RECORDS};
use crate::system;

/// `name` is what follows `llvm.aarch64.`, without types.
pub(super) fn find(name: &str) -> Option<Form> {
    match name.split_once('.') {
        Some(("neon", name)) => same_shape(name).map(ByResult).or_else(|| irregular(name)).or_else(|| list(name)),
        Some(("crypto", name)) => cryptography(name),
        _ => scalar(name),
    }
}

/// Those whose instruction is named for the shape of its result.
fn same_shape(name: &str) -> Option<Family> {
    Some(match name {
        "abs" => ABS,
        "addp" => ADDP,
        "cls" => CLS,
        "pmul" => PMUL,
        "sabd" => SABD,
        "uabd" => UABD,
        "shadd" => SHADD,
        "uhadd" => UHADD,
        "shsub" => SHSUB,
        "uhsub" => UHSUB,
        "srhadd" => SRHADD,
        "urhadd" => URHADD,
        "smax" => SMAX,
        "smin" => SMIN,
        "umax" => UMAX,
        "umin" => UMIN,
        "smaxp" => SMAXP,
        "sminp" => SMINP,
        "umaxp" => UMAXP,
        "uminp" => UMINP,
        "sqabs" => SQABS,
        "sqneg" => SQNEG,
        "sqadd" => SQADD,
        "uqadd" => UQADD,
        "sqsub" => SQSUB,
        "uqsub" => UQSUB,
        "suqadd" => SUQADD,
        "usqadd" => USQADD,
        "sqrshl" => SQRSHL,
        "uqrshl" => UQRSHL,
        "sqdmulh" => SQDMULH,
        "sqrdmulh" => SQRDMULH,
        "sqrdmlah" => SQRDMLAH,
        "sqrdmlsh" => SQRDMLSH,
        "sdot" => SDOT,
        "udot" => UDOT,
        "urecpe" => URECPE,
        "ursqrte" => URSQRTE,
        "fabd" => FABD,
        "faddp" => FADDP,
        "fmax" => FMAX,
        "fmin" => FMIN,
        "fmaxnm" => FMAXNM,
        "fminnm" => FMINNM,
        "fmaxp" => FMAXP,
        "fminp" => FMINP,
        "fmaxnmp" => FMAXNMP,
        "fminnmp" => FMINNMP,
        "fmulx" => FMULX,
        "frecpe" => FRECPE,
        "frecps" => FRECPS,
        "frecpx" => FRECPX,
        "frsqrte" => FRSQRTE,
        "frsqrts" => FRSQRTS,
        "addhn" => ADDHN,
        "subhn" => SUBHN,
        "raddhn" => RADDHN,
        "rsubhn" => RSUBHN,
        "fcvtxn" => FCVTXN,
        "sqxtn" | "scalar.sqxtn" => SQXTN,
        "uqxtn" | "scalar.uqxtn" => UQXTN,
        "sqxtun" | "scalar.sqxtun" => SQXTUN,
        "rshrn" => RSHRN_IMM,
        "sqshrn" => SQSHRN_IMM,
        "uqshrn" => UQSHRN_IMM,
        "sqshrun" => SQSHRUN_IMM,
        "sqrshrn" => SQRSHRN_IMM,
        "uqrshrn" => UQRSHRN_IMM,
        "sqrshrun" => SQRSHRUN_IMM,
        "sqshlu" => SQSHLU_IMM,
        "vsli" => SLI_IMM,
        "vsri" => SRI_IMM,
        "tbl1" => TBL,
        "tbl2" => TBL_X2,
        "tbl3" => TBL_X3,
        "tbl4" => TBL_X4,
        "tbx1" => TBX,
        "tbx2" => TBX_X2,
        "tbx3" => TBX_X3,
        "tbx4" => TBX_X4,
        _ => return None,
    })
}

fn irregular(name: &str) -> Option<Form> {
    Some(match name {
        "facge" => ByArgument(FACGE),
        "facgt" => ByArgument(FACGT),
        "saddlp" => ByArgument(SADDLP),
        "uaddlp" => ByArgument(UADDLP),
        "pmull" => ByArgument(PMULL),
        "sqdmull" | "sqdmulls.scalar" => ByArgument(SQDMULL),
        "frintn" => Generic(op::FROUNDEVEN),
        "rbit" => Generic(op::BITREVERSE),
        "pmull64" => Exactly(row::PMULL_1D),
        "smull" => LongProduct(op::SEXT),
        "umull" => LongProduct(op::ZEXT),
        "sqdmulh.lane" | "sqdmulh.laneq" => WithLane(SQDMULH),
        "sqrdmulh.lane" | "sqrdmulh.laneq" => WithLane(SQRDMULH),
        "sshl" => Shift(SSHL, Some(SHL_IMM), Some(SSHR_IMM)),
        "ushl" => Shift(USHL, Some(SHL_IMM), Some(USHR_IMM)),
        "srshl" => Shift(SRSHL, None, Some(SRSHR_IMM)),
        "urshl" => Shift(URSHL, None, Some(URSHR_IMM)),
        "sqshl" => Shift(SQSHL, Some(SQSHL_IMM), None),
        "uqshl" => Shift(UQSHL, Some(UQSHL_IMM), None),
        "fcvtas" => Convert(FCVTAS, [FCVTAS_TO_W, FCVTAS_TO_X]),
        "fcvtau" => Convert(FCVTAU, [FCVTAU_TO_W, FCVTAU_TO_X]),
        "fcvtms" => Convert(FCVTMS, [FCVTMS_TO_W, FCVTMS_TO_X]),
        "fcvtmu" => Convert(FCVTMU, [FCVTMU_TO_W, FCVTMU_TO_X]),
        "fcvtns" => Convert(FCVTNS, [FCVTNS_TO_W, FCVTNS_TO_X]),
        "fcvtnu" => Convert(FCVTNU, [FCVTNU_TO_W, FCVTNU_TO_X]),
        "fcvtps" => Convert(FCVTPS, [FCVTPS_TO_W, FCVTPS_TO_X]),
        "fcvtpu" => Convert(FCVTPU, [FCVTPU_TO_W, FCVTPU_TO_X]),
        "fcvtzs" => Convert(FCVTZS, [FCVTZS_TO_W, FCVTZS_TO_X]),
        "fcvtzu" => Convert(FCVTZU, [FCVTZU_TO_W, FCVTZU_TO_X]),
        "vcvtfp2fxs" => Convert(FCVTZS_FIXED, [FCVTZS_FIXED_TO_W, FCVTZS_FIXED_TO_X]),
        "vcvtfxs2fp" => Convert(SCVTF_FIXED, [SCVTF_FIXED_FROM_W, SCVTF_FIXED_FROM_X]),
        "vcvtfp2fxu" => Convert(FCVTZU_FIXED, [FCVTZU_FIXED_TO_W, FCVTZU_FIXED_TO_X]),
        "vcvtfxu2fp" => Convert(UCVTF_FIXED, [UCVTF_FIXED_FROM_W, UCVTF_FIXED_FROM_X]),
        "vcvtfp2hf" => Exactly(row::FCVTN_4H),
        "vcvthf2fp" => Exactly(row::FCVTL_4H),
        "saddv" => Across(op::ADD, op::SEXT),
        "smaxv" => Across(op::SMAX, op::SEXT),
        "sminv" => Across(op::SMIN, op::SEXT),
        "saddlv" => LongSum(SADDLV, SADDLP, op::SEXT),
        "uaddv" => Across(op::ADD, op::ZEXT),
        "umaxv" => Across(op::UMAX, op::ZEXT),
        "uminv" => Across(op::UMIN, op::ZEXT),
        "uaddlv" => LongSum(UADDLV, UADDLP, op::ZEXT),
        "faddv" => Across(op::FADD, op::FPEXT),
        "fmaxv" => Across(op::FMAXIMUM, op::FPEXT),
        "fminv" => Across(op::FMINIMUM, op::FPEXT),
        "fmaxnmv" => Across(op::FMAXNUM, op::FPEXT),
        "fminnmv" => Across(op::FMINNUM, op::FPEXT),
        _ => return None,
    })
}

/// The loads and stores, whose names have the length of their list.
fn list(name: &str) -> Option<Form> {
    const LOADS: [Family; 3] = [LD1_X2, LD1_X3, LD1_X4];
    const STORES: [Family; 3] = [ST1_X2, ST1_X3, ST1_X4];
    const REPEATING: [Family; 3] = [LD2R, LD3R, LD4R];
    let (before, after) = name.split_once(['2', '3', '4'])?;
    let index = usize::from(name.as_bytes()[before.len()] - b'2');
    Some(match (before, after) {
        ("ld1x", "") => List(LOADS[index], LOADS[index]),
        ("st1x", "") => List(STORES[index], STORES[index]),
        ("ld", "") => List(LOAD_RECORDS[index], LOADS[index]),
        ("st", "") => List(STORE_RECORDS[index], STORES[index]),
        ("ld", "r") => List(REPEATING[index], REPEATING[index]),
        ("ld", "lane") => ByLane([LD2_LANE, LD3_LANE, LD4_LANE][index]),
        ("st", "lane") => ByLane([ST2_LANE, ST3_LANE, ST4_LANE][index]),
        _ => return None,
    })
}

fn cryptography(name: &str) -> Option<Form> {
    Some(Exactly(match name {
        "aesd" => row::AESD,
        "aese" => row::AESE,
        "aesimc" => row::AESIMC,
        "aesmc" => row::AESMC,
        "sha1c" => row::SHA1C,
        "sha1h" => row::SHA1H,
        "sha1m" => row::SHA1M,
        "sha1p" => row::SHA1P,
        "sha1su0" => row::SHA1SU0,
        "sha1su1" => row::SHA1SU1,
        "sha256h" => row::SHA256H,
        "sha256h2" => row::SHA256H2,
        "sha256su0" => row::SHA256SU0,
        "sha256su1" => row::SHA256SU1,
        "sha512h" => row::SHA512H,
        "sha512h2" => row::SHA512H2,
        "sha512su0" => row::SHA512SU0,
        "sha512su1" => row::SHA512SU1,
        "rax1" => row::RAX1,
        "xar" => row::XAR,
        "eor3s" | "eor3u" => row::EOR3,
        "bcaxs" | "bcaxu" => row::BCAX,
        _ => return None,
    }))
}

fn scalar(name: &str) -> Option<Form> {
    Some(match name {
        "crc32b" => Exactly(row::CRC32B),
        "crc32h" => Exactly(row::CRC32H),
        "crc32w" => Exactly(row::CRC32W),
        "crc32x" => Exactly(row::CRC32X),
        "crc32cb" => Exactly(row::CRC32CB),
        "crc32ch" => Exactly(row::CRC32CH),
        "crc32cw" => Exactly(row::CRC32CW),
        "crc32cx" => Exactly(row::CRC32CX),
        "hint" => Exactly(row::HINT),
        "dmb" => Exactly(row::DMB),
        "dsb" => Exactly(row::DSB),
        "clrex" => Exactly(row::CLREX),
        "hlt" => Exactly(row::HLT),
        "isb" => Exactly(row::ISB_OPTION),
        "break" => Exactly(row::BRK),
        "cls" => Exactly(row::CLS_W),
        "cls64" => Exactly(row::CLS_X),
        "sisd.fabd" => ByResult(FABD),
        "sisd.fcvtxn" => ByResult(FCVTXN),
        "ldxr" => Exclusive([row::LDXRB_W, row::LDXRH_W, row::LDXR_W, row::LDXR_X]),
        "ldaxr" => Exclusive([row::LDAXRB_W, row::LDAXRH_W, row::LDAXR_W, row::LDAXR_X]),
        "stxr" => Exclusive([row::STXRB_W, row::STXRH_W, row::STXR_W, row::STXR_X]),
        "stlxr" => Exclusive([row::STLXRB_W, row::STLXRH_W, row::STLXR_W, row::STLXR_X]),
        "ldxp" => Exactly(row::LDXP_X),
        "ldaxp" => Exactly(row::LDAXP_X),
        "stxp" => Exactly(row::STXP_X),
        "stlxp" => Exactly(row::STLXP_X),
        "get.fpcr" => System(row::MRS, system::FLOAT_CONTROL),
        "set.fpcr" => System(row::MSR, system::FLOAT_CONTROL),
        "get.fpsr" => System(row::MRS, system::FLOAT_STATUS),
        "set.fpsr" => System(row::MSR, system::FLOAT_STATUS),
        "prefetch" => Prefetch,
        _ => return None,
    })
}

/// The target feature of an intrinsic that has no row.
pub(super) fn extension_of(name: &str) -> Option<&'static str> {
    const BY_START: [(&str, &[&str]); 16] = [
        ("sve", &["sve."]),
        ("sme", &["sme."]),
        ("bf16", &["neon.bf"]),
        ("fp8", &["neon.fp8.", "neon.fmmla", "set.fpmr"]),
        ("fp16fml", &["neon.fmlal", "neon.fmlsl"]),
        ("i8mm", &["neon.smmla", "neon.ummla", "neon.usmmla", "neon.usdot"]),
        ("complxnum", &["neon.vcadd", "neon.vcmla"]),
        ("faminmax", &["neon.famax", "neon.famin"]),
        ("lut", &["neon.vluti"]),
        ("fptoint", &["neon.frint32", "neon.frint64", "frint32", "frint64"]),
        ("sm4", &["crypto.sm"]),
        ("jsconv", &["fjcvtzs"]),
        ("mte", &["addg", "gmi", "irg", "ldg", "stg", "subp", "tagp", "settag", "mops."]),
        ("rand", &["rndr"]),
        ("ls64", &["ld64b", "st64b"]),
        ("gcs", &["gcs"]),
    ];
    BY_START.iter().find(|(_, starts)| starts.iter().any(|start| name.starts_with(start))).map(|&(feature, _)| feature)
}
