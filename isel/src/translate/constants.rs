//! Constants and the addresses of globals.
//!
//! Nearly all become leaves. The few that take instructions are computed once, in the entry block.

use llc_ir::{
    AttachmentKind, Compound, Constant, ConstantId, Error, Global, GlobalId, GlobalKind, Linkage, Operation, Result,
    TlsModel,
};
use llc_machine_ir::{
    Align, CodeModel, MemoryAccess, Operand, Point, Reference, RelocationModel, Symbol, SymbolRef, Type, VReg, op,
};

use super::Translator;
use super::arithmetic::Source;
use super::values::machine_type;
use crate::call::Values;

impl Translator<'_> {
    pub(super) fn constant(&mut self, id: ConstantId) -> Result<Values> {
        let resume = self.builder.point;
        if let Some(marker) = self.constants_end {
            self.builder.point = Point::Before(marker);
        }
        let mut registers = Values::new();
        let result = self.collect_constant(id, &mut registers);
        self.builder.point = resume;
        result.map(|()| registers)
    }

    fn collect_constant(&mut self, id: ConstantId, registers: &mut Values) -> Result<()> {
        let pool = &self.body.constants;
        let ty = pool.ty(id);
        if !self.module.types.is_aggregate(ty) {
            registers.push(self.single_constant(id)?);
            return Ok(());
        }
        let fields = self.fields(ty)?;
        match (&pool[id], self.module.types.get(ty)) {
            _ if fields.is_empty() => {}
            (Constant::Aggregate(members), _) => {
                members.iter().try_for_each(|&member| self.collect_constant(member, registers))?;
            }
            (Constant::Data(bytes), Some(&Compound::Array { element, .. })) => {
                for number in bytes.chunks(element.bytes() as usize) {
                    let value = number.iter().rev().fold(0, |value, &byte| value << 8 | i64::from(byte));
                    registers.push(self.builder.constant(element, value));
                }
            }
            (Constant::Zero, _) => registers.extend(fields.iter().map(|&(ty, _)| self.builder.constant(ty, 0))),
            _ => registers.extend(fields.iter().map(|&(ty, _)| self.builder.undefined(ty))),
        }
        Ok(())
    }

    fn single_constant(&mut self, id: ConstantId) -> Result<VReg> {
        let pool = &self.body.constants;
        let ty = machine_type(self.module, pool.ty(id))?;
        Ok(match &pool[id] {
            &Constant::Integer(value) if ty.bits() <= 64 => self.builder.constant(ty, value as i64),
            Constant::Integer(_) | Constant::WideInteger(_) | Constant::Float(_) => {
                self.builder.wide_constant(ty, pool.words(id).unwrap_or_default())
            }
            Constant::Zero => self.builder.constant(ty, 0),
            Constant::Undef | Constant::Poison => self.builder.undefined(ty),
            &(Constant::Global(global) | Constant::DsoLocalEquivalent(global) | Constant::NoCfi(global)) => {
                self.global_address(global)?
            }
            &Constant::External(name) => {
                let symbol = self.builder.function.external_symbol(name);
                self.builder.symbol_address(SymbolRef::new(symbol, Reference::Got))
            }
            &Constant::BlockAddress { function, label } => {
                let label = self.builder.function.labels.push((function, label));
                self.builder.symbol_address(SymbolRef::direct(Symbol::Label(label)))
            }
            Constant::Aggregate(lanes) => self.vector_constant(ty, lanes)?,
            &Constant::Splat(lane) => self.vector_constant(ty, &vec![lane; ty.lanes() as usize])?,
            Constant::Expression(shuffle) if shuffle.operation == Operation::ShuffleVector => {
                let (first, second) =
                    (self.single_constant(shuffle.operands[0])?, self.single_constant(shuffle.operands[1])?);
                let source = |lane| Some(self.body.constants.lane_bits(shuffle.operands[2], lane)? as u32);
                self.builder.shuffle(first, second, (0..ty.lanes()).map(source))
            }
            Constant::Expression(expression) => {
                let mut operands = Values::new();
                expression.operands.iter().try_for_each(|&operand| self.collect_constant(operand, &mut operands))?;
                self.compute(Source { operation: expression.operation, flags: expression.flags, ty }, &operands)?
            }
            Constant::SignedPointer(_) => return Err(Error::unsupported("a 'ptrauth' constant")),
            Constant::Data(_)
            | Constant::InlineAsm(_)
            | Constant::Metadata(_)
            | Constant::Literal(_)
            | Constant::Intrinsic(_) => {
                return Err(Error::new("inline assembly, metadata or an intrinsic is used as a value"));
            }
        })
    }

    /// An undefined lane repeats another, which keeps a splat a splat.
    fn vector_constant(&mut self, ty: Type, lanes: &[ConstantId]) -> Result<VReg> {
        let pool = &self.body.constants;
        let filler = lanes.iter().find_map(|&lane| pool.as_bits(lane)).unwrap_or(0);
        let number = |&lane: &ConstantId| match pool[lane] {
            Constant::Undef | Constant::Poison => Some(filler as u64),
            Constant::Zero => Some(0),
            _ => pool.as_bits(lane).map(|bits| bits as u64),
        };
        if let Some(numbers) =
            lanes.iter().map(number).collect::<Option<Vec<u64>>>().filter(|_| ty.element_bits() <= 64)
        {
            return Ok(self.builder.vector_constant(ty, &numbers));
        }
        let elements = lanes.iter().map(|&lane| self.single_constant(lane)).collect::<Result<Values>>()?;
        Ok(self.builder.build_vector(&elements))
    }

    /// For a thread-local variable this is an instruction, at the builder's point.
    pub(super) fn global_address(&mut self, id: GlobalId) -> Result<VReg> {
        let (global, model) = (&self.module.globals[id], self.builder.function.options.relocation_model);
        if global.intrinsic().is_some() {
            return Err(Error::new(format!("the address of the intrinsic '{}' is taken", global.display_name())));
        }
        if let Some(stated) = global.thread_local {
            let symbol = SymbolRef::new(Symbol::Global(id), thread_local_reference(global, stated, model));
            return Ok(self.builder.value(op::TLS_ADDRESS, Type::I64, &[Operand::Symbol(symbol)]));
        }
        if global.linkage == Linkage::ExternWeak && !self.target.has_absolute_addresses() {
            return Ok(self.weak_address(id, model));
        }
        // The global offset table is within reach, and its entries reach everything.
        let code_model = self.builder.function.options.code_model;
        let is_alias = matches!(global.kind, GlobalKind::Alias { .. });
        let is_far = match code_model {
            CodeModel::Large { .. } => false,
            _ if global.linkage.is_local() && !self.target.has_table_entries_for_locals() => false,
            CodeModel::Medium { .. } if is_alias => true,
            _ => code_model.is_large_data(self.module, global),
        };
        let reference = if is_far { Reference::Got } else { address_reference(global, model) };
        Ok(self.builder.symbol_address(SymbolRef::new(Symbol::Global(id), reference)))
    }

    /// Loads an address that may be null. In a fixed-address executable, GNU ld gives a weak function one address in
    /// data and another in the global offset table, so there it comes from data and equals that of an initializer.
    fn weak_address(&mut self, id: GlobalId, model: RelocationModel) -> VReg {
        if model != RelocationModel::Static || self.module.globals[id].as_variable().is_some() {
            return self.builder.symbol_address(SymbolRef::new(Symbol::Global(id), Reference::Got));
        }
        let stub = self.builder.symbol_address(SymbolRef::direct(Symbol::Stub(id)));
        self.builder.load(Type::I64, stub, MemoryAccess::constant(8, Align::at_least(8)))
    }
}

