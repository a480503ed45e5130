//! Reads every encoding that is valid in 64-bit mode into a form.

use iced_x86::{
    Code, CpuidFeature, EncodingKind, MandatoryPrefix, Mnemonic, OpCodeInfo, OpCodeOperandKind, OpCodeTableKind,
};

use crate::mnemonics;
use crate::shape::{Class, Field, Scheme, Shape, SuffixUse};

/// A form whose names are still strings.
pub struct Source {
    pub code: Code,
    pub intel_name: String,
    pub att_name: String,
    pub opcode: u16,
    pub extension: u8,
    pub shape: Shape,
}

impl Source {
    pub fn fields(&self) -> impl Iterator<Item = Field> + Clone {
        self.shape.fields.into_iter().take_while(|&field| field != Field::Absent)
    }

    /// Its length, but for what the choice of registers and address adds.
    pub fn length(&self) -> u8 {
        let immediates = self.fields().map(|field| if let Field::Immediate { bytes, .. } = field { bytes } else { 0 });
        let flags = [Shape::MODRM, Shape::WIDE].map(|flag| u8::from(self.shape.has(flag)));
        immediates.chain(flags).sum::<u8>() + self.shape.map.min(2)
    }
}

pub fn collect() -> Vec<Source> {
    let mut forms: Vec<Source> = Code::values().filter(|&code| is_wanted(code)).filter_map(read).collect();
    mnemonics::name_all(&mut forms);
    forms
}

/// Leaves out other processors' instructions, and second encodings that no assembler writes.
fn is_wanted(code: Code) -> bool {
    use Code::*;
    let info = code.op_code();
    let is_foreign =
        |feature: &CpuidFeature| *feature == CpuidFeature::KNC || format!("{feature:?}").contains("PADLOCK");
    let is_odd = matches!(code.mnemonic(), Mnemonic::Sal | Mnemonic::Reservednop | Mnemonic::Fstpnce)
        || format!("{code:?}").starts_with("Prefetchreserved")
        || matches!(code, Nopw | Nopq | Movsxd_r16_rm16 | Movsxd_r32_rm32 | Bswap_r16 | Ud0 | Getsecq)
        || matches!(code, Movzx_r16_rm16 | Movsx_r16_rm16)
        || matches!(code, Call_rm16 | Jmp_rm16 | Pcommit | Rdudbg | Wrudbg)
        || matches!(code, Feni | Fneni | Fdisi | Fndisi | Fsetpm | Fnsetpm)
        || is_needlessly_wide(code)
        || matches!(info.memory_size().size(), 14 | 94);
    info.is_instruction()
        && info.mode64()
        && info.op_count() <= 4
        && !is_odd
        && !code.cpuid_features().iter().any(is_foreign)
}

/// Whether it differs from another only by a `W` bit that assemblers never set.
fn is_needlessly_wide(code: Code) -> bool {
    let name = format!("{code:?}").to_lowercase();
    let is_narrow =
        ["extractps", "movmsk", "pextrb", "pextrw", "pinsrb", "pinsrw"].iter().any(|stem| name.contains(stem));
    (is_narrow && name.contains("_r64")) || (name.contains("pcmpestr") && name.contains("64_"))
}

fn read(code: Code) -> Option<Source> {
    let info = code.op_code();
    let scheme = match info.encoding() {
        EncodingKind::Legacy => Scheme::Legacy,
        EncodingKind::VEX => Scheme::Vex,
        EncodingKind::XOP => Scheme::Xop,
        EncodingKind::EVEX => Scheme::Evex,
        _ => return None,
    };
    let mut fields = [Field::Absent; 4];
    for (field, &kind) in fields.iter_mut().zip(info.op_kinds()) {
        *field = field_of(kind)?;
    }
    // Assemblers do not take the top of the x87 stack as an operand of these.
    if matches!(code.mnemonic(), Mnemonic::Fxch | Mnemonic::Fcom | Mnemonic::Fcomp | Mnemonic::Fucom | Mnemonic::Fucomp)
        && fields[1] != Field::Absent
    {
        fields = [fields[1], Field::Absent, Field::Absent, Field::Absent];
    }
    let shape = Shape {
        fields,
        scheme,
        map: map_of(info.table()),
        prefix: match info.mandatory_prefix() {
            MandatoryPrefix::P66 => 1,
            MandatoryPrefix::PF3 => 2,
            MandatoryPrefix::PF2 => 3,
            _ => 0,
        },
        vector_length: info.l() as u8,
        flags: flags_of(info, scheme, &fields),
        memory_bytes: info.memory_size().size() as u16,
        broadcast_bytes: if info.can_broadcast() { info.broadcast_memory_size().size() as u8 } else { 0 },
        displacement_unit: displacement_unit(info),
        suffix_length: 0,
        suffix_use: SuffixUse::Never,
    };
    let (opcode, extension) = (info.op_code() as u16, info.group_index().max(0) as u8);
    Some(Source { code, intel_name: String::new(), att_name: String::new(), opcode, extension, shape })
}

fn map_of(table: OpCodeTableKind) -> u8 {
    match table {
        OpCodeTableKind::T0F => 1,
        OpCodeTableKind::T0F38 => 2,
        OpCodeTableKind::T0F3A => 3,
        OpCodeTableKind::MAP5 => 5,
        OpCodeTableKind::MAP6 => 6,
        OpCodeTableKind::MAP8 => 8,
        OpCodeTableKind::MAP9 => 9,
        OpCodeTableKind::MAP10 => 10,
        _ => 0,
    }
}

/// A tuple type is named `N16`, or `N16b4` if it can broadcast.
fn displacement_unit(info: &OpCodeInfo) -> u8 {
    let name = format!("{:?}", info.tuple_type());
    name[1..].split('b').next().and_then(|digits| digits.parse().ok()).expect("a tuple type is named for its unit")
}

