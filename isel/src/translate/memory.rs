//! Stack allocations, loads, stores and atomic operations.

use llc_ir::{
    Access, AtomicOp, AttachmentKind, AttributeKind, Compound, Error, GlobalId, Intrinsic, Linkage, Module, Operation,
    Ordering, Result, SyncScope, Value,
};
use llc_machine_ir::{AccessFlags, Align, Leaf, MemoryAccess, MemoryObject, Operand, SlotKind, Symbol, Type, VReg, op};

use super::Translator;
use super::values::Lowered;
use crate::block_move::Region;
use crate::call::Values;

const STACK_ALIGN: Align = Align::at_least(16);

/// No machine has the memory for a larger one, and sums of sizes cannot overflow.
const MAX_SLOT_BYTES: u64 = 1 << 40;

impl Translator<'_> {
    pub(super) fn alloca(&mut self, alloca: Value, allocated: Type, align: Align) -> Result<()> {
        let size = self.module.checked_size_of(allocated).ok_or_else(|| Error::unsupported("a scalable vector"))?;
        let address = match self.static_count(alloca) {
            Some(count) => {
                let bytes = size.checked_mul(count).filter(|&bytes| bytes <= MAX_SLOT_BYTES);
                self.static_alloca(
                    allocated,
                    bytes.ok_or_else(|| Error::unsupported("an 'alloca' of more than 1 TiB"))?,
                    align,
                )
            }
            None => {
                let count = self.operand(alloca, 0)?;
                let count = self.builder.resize(op::ZEXT, Type::I64, count);
                let bytes = self.builder.with_constant(op::MUL, count, size as i64);
                self.builder.function.frame.has_dynamic_size = true;
                self.builder.value(op::DYNAMIC_ALLOCA, Type::I64, &[bytes.into(), Operand::Imm(align.bytes() as i64)])
            }
        };
        self.define(alloca, address);
        Ok(())
    }

    fn static_count(&self, alloca: Value) -> Option<u64> {
        self.body
            .as_integer(self.body.operand(alloca, 0))
            .filter(|_| self.body.block_of(alloca) == Some(self.body.entry()))
    }

    /// Where the stack pointer moves, an over-aligned object gets room to spare and aligns its own address. Realigning
    /// such a frame would take a third pointer register throughout.
    fn static_alloca(&mut self, allocated: Type, bytes: u64, align: Align) -> VReg {
        let kind =
            if self.is_protected() && holds_array(self.module, allocated) { SlotKind::Buffer } else { SlotKind::Local };
        let aligns_itself = align > STACK_ALIGN && (align.bytes() > 1 << 20 || self.stack_pointer_moves());
        let (spare, slot_align) =
            if aligns_itself { (align.bytes() - STACK_ALIGN.bytes(), STACK_ALIGN) } else { (0, align) };
        let slot = self.builder.function.frame.add_slot(kind, bytes + spare, slot_align);
        let start = self.builder.slot_address(slot, 0);
        if !aligns_itself {
            return start;
        }
        let past = self.builder.offset(start, spare as i64);
        self.builder.with_constant(op::AND, past, -(align.bytes() as i64))
    }

    fn is_protected(&self) -> bool {
        let attributes = &self.module.attributes_of(self.body.function()).function;
        [AttributeKind::Ssp, AttributeKind::SspStrong, AttributeKind::SspReq]
            .into_iter()
            .any(|kind| attributes.has(kind))
    }

    fn stack_pointer_moves(&mut self) -> bool {
        let (body, contents) = (self.body, self.body.contents());
        let is_dynamic =
            |value| matches!(body.operation(value), Operation::Alloca { .. }) && self.static_count(value).is_none();
        let moves = self.stack_pointer_moves.unwrap_or_else(|| {
            [Intrinsic::StackRestore, Intrinsic::EhSjljSetjmp].into_iter().any(|it| contents.has_intrinsic(it))
                || body.all_instructions().any(is_dynamic)
        });
        *self.stack_pointer_moves.insert(moves)
    }

    /// The address that `pointer` holds, and what is known of an access of `bytes` bytes through it.
    pub(super) fn region(&mut self, pointer: Value, bytes: u32, access: Access) -> Result<Region> {
        let address = self.one(pointer)?;
        let mut known = MemoryAccess { ordering: access.ordering, ..MemoryAccess::unknown(bytes, access.align) };
        known.flags.set(AccessFlags::VOLATILE, access.is_volatile);
        let space = self.body.ty(pointer).address_space().unwrap_or(0);
        if space != 0 {
            known.address_space = space.try_into().unwrap_or(u16::MAX);
            return Ok((address, known));
        }
        let function = &*self.builder.function;
        let exact = function.leaf(address);
        let (object, offset, size) = match exact.or_else(|| function.leaf(self.base_of(pointer)?)) {
            Some(Leaf::Slot(slot, offset)) => (MemoryObject::Slot(slot), offset, function.frame.slots[slot].bytes),
            Some(Leaf::Symbol(symbol)) if let Symbol::Global(global) = symbol.symbol => {
                let Some((size, flags)) = self.variable_facts(global) else { return Ok((address, known)) };
                known.flags |= flags;
                (MemoryObject::Global(global), symbol.offset, size)
            }
            _ => return Ok((address, known)),
        };
        (known.object, known.offset) = (object, exact.map(|_| offset));
        if exact.is_some() && u64::try_from(offset).is_ok_and(|offset| offset + u64::from(bytes) <= size) && bytes != 0
        {
            known.flags |= AccessFlags::DEREFERENCEABLE;
        }
        Ok((address, known))
    }

    /// The register of the pointer from which a few `getelementptr`s derive `pointer`.
    fn base_of(&self, mut pointer: Value) -> Option<VReg> {
        for _ in 0..3 {
            if !matches!(self.body.operation(pointer), Operation::GetElementPtr { .. }) {
                break;
            }
            pointer = self.body.operand(pointer, 0);
        }
        if let Lowered::One(base) = self.values[pointer] { Some(base) } else { None }
    }

    /// For a variable that no other name can reach: how many of its bytes surely exist, and whether they change.
    fn variable_facts(&self, id: GlobalId) -> Option<(u64, AccessFlags)> {
        let global = &self.module.globals[id];
        let variable = global.as_variable()?;
        let size = if global.linkage == Linkage::ExternWeak { 0 } else { self.module.size_of(global.value_type) };
        Some((size, if variable.is_constant { AccessFlags::INVARIANT } else { AccessFlags::empty() }))
    }

    /// The region of a load or store of `ty`.
    fn accessed(&mut self, instruction: Value, pointer: Value, ty: Type, access: Access) -> Result<Region> {
        let bytes = self.module.store_size(ty).min(u32::MAX.into()) as u32;
        let (address, mut known) = self.region(pointer, bytes, access)?;
        for attachment in self.body.attachments(instruction) {
            match attachment.kind {
                AttachmentKind::NONTEMPORAL => known.flags |= AccessFlags::NON_TEMPORAL,
                AttachmentKind::INVARIANT_LOAD => known.flags |= AccessFlags::INVARIANT,
                _ => {}
            }
        }
        Ok((address, known))
    }

    pub(super) fn load(&mut self, load: Value, access: Access) -> Result<()> {
        let ty = self.body.ty(load);
        let (address, known) = self.accessed(load, self.body.operand(load, 0), ty, access)?;
        if ty.as_compound().is_none() {
            let result = self.builder.load(self.type_of(load)?, address, known);
            self.define(load, result);
        } else {
            let results = self.load_fields(ty, (address, known))?;
            self.define_all(load, &results);
        }
        Ok(())
    }

    pub(super) fn load_fields(&mut self, ty: Type, (address, known): Region) -> Result<Values> {
        let mut results = Values::new();
        for (field, offset) in self.fields(ty)? {
            let field_address = self.builder.offset(address, offset as i64);
            results.push(self.builder.load(field, field_address, known.part(offset as u32, field.bytes())));
        }
        Ok(results)
    }

    pub(super) fn store(&mut self, store: Value, access: Access) -> Result<()> {
        let (value, pointer) = (self.body.operand(store, 0), self.body.operand(store, 1));
        let ty = self.body.ty(value);
        let (address, mut known) = self.accessed(store, pointer, ty, access)?;
        known.flags -= AccessFlags::INVARIANT;
        if ty.as_compound().is_none() {
            let value = self.one(value)?;
            self.builder.store(value, address, known);
            return Ok(());
        }
        let values = self.all(value)?;
        self.store_fields(ty, &values, (address, known))
    }

    pub(super) fn store_fields(&mut self, ty: Type, values: &[VReg], (address, known): Region) -> Result<()> {
        for ((field, offset), &value) in self.fields(ty)?.into_iter().zip(values) {
            if self.builder.function.leaf(value) != Some(Leaf::Undefined) || !known.is_plain() {
                let field_address = self.builder.offset(address, offset as i64);
                self.builder.store(value, field_address, known.part(offset as u32, field.bytes()));
            }
        }
        Ok(())
    }

    pub(super) fn fence(&mut self, ordering: Ordering, scope: SyncScope) {
        if scope == SyncScope::SINGLE_THREAD {
            self.builder.emit(op::COMPILER_BARRIER, &[]);
        } else {
            self.builder.emit(op::FENCE, &[Operand::Imm(ordering as i64)]);
        }
    }

    /// The instruction gets one ordering, which is enough for success and for failure.
    pub(super) fn compare_exchange(&mut self, instruction: Value, mut access: Access, failure: Ordering) -> Result<()> {
        access.ordering = match (access.ordering, failure) {
            (Ordering::Release, Ordering::Acquire) => Ordering::AcqRel,
            (Ordering::Monotonic, _) | (_, Ordering::SeqCst) => failure,
            (success, _) => success,
        };
        let (expected, new) = (self.operand(instruction, 1)?, self.operand(instruction, 2)?);
        let ty = self.builder.ty(expected);
        let (address, known) = self.region(self.body.operand(instruction, 0), ty.bytes(), access)?;
        let [old, succeeded] = [ty, Type::I1].map(|ty| self.builder.function.new_value(ty));
        let operands = [Operand::def(old), Operand::def(succeeded), address.into(), expected.into(), new.into()];
        let exchange = self.builder.emit(op::CMPXCHG, &operands);
        self.builder.function.set_access(exchange, known);
        self.define_all(instruction, &[old, succeeded]);
        Ok(())
    }

    pub(super) fn read_modify_write(&mut self, instruction: Value, operation: AtomicOp, access: Access) -> Result<()> {
        let value = self.operand(instruction, 1)?;
        let ty = self.builder.ty(value);
        let (address, known) = self.region(self.body.operand(instruction, 0), ty.bytes(), access)?;
        let old = self.builder.function.new_value(ty);
        let operands = [Operand::def(old), address.into(), value.into(), Operand::Imm(operation as i64)];
        let update = self.builder.emit(op::ATOMIC_RMW, &operands);
        self.builder.function.set_access(update, known);
        self.define(instruction, old);
        Ok(())
    }
}

/// Whether an object of this type can be overrun. Only the outermost levels are searched, which bounds the cost.
fn holds_array(module: &Module, ty: Type) -> bool {
    let is_array = |&field: &Type| module.types.as_array(field).is_some();
    let fields = |ty: Type| module.types.as_struct(ty).map_or(&[][..], |structure| &structure.fields);
    matches!(module.types.get(ty), Some(Compound::Array { .. }))
        || fields(ty).iter().any(|field| is_array(field) || fields(*field).iter().any(is_array))
}