/// An undefined weak symbol is at address zero, which position-independent code cannot reach by an offset. The address of
/// an indirect function must be the one that other objects see. An absolute symbol may be any number.
fn address_reference(global: &Global, model: RelocationModel) -> Reference {
    let may_be_zero = global.linkage == Linkage::ExternWeak;
    let is_special = may_be_zero || matches!(global.kind, GlobalKind::IFunc { .. });
    let is_absolute = global.attachment(AttachmentKind::ABSOLUTE_SYMBOL).is_some();
    if global.is_dso_local && !is_absolute && !(is_special && model != RelocationModel::Static) {
        Reference::Direct
    } else {
        Reference::Got
    }
}

/// The fastest access model that is sure to work, or the stated one if that is faster.
fn thread_local_reference(global: &Global, stated: TlsModel, model: RelocationModel) -> Reference {
    let safe = match (model, global.is_dso_local) {
        (RelocationModel::Pic, false) => TlsModel::GeneralDynamic,
        (RelocationModel::Pic, true) => TlsModel::LocalDynamic,
        (_, false) => TlsModel::InitialExec,
        (_, true) => TlsModel::LocalExec,
    };
    match safe.max(stated) {
        TlsModel::GeneralDynamic => Reference::TlsGeneralDynamic,
        TlsModel::LocalDynamic => Reference::TlsLocalDynamic,
        TlsModel::InitialExec => Reference::TlsInitialExec,
        TlsModel::LocalExec => Reference::TlsLocalExec,
    }
}