fn flags_of(info: &OpCodeInfo, scheme: Scheme, fields: &[Field]) -> u16 {
    let is_in_modrm = |field: &Field| {
        matches!(field, Field::Reg(_) | Field::Rm(_) | Field::RmOrMemory(_) | Field::Memory | Field::VectorMemory(_))
    };
    let has_modrm = fields.iter().any(is_in_modrm) || (info.is_group() && info.op_code_len() == 1);
    let is_wide = match scheme {
        Scheme::Legacy => info.operand_size() == 64 && !info.default_op_size64(),
        _ => info.w() == 1,
    };
    let is_far_default = matches!(info.code(), Code::Retfd | Code::Retfd_imm16 | Code::Call_m1632 | Code::Jmp_m1632);
    let flags = [
        (Shape::OPERAND_SIZE_PREFIX, info.operand_size() == 16),
        (Shape::ADDRESS_SIZE_PREFIX, info.address_size() == 32),
        (Shape::WIDE, is_wide),
        (Shape::WAITS, info.fwait()),
        (Shape::MODRM, has_modrm),
        (Shape::MASKING, info.can_use_op_mask_register()),
        (Shape::NEEDS_MASK, info.require_op_mask_register()),
        (Shape::ZEROING, info.can_use_zeroing_masking()),
        (Shape::ROUNDING, info.can_use_rounding_control() && !info.ignores_rounding_control()),
        (Shape::SUPPRESSES_EXCEPTIONS, info.can_suppress_all_exceptions()),
        (Shape::INDIRECT, matches!(info.mnemonic(), Mnemonic::Call | Mnemonic::Jmp) && has_modrm),
        (Shape::DEFAULT_SIZE, (info.default_op_size64() && info.operand_size() == 64) || is_far_default),
    ];
    flags.into_iter().filter(|&(_, is_set)| is_set).map(|(flag, _)| flag).sum()
}

fn field_of(kind: OpCodeOperandKind) -> Option<Field> {
    use OpCodeOperandKind as Kind;
    let immediate = |bytes, extended| Field::Immediate { bytes, extended };
    Some(match kind {
        Kind::mem | Kind::mem_mpx | Kind::mem_mib | Kind::sibmem => Field::Memory,
        Kind::mem_offs => Field::AbsoluteMemory,
        Kind::mem_vsib32x | Kind::mem_vsib64x => Field::VectorMemory(Class::Xmm),
        Kind::mem_vsib32y | Kind::mem_vsib64y => Field::VectorMemory(Class::Ymm),
        Kind::mem_vsib32z | Kind::mem_vsib64z => Field::VectorMemory(Class::Zmm),
        Kind::seg_rBX_al => Field::ImpliedMemory(3),
        Kind::seg_rSI => Field::ImpliedMemory(6),
        Kind::seg_rDI | Kind::es_rDI => Field::ImpliedMemory(7),
        Kind::al => Field::Fixed(Class::Byte, 0),
        Kind::cl => Field::Fixed(Class::Byte, 1),
        Kind::ax => Field::Fixed(Class::Word, 0),
        Kind::dx => Field::Fixed(Class::Word, 2),
        Kind::eax => Field::Fixed(Class::Dword, 0),
        Kind::rax => Field::Fixed(Class::Qword, 0),
        Kind::fs => Field::Fixed(Class::Segment, 4),
        Kind::gs => Field::Fixed(Class::Segment, 5),
        Kind::st0 => Field::Fixed(Class::X87, 0),
        Kind::imm8 => immediate(1, 1),
        Kind::imm8sex16 => immediate(1, 2),
        Kind::imm8sex32 => immediate(1, 4),
        Kind::imm8sex64 => immediate(1, 8),
        Kind::imm16 => immediate(2, 2),
        Kind::imm32 => immediate(4, 4),
        Kind::imm32sex64 => immediate(4, 8),
        Kind::imm64 => immediate(8, 8),
        Kind::imm8_const_1 => Field::One,
        Kind::br64_1 => Field::Relative(1),
        Kind::br64_4 | Kind::xbegin_4 => Field::Relative(4),
        _ => return register_field(&format!("{kind:?}")),
    })
}

/// The other kinds are named for a class and a place, as `xmm_vvvv` is.
fn register_field(kind: &str) -> Option<Field> {
    let (class, place) = kind.split_once('_')?;
    let class = match class {
        "r8" => Class::Byte,
        "r16" => Class::Word,
        "r32" => Class::Dword,
        "r64" => Class::Qword,
        "xmm" | "xmmp3" => Class::Xmm,
        "ymm" => Class::Ymm,
        "zmm" | "zmmp3" => Class::Zmm,
        "mm" => Class::Mmx,
        "k" | "kp1" => Class::Mask,
        "sti" => Class::X87,
        "seg" => Class::Segment,
        "cr" => Class::Control,
        "dr" => Class::Debug,
        "bnd" => Class::Bound,
        "tmm" => Class::Tile,
        _ => return None,
    };
    match place {
        "reg" | "reg_mem" => Some(Field::Reg(class)),
        "rm" => Some(Field::Rm(class)),
        "or_mem" | "or_mem_mpx" => Some(Field::RmOrMemory(class)),
        "vvvv" => Some(Field::Vvvv(class)),
        "opcode" => Some(Field::InOpcode(class)),
        "is4" => Some(Field::InImmediate(class)),
        _ => None,
    }
}

impl Class {
    /// The width of a general register.
    pub fn general_bytes(self) -> Option<u16> {
        match self {
            Class::Byte => Some(1),
            Class::Word => Some(2),
            Class::Dword => Some(4),
            Class::Qword => Some(8),
            _ => None,
        }
    }
}
