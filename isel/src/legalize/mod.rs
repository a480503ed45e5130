//! Rewrites generic instructions until the target can select every one, whatever its types.
//!
//! One sweep visits definitions before their uses. An instruction that is not legal is replaced by simpler ones, which
//! the sweep visits next, so that each rule takes one step only and rules compose: a vector of `i128` rotations becomes
//! scalar rotations, then shifts, then operations on words.
//!
//! A value whose type fits no register is held in [parts](parts), which its users look up. No instruction is ever made
//! to split or join one, so nothing needs to be cleaned up afterwards but parts that nobody reads.

mod convert;
mod expand;
mod float;
mod memory;
mod narrow;
mod parts;
mod vector;
mod wide;

use std::ops::{Deref, DerefMut};

use cranelift_entity::SecondaryMap;
use llc_ir::{Error, FloatKind, LocationId, Result, Statistic};
use llc_machine_ir::{
    Analyses, Block, Changed, Features, Hints, Inst, MachineFunction, Opcode, Point, Properties, Renames, Slot, Stage,
    Type, VReg, op,
};
use rustc_hash::FxHashMap;

use self::parts::{PartTable, SplitPhi};
use self::vector::NARROW_BITS;
pub use self::vector::{is_uniform, signed_bits, unsigned_bits};
use crate::call::library_call;
use crate::{Builder, Selection};

static REPLACED: Statistic = Statistic { pass: "legalizer", description: "instructions replaced" };

/// No chain of rules is this long unless it goes in a circle, and an error is better than no end.
const MAX_DEPTH: u8 = 100;

/// A function may grow to this many times its size, and by some instructions more. Real code comes nowhere near.
const MAX_GROWTH: usize = 64;
const SPARE_INSTRUCTIONS: usize = 1 << 20;

/// The lists of parts may take about as much memory as the instructions.
const PARTS_PER_INSTRUCTION: usize = 32;

/// What a target can select.
///
/// Every integer of up to 64 bits and every float fits a register. So does a vector of 128 bits or of
/// [`Legality::vector_bits`] whose lanes are `i8` to `i64`, `float` or `double`. The target is asked only about those
/// types. It must take `HALF` and `CONCAT`, and on 128 bits `BUILD_VECTOR`, `EXTRACT_ELEMENT` and `INSERT_ELEMENT`, which
/// get only indices that are constant and in range.
pub trait Legality {
    /// The width of the widest vector register: 0, 128 or 256.
    fn vector_bits(&self, features: Features) -> u32;

    /// Whether a generic opcode can be selected when its first two operands, results included, have these types. One
    /// that is not a register has the type `void`.
    fn is_legal(&self, features: Features, opcode: Opcode, first: Type, second: Type) -> bool;

    /// Whether multiplying lanes of `bits` is no slower than shifting and adding them.
    fn multiplies_lanes_fast(&self, bits: u32) -> bool;

    /// Computes the result of an instruction that is not legal, if the target knows a better way than the shared rules.
    /// What it builds is legalized in turn.
    fn expand(&self, builder: &mut Builder, inst: Inst) -> Option<VReg>;
}

pub fn run(function: &mut MachineFunction, _: &mut Analyses, target: &dyn Selection) -> Result<Changed> {
    let mut legalizer = Legalizer::new(function, target);
    for index in 0..legalizer.function.layout.len() {
        legalizer.sweep(legalizer.function.layout[index]);
    }
    legalizer.connect_phis();
    let Legalizer { renames, replaced, error, .. } = legalizer;
    if let Some(error) = error {
        return Err(error);
    }
    renames.finish_phis(function);
    function.stage = Stage::Legal;
    function.statistics.add(&REPLACED, replaced);
    Ok(Changed::instructions_if(replaced > 0))
}

/// A [`Builder`] that stands before the instruction being replaced.
struct Legalizer<'f> {
    builder: Builder<'f>,
    target: &'f dyn Selection,
    vector_bits: u32,
    /// Whether no access may be wider than its address is aligned.
    needs_alignment: bool,
    /// The instruction of the current block up to which all is legal.
    last_legal: Option<Inst>,
    renames: Renames,
    parts: PartTable,
    split_phis: Vec<SplitPhi>,
    scratch: Option<Slot>,
    /// How many replacements each instruction is the result of.
    depths: SecondaryMap<Inst, u8>,
    /// For the results of integer arithmetic on vectors, the instruction that each replaces.
    origins: FxHashMap<VReg, Inst>,
    replaced: usize,
    most_instructions: usize,
    /// The first one. The sweep goes on with undefined values, so that no rule has to handle failure.
    error: Option<Error>,
}

