//! `llvm.experimental.stackmap` and `llvm.experimental.patchpoint`.
//!
//! A site may name more values than there are registers, and an allocator knows only operands that need one. So the
//! choice is made here: the first few values are ordinary uses, and the others are stored in a slot that all sites share.

use llc_ir::{CallingConvention, Constant, Error, Operation, Result, Value};
use llc_machine_ir::records::{Location, LocationKind, StackMap};
use llc_machine_ir::{
    Align, ClassId, FunctionAttributes, Leaf, Opcode, Operand, Role, SlotKind, Symbol, SymbolRef, Type, VReg, op,
};
use smallvec::SmallVec;

use super::Translator;
use super::entry::{Parameters, push_parameters};
use crate::call::{Assigner, Assignment, Call, File, Parts, Passing, Values};

const WORD_BYTES: u16 = 8;
const SLOT_ALIGN: Align = Align::at_least(16);
const MOST_BYTES: u64 = 1 << 24;

/// The arguments of a patch point before those of its callee: the id, the size, the callee and their number.
const PATCH_POINT_HEADER: usize = 4;

/// What the locations of one site have taken so far.
#[derive(Default)]
struct Taken {
    /// The class of each value in a register.
    registers: SmallVec<[ClassId; 16]>,
    slot_bytes: u64,
}

