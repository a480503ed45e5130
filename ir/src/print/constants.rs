//! Constants.

use super::Printer;
use super::types::struct_brackets;
use crate::number::{decimal, widen_float};
use crate::{Constant, ConstantId, ConstantPool, Expression, FloatKind, InlineAsm, Operation, Type};

/// Decimal takes quadratic time, so integers of more words than this are written in hexadecimal.
const MOST_DECIMAL_WORDS: usize = 64;

impl Printer<'_> {
    pub fn typed_constant(&mut self, pool: &ConstantPool, id: ConstantId) {
        self.ty(pool.ty(id));
        self.put(" ");
        self.constant(pool, id);
    }

    fn constants(&mut self, brackets: [&str; 2], pool: &ConstantPool, ids: &[ConstantId]) {
        self.enclosed(brackets, ids, |printer, &id| printer.typed_constant(pool, id));
    }

    pub fn constant(&mut self, pool: &ConstantPool, id: ConstantId) {
        let ty = pool.ty(id);
        match &pool[id] {
            &Constant::Integer(value) => self.number(ty, &[value]),
            Constant::WideInteger(words) => self.number(ty, words),
            Constant::Float(words) => self.number(ty, words),
            Constant::Zero if ty.is_pointer() => self.put("null"),
            Constant::Zero if ty == Type::TOKEN => self.put("none"),
            Constant::Zero => self.put("zeroinitializer"),
            Constant::Undef => self.put("undef"),
            Constant::Poison => self.put("poison"),
            &Constant::Global(global) => self.global_name(global),
            Constant::Aggregate(members) => {
                let brackets = match self.module.types.as_struct(ty) {
                    Some(structure) => struct_brackets(structure.is_packed, false),
                    None if ty.is_vector() => ["<", ">"],
                    None => ["[", "]"],
                };
                self.constants(brackets, pool, members);
            }
            Constant::Data(bytes) => self.data(self.module.types.member(ty, 0).unwrap_or(Type::I8), bytes),
            &Constant::Splat(lane) => self.constants(["splat (", ")"], pool, &[lane]),
            &Constant::BlockAddress { function, label } => self.block_address(function, label),
            constant @ &(Constant::DsoLocalEquivalent(global) | Constant::NoCfi(global)) => {
                self.keyword(if matches!(constant, Constant::NoCfi(_)) { "no_cfi" } else { "dso_local_equivalent" });
                self.global_name(global);
            }
            Constant::SignedPointer(operands) => {
                let stated = operands.iter().rposition(|&operand| !pool.is_zero(operand)).map_or(0, |last| last + 1);
                self.constants(["ptrauth (", ")"], pool, &operands[..stated.max(2)]);
            }
            Constant::Expression(expression) => self.expression(pool, expression, ty),
            Constant::InlineAsm(asm) => self.inline_asm(asm),
            &Constant::Metadata(metadata) => self.metadata(metadata),
            Constant::External(name) => {
                self.state.externals.number(name);
                self.name("@", name.as_bytes());
            }
            &Constant::Literal(contents) => self.constants(["literal (", ")"], pool, &[contents]),
            Constant::Intrinsic(intrinsic) => put!(self, "@llvm.{intrinsic}"),
        }
    }

    fn data(&mut self, element: Type, bytes: &[u8]) {
        if element == Type::I8 {
            return self.string("c", bytes);
        }
        self.enclosed(["[", "]"], bytes.chunks(element.bytes().max(1) as usize), |printer, bytes| {
            put!(printer, "{element} ");
            printer.number(element, &[bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))]);
        });
    }

    /// A scalar from its bits, lowest word first.
    pub fn number(&mut self, ty: Type, words: &[u64]) {
        let (low, high) = (words[0], words.get(1).copied().unwrap_or(0));
        match ty.float_kind() {
            None if ty == Type::I1 => put!(self, "{}", low != 0),
            None => self.integer(words, Some(ty.bits())),
            Some(FloatKind::Half) => put!(self, "0xH{low:04X}"),
            Some(FloatKind::BFloat) => put!(self, "0xR{low:04X}"),
            Some(FloatKind::Single) => self.double(widen_float(low as u32)),
            Some(FloatKind::Double) => self.double(low),
            Some(FloatKind::X87) => put!(self, "0xK{high:04X}{low:016X}"),
            Some(FloatKind::Quad) => put!(self, "0xL{low:016X}{high:016X}"),
            Some(FloatKind::DoubleDouble) => put!(self, "0xM{low:016X}{high:016X}"),
        }
    }

    /// An integer, which is read as signed if it has a `signed_width`.
    pub fn integer(&mut self, words: &[u64], signed_width: Option<u32>) {
        match (words, signed_width) {
            (&[word], Some(bits @ 1..=64)) => put!(self, "{}", (word as i64) << (64 - bits) >> (64 - bits)),
            (&[word], _) => put!(self, "{word}"),
            _ if words.len() <= MOST_DECIMAL_WORDS => self.put(&decimal(words, signed_width)),
            _ => {
                self.put("u0x");
                words.iter().rev().for_each(|word| put!(self, "{word:016X}"));
            }
        }
    }

    /// In decimal if seven digits are exact.
    fn double(&mut self, bits: u64) {
        let text = format!("{:.6e}", f64::from_bits(bits));
        let is_exact = text.parse().map(f64::to_bits) == Ok(bits);
        match text.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
            Some((digits, exponent)) if is_exact => put!(self, "{digits}e{exponent:+03}"),
            _ => put!(self, "0x{bits:016X}"),
        }
    }

    fn expression(&mut self, pool: &ConstantPool, expression: &Expression, ty: Type) {
        self.mnemonic(expression.operation, expression.flags);
        if let Some((start, end)) = expression.in_range {
            put!(self, " inrange({start}, {end})");
        }
        self.put(" (");
        if let Operation::GetElementPtr { source } = expression.operation {
            self.ty(source);
            self.put(", ");
        }
        self.constants(["", ""], pool, &expression.operands);
        if let Operation::Cast(_) = expression.operation {
            self.put(" to ");
            self.ty(ty);
        }
        self.put(")");
    }

    fn inline_asm(&mut self, asm: &InlineAsm) {
        self.put("asm ");
        self.put_if(asm.has_side_effects, "sideeffect ");
        self.put_if(asm.aligns_stack, "alignstack ");
        self.put_if(asm.is_intel_dialect, "inteldialect ");
        self.put_if(asm.can_unwind, "unwind ");
        self.string("", &asm.template);
        self.string(", ", &asm.constraints);
    }
}