/// An instruction that is being replaced.
#[derive(Clone, Copy)]
struct Operation {
    inst: Inst,
    opcode: Opcode,
    hints: Hints,
    /// The type of the first result.
    ty: Type,
}

impl<'f> Legalizer<'f> {
    fn new(function: &'f mut MachineFunction, target: &'f dyn Selection) -> Legalizer<'f> {
        Legalizer {
            most_instructions: MAX_GROWTH * function.inst_count() + SPARE_INSTRUCTIONS,
            needs_alignment: !target.allows_unaligned(function.options.features),
            vector_bits: target.vector_bits(function.options.features),
            builder: Builder { point: Point::End(function.entry()), location: LocationId::default(), function },
            target,
            last_legal: None,
            renames: Renames::default(),
            parts: PartTable::default(),
            split_phis: Vec::new(),
            scratch: None,
            depths: SecondaryMap::new(),
            origins: FxHashMap::default(),
            replaced: 0,
            error: None,
        }
    }

    fn sweep(&mut self, block: Block) {
        (self.builder.point, self.last_legal) = (Point::End(block), None);
        self.catch_up();
    }

    /// Legalizes all that stands before the builder's point.
    fn catch_up(&mut self) {
        let (end, location) = (self.point, self.location);
        let block = self.function.block_of(end);
        loop {
            let next = self.last_legal.map_or(self.function[block].first(), |inst| self.function[inst].next());
            let Some(inst) = next.filter(|&inst| Point::Before(inst) != end) else { break };
            self.renames.apply_to(self.builder.function, inst);
            if self.is_selectable(inst) {
                self.last_legal = Some(inst);
            } else {
                self.replace_instruction(inst);
            }
        }
        (self.builder.point, self.builder.location) = (end, location);
    }

    #[inline]
    fn is_selectable(&self, inst: Inst) -> bool {
        let (mut types, mut vector) = ([Type::VOID; 2], None);
        for (index, operand) in self.function.operands(inst).iter().enumerate() {
            let Some(register) = operand.as_virtual() else { continue };
            let ty = self.ty(register);
            if !self.fits_register(ty) {
                return false;
            }
            if ty.is_vector() {
                vector = Some(ty);
            }
            if let Some(known) = types.get_mut(index) {
                *known = ty;
            }
        }
        let data = &self.function[inst];
        !data.has(Properties::GENERIC)
            || self.converts(data.opcode(), types[0], types[1])
                && vector.is_none_or(|ty| !self.is_always_replaced(inst, ty))
                && !(self.needs_alignment && self.is_misaligned(inst))
    }

    #[inline]
    fn fits_register(&self, ty: Type) -> bool {
        if ty.is_integer() {
            ty.bits() <= 64
        } else if ty.is_vector() {
            (ty.bits() == self.vector_bits || ty.bits() == NARROW_BITS && self.vector_bits != 0)
                && matches!(ty.element(), Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::F32 | Type::F64)
        } else {
            ty != Type::float(FloatKind::DoubleDouble)
        }
    }

    /// Whether an operation within one type is legal.
    fn supports(&self, opcode: Opcode, ty: Type) -> bool {
        self.fits_register(ty) && self.converts(opcode, ty, ty)
    }

    /// Whether an operation between two types that fit registers is legal.
    #[inline]
    fn converts(&self, opcode: Opcode, to: Type, from: Type) -> bool {
        self.target.is_legal(self.function.options.features, opcode, to, from)
    }

    #[inline(never)]
    fn replace_instruction(&mut self, inst: Inst) {
        let data = self.function[inst];
        (self.builder.point, self.builder.location) = (Point::Before(inst), data.location);
        let is_virtual_copy = data.opcode() == op::COPY
            && self.function.operands(inst).iter().all(|operand| operand.as_virtual().is_some());
        let (first_new, depth) = (self.function.inst_count(), self.depths[inst]);
        if self.error.is_some() || depth == MAX_DEPTH {
            self.give_up(inst, self.unsupported(inst));
        } else if first_new.max(self.parts.len() / PARTS_PER_INSTRUCTION) > self.most_instructions {
            let most = self.most_instructions;
            self.give_up(inst, Error::unsupported(format_args!("code that grows to more than {most} instructions")));
        } else if let Some(ty) = self.find_type(inst, |ty| ty.float_kind() == Some(FloatKind::DoubleDouble)) {
            self.give_up(inst, Error::unsupported(format_args!("the type {}", ty.element())));
        } else if data.opcode() == op::PHI {
            self.split_phi(inst);
        } else if data.opcode() == op::STORE {
            self.lower_store(inst);
        } else if is_virtual_copy || (op::ADD..=op::CMPXCHG).contains(&data.opcode()) {
            let result = self.function.vreg(inst, 0);
            match self.lower(Operation { inst, opcode: data.opcode(), hints: data.hints, ty: self.ty(result) }) {
                Some(value) => self.renames.add(result, value),
                None => self.give_up(inst, self.unsupported(inst)),
            }
        } else {
            self.pass_single_parts(inst);
        }
        for new in first_new..self.function.inst_count() {
            self.depths[Inst::from_u32(new as u32)] = depth + 1;
        }
        self.function.remove(inst);
        self.replaced += 1;
    }

    /// Computes the first result in simpler steps. A rule for an operation with two results sets the second itself.
    fn lower(&mut self, operation: Operation) -> Option<VReg> {
        let inst = operation.inst;
        let has_parts = self.find_type(inst, |ty| !self.fits_register(ty)).is_some();
        if !has_parts && let Some(value) = self.target.expand(&mut self.builder, inst) {
            return Some(value);
        }
        match operation.opcode {
            op::LOAD if self.needs_alignment && !has_parts => self.lower_load(operation),
            _ if self.find_type(inst, Type::is_vector).is_some() => self.lower_vector(operation),
            op::LOAD => self.lower_load(operation),
            op::BITCAST => Some(self.lower_bitcast(operation)),
            opcode if (op::FPEXT..=op::UITOFP).contains(&opcode) => self.lower_conversion(operation),
            _ if self.find_type(inst, Type::is_float).is_some() => self.lower_float(operation),
            _ if has_parts => self.lower_wide(operation).or_else(|| self.expand(operation)),
            _ => self.lower_narrow(operation).or_else(|| self.expand(operation)),
        }
    }

    /// The first type among the operands that is wanted.
    fn find_type(&self, inst: Inst, is_wanted: impl Fn(Type) -> bool) -> Option<Type> {
        let registers = self.function.operands(inst).iter().filter_map(|operand| operand.as_virtual());
        registers.map(|register| self.ty(register)).find(|&ty| is_wanted(ty))
    }

    /// The `N` operands that follow the one result.
    fn inputs<const N: usize>(&self, operation: Operation) -> [VReg; N] {
        std::array::from_fn(|index| self.function.vreg(operation.inst, index + 1))
    }

    /// The first `N` inputs of the instruction that defines a value, if it has this opcode.
    fn made_by<const N: usize>(&self, opcode: Opcode, value: VReg) -> Option<[VReg; N]> {
        let inst = self.function.def(value).filter(|&inst| self.function[inst].opcode() == opcode)?;
        Some(std::array::from_fn(|index| self.function.vreg(inst, index + 1)))
    }

    fn is(&self, value: VReg, constant: i64) -> bool {
        self.function.constant(value) == Some(constant)
    }

    fn set_second_result(&mut self, operation: Operation, value: VReg) {
        self.renames.add(self.builder.function.vreg(operation.inst, 1), value);
    }

    fn call(&mut self, name: &'static str, arguments: &[VReg], result: Type) -> VReg {
        library_call(&mut self.builder, self.target, name, arguments, result).unwrap_or_else(|error| {
            self.error.get_or_insert(error);
            self.undefined(result)
        })
    }

    fn unsupported(&self, inst: Inst) -> Error {
        let registers = self.function.operands(inst).iter().filter_map(|operand| operand.as_virtual());
        let widest = registers.map(|register| self.ty(register)).max_by_key(|ty| ty.bits()).unwrap_or(Type::VOID);
        Error::unsupported(format_args!("the operation {} on {widest}", self.function.info(inst).name))
    }

    fn give_up(&mut self, inst: Inst, error: Error) {
        self.error.get_or_insert(error);
        for result in self.function.virtual_defs(inst).collect::<Vec<_>>() {
            let undefined = self.builder.undefined(self.builder.ty(result));
            self.renames.add(result, undefined);
        }
    }
}

impl<'f> Deref for Legalizer<'f> {
    type Target = Builder<'f>;

    fn deref(&self) -> &Builder<'f> {
        &self.builder
    }
}

impl DerefMut for Legalizer<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}