impl Translator<'_> {
    pub(super) fn stack_map(&mut self, call: Value) -> Result<()> {
        let mut map = self.begin_site(call)?;
        if self.body.ty(call) != Type::VOID {
            return Err(Error::new("a stack map has no result"));
        }
        map.locations = self.locate_all(&self.body.arguments_of(call)[2..], Some(Taken::default()))?;
        self.emit_preserving(op::STACKMAP, &map);
        Ok(())
    }

    pub(super) fn patch_point(&mut self, call: Value) -> Result<()> {
        let (mut map, all) = (self.begin_site(call)?, self.body.arguments_of(call));
        let count = self.site_number(call, PATCH_POINT_HEADER - 1, "number of arguments")?;
        let (arguments, live) = (all[PATCH_POINT_HEADER..].split_at_checked(count as usize))
            .ok_or_else(|| Error::new("the patch point has fewer arguments than it states"))?;
        map.callee = self.patch_point_callee(all[2])?;
        match self.body.call_site(call).convention {
            CallingConvention::ANY_REG => self.patch_point_in_any_registers(call, map, arguments, live),
            _ => self.calling_patch_point(call, map, arguments, live),
        }
    }

    /// The values stay in memory, where the callee can find them whatever it does to the registers.
    fn calling_patch_point(&mut self, call: Value, mut map: StackMap, passed: &[Value], live: &[Value]) -> Result<()> {
        let shape = self.shape_as(call, false)?;
        let (Some(returned), convention) = (&shape.returned, shape.convention) else {
            return Err(Error::unsupported("a patch point whose result does not fit the registers"));
        };
        if convention.callee_pops() {
            return Err(Error::unsupported("a patch point whose callee pops its arguments"));
        }
        map.locations = self.locate_all(live, None)?;
        let attributes = self.body.call_attributes(self.module, call);
        let (mut parameters, mut arguments) = (Parameters::new(), Values::new());
        for (index, &argument) in (PATCH_POINT_HEADER..).zip(passed) {
            let attributes = attributes.map(|list| list.parameter(index));
            push_parameters(self.module, self.body.ty(argument), attributes, &mut parameters)?;
            arguments.extend(self.all(argument)?);
        }
        let (target, parameters, arguments) = (self.target, &parameters[..], &arguments[..]);
        let assignment: &Assignment =
            &Assigner { target, function: self.builder.function, convention }.arguments(parameters, false)?;
        let callee = Operand::None;
        let lowered =
            Call { callee, convention, parameters, arguments, assignment, is_variadic: false, forwarded: &[] };
        let (site, results) = lowered.emit(&mut self.builder, target, &shape.results, returned)?;
        self.builder.function.set_opcode(site, op::PATCHPOINT);
        map.store_in(self.builder.function, site);
        if matches!(self.body.operation(call), Operation::Invoke(_)) {
            self.let_unwind(site, convention, assignment)?;
        }
        self.define_all(call, &results);
        Ok(())
    }

    /// `anyregcc`: the result and the arguments are the first locations, and each is a register.
    fn patch_point_in_any_registers(
        &mut self,
        call: Value,
        mut map: StackMap,
        arguments: &[Value],
        live: &[Value],
    ) -> Result<()> {
        if matches!(self.body.operation(call), Operation::Invoke(_)) {
            return Err(Error::unsupported("an 'invoke' of a patch point with 'anyregcc'"));
        }
        let result = (self.body.ty(call) != Type::VOID).then(|| self.type_of(call)).transpose()?;
        let held = result.map(|ty| self.builder.function.new_value(whole_bytes(ty)));
        let mut operands: SmallVec<[(VReg, Role); 8]> = held.map(|result| (result, Role::DEF)).into_iter().collect();
        let mut taken = Taken::default();
        for &argument in arguments {
            let value = self.one(argument).map(|value| self.in_whole_bytes(value))?;
            taken.registers.push(self.target.class_of(self.builder.ty(value)));
            operands.push((value, Role::empty()));
        }
        for (value, role) in operands {
            let ty = self.builder.ty(value);
            if !self.fits_one_register(ty) {
                return Err(Error::unsupported(format_args!("'{ty}' as an argument or the result of 'anyregcc'")));
            }
            map.locations.push(in_register(ty, Operand::register(value, role)));
        }
        map.locations.extend(self.locate_all(live, Some(taken))?);
        self.emit_preserving(op::PATCHPOINT, &map);
        if let Some((ty, held)) = result.zip(held) {
            let value = self.builder.convert(op::TRUNC, ty, held);
            self.define(call, value);
        }
        Ok(())
    }

    /// A site without its callee and its locations. Run-time systems walk the frame pointers of such functions.
    fn begin_site(&mut self, call: Value) -> Result<StackMap> {
        self.check_call(call)?;
        let (id, bytes) = (self.site_number(call, 0, "id")?, self.site_number(call, 1, "size")?);
        if bytes > MOST_BYTES {
            return Err(Error::unsupported("a stack map or patch point of more than 16 MiB"));
        }
        let function = &mut *self.builder.function;
        function.attributes |= FunctionAttributes::HAS_STACK_MAPS;
        (function.frame.has_calls, function.frame.needs_frame_pointer) = (true, true);
        Ok(StackMap { id: id as i64, bytes: bytes as u32, callee: Operand::None, locations: Vec::new() })
    }

    fn site_number(&self, call: Value, index: usize, what: &str) -> Result<u64> {
        let number = self.body.arguments_of(call).get(index).and_then(|&argument| self.body.as_integer(argument));
        number.ok_or_else(|| Error::new(format!("the {what} of a stack map or patch point must be a constant")))
    }

    fn patch_point_callee(&mut self, callee: Value) -> Result<Operand> {
        if let Some(&Constant::Global(id)) = self.body.as_constant(callee)
            && self.module.globals[id].thread_local.is_none()
        {
            return Ok(Operand::Symbol(SymbolRef::direct(Symbol::Global(id))));
        }
        match self.one(callee).map(|address| self.builder.function.constant(address))? {
            Some(0) => Ok(Operand::None),
            Some(address) => Ok(Operand::Imm(address)),
            None => Err(Error::new("the callee of a patch point must be a number, a symbol or null")),
        }
    }

    /// Emits a site that keeps all registers but those that the platform leaves to patched code.
    fn emit_preserving(&mut self, opcode: Opcode, map: &StackMap) {
        let spoiled = self.target.patch_registers();
        let mut operands = vec![Operand::None, Operand::Clobbers(spoiled.clobbers)];
        operands
            .extend(spoiled.scratch.iter().map(|&it| Operand::register(it, Role::DEF | Role::IMPLICIT | Role::EARLY)));
        let site = self.builder.emit(opcode, &operands);
        map.store_in(self.builder.function, site);
    }

    /// A location for each field of each value. Without `taken`, none is a register.
    fn locate_all(&mut self, values: &[Value], taken: Option<Taken>) -> Result<Vec<Location>> {
        let (may_use_registers, mut taken, mut locations) = (taken.is_some(), taken.unwrap_or_default(), Vec::new());
        for &value in values {
            for field in self.all(value)? {
                let field = self.in_whole_bytes(field);
                let known = self.known_location(field);
                let held = known.or_else(|| may_use_registers.then(|| self.take_register(field, &mut taken))?);
                locations.push(held.map_or_else(|| self.store_for_site(field, &mut taken), Ok)?);
            }
        }
        Ok(locations)
    }

    /// The bits above a value are undefined, so an integer is extended to the size that its location states.
    fn in_whole_bytes(&mut self, value: VReg) -> VReg {
        self.builder.convert(op::ZEXT, whole_bytes(self.builder.ty(value)), value)
    }

    fn known_location(&self, value: VReg) -> Option<Location> {
        let ty = self.builder.ty(value);
        let is_word = ty.is_integer() && ty.bits() <= 64;
        let (kind, place, offset) = match self.builder.function.leaf(value)? {
            Leaf::Undefined if is_word => (LocationKind::Constant, Operand::None, 0),
            Leaf::Integer(number) if is_word => (LocationKind::Constant, Operand::None, number),
            Leaf::Slot(slot, offset) => (LocationKind::Direct, Operand::Slot(slot), offset.into()),
            _ => return None,
        };
        Some(Location { kind, bytes: WORD_BYTES, place, offset })
    }

    /// Half of a bank is left to the values that live across the site, and to the registers that it spoils.
    fn take_register(&self, value: VReg, taken: &mut Taken) -> Option<Location> {
        let ty = Some(self.builder.ty(value)).filter(|&ty| self.fits_one_register(ty))?;
        let (registers, id) = (self.builder.function.registers, self.target.class_of(ty));
        let class = registers.class(id);
        let rivals = taken.registers.iter().filter(|&&other| registers.class(other).bank == class.bank).count();
        (rivals < self.builder.function.options.limits.cap(class.registers.len() / 2)).then(|| {
            taken.registers.push(id);
            in_register(ty, value.into())
        })
    }

    fn fits_one_register(&self, ty: Type) -> bool {
        let function = &*self.builder.function;
        let is_whole = |parts: Parts| (parts.ty, parts.count) == (ty, 1) && parts.file != File::Extended;
        matches!(self.target.passing(function, ty), Ok(Passing::Parts(parts)) if is_whole(parts))
            && (!ty.is_vector() || ty.bits() >= 128)
    }

    fn store_for_site(&mut self, value: VReg, taken: &mut Taken) -> Result<Location> {
        let size = self.builder.ty(value).bytes();
        let offset = Align::at_least(size.into()).min(SLOT_ALIGN).round_up(taken.slot_bytes);
        taken.slot_bytes = offset + u64::from(size);
        let (Ok(bytes), Ok(offset)) = (u16::try_from(size), i32::try_from(offset)) else {
            return Err(Error::unsupported("a value of 64 KiB or more in a stack map"));
        };
        let frame = &mut self.builder.function.frame;
        let slot = *self.stack_map_slot.get_or_insert_with(|| frame.add_slot(SlotKind::Local, 0, SLOT_ALIGN));
        frame.slots[slot].bytes = frame.slots[slot].bytes.max(taken.slot_bytes);
        self.builder.store_slot(value, slot, offset);
        Ok(Location { kind: LocationKind::Indirect, bytes, place: Operand::Slot(slot), offset: offset.into() })
    }
}

fn in_register(ty: Type, place: Operand) -> Location {
    Location { kind: LocationKind::Register, bytes: ty.bytes() as u16, place, offset: 0 }
}

fn whole_bytes(ty: Type) -> Type {
    if ty.is_integer() && ty.bits() <= 64 { Type::integer(ty.bits().next_power_of_two().max(8)) } else { ty }
}
