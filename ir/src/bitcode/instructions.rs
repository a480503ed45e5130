//! Instruction records, other than calls.
//!
//! Each function collects operands in the order of the record, and then moves them into the order of the IR.

use super::body::BodyReader;
use super::codes::alloca::{IN_ALLOCA, STATES_TYPE, SWIFT_ERROR};
use super::codes::function as code;
use super::operators;
use super::record::{Fields, alignment, unknown};
use super::stream::malformed;
use super::types::address_space;
use crate::{Access, Align, AtomicOp, Flags, Operation, Ordering, Result, SyncScope, Type};

/// An operation with its flags, and the type of its result.
pub type Decoded = ((Operation, Flags), Type);

pub fn plain(operation: Operation, ty: Type) -> Result<Decoded> {
    Ok(((operation, Flags::empty()), ty))
}

impl BodyReader<'_> {
    #[inline]
    pub fn instruction(&mut self, code: u32, fields: &mut Fields) -> Result<()> {
        let (operation, ty) = match code {
            code::BINARY => self.binary(fields),
            code::UNARY => self.unary(fields),
            code::CAST => self.cast(fields),
            code::COMPARE => self.compare(fields),
            code::SELECT => self.select(fields),
            code::FREEZE => plain(Operation::Freeze, self.operand(fields)?),
            code::PHI => self.phi(fields),
            code::ALLOCA => self.alloca(fields),
            code::LOAD | code::ATOMIC_LOAD => self.load(fields, code == code::ATOMIC_LOAD),
            code::STORE | code::ATOMIC_STORE => self.store(fields, code == code::ATOMIC_STORE),
            code::GEP => self.gep(fields),
            code::FENCE => {
                plain(Operation::Fence { ordering: ordering(fields)?, scope: self.scope(fields)? }, Type::VOID)
            }
            code::COMPARE_EXCHANGE => self.compare_exchange(fields),
            code::ATOMIC_RMW => self.atomic_rmw(fields),
            code::EXTRACT_ELEMENT => self.extract_element(fields),
            code::INSERT_ELEMENT => self.insert_element(fields),
            code::SHUFFLE => self.shuffle(fields),
            code::EXTRACT_VALUE | code::INSERT_VALUE => self.member_access(fields, code == code::INSERT_VALUE),
            code::VA_ARG => self.va_arg(fields),
            code::CALL => match self.call(fields)? {
                Some(decoded) => Ok(decoded),
                None => return Ok(()),
            },
            code::INVOKE => self.invoke(fields),
            code::CALL_BRANCH => self.call_branch(fields),
            code::RETURN => self.all_operands(fields).and_then(|()| plain(Operation::Return, Type::VOID)),
            code::BRANCH => self.branch(fields),
            code::SWITCH => self.switch(fields),
            code::INDIRECT_BRANCH => self.indirect_branch(fields),
            code::UNREACHABLE => plain(Operation::Unreachable, Type::VOID),
            code::RESUME => self.operand(fields).and_then(|_| plain(Operation::Resume, Type::VOID)),
            code::LANDING_PAD => self.landing_pad(fields),
            _ => self.funclet_instruction(code, fields),
        }?;
        self.add(operation, ty)
    }

    pub fn all_operands(&mut self, fields: &mut Fields) -> Result<()> {
        while !fields.is_empty() {
            self.operand(fields)?;
        }
        Ok(())
    }

    pub fn all_block_operands(&mut self, mut fields: Fields) -> Result<()> {
        (0..fields.len()).try_for_each(|_| self.block_operand(&mut fields))
    }

    /// Two operands of one type, which is returned.
    #[inline(always)]
    fn operand_pair(&mut self, fields: &mut Fields) -> Result<Type> {
        let ty = self.operand(fields)?;
        self.operand_of_type(fields, ty).map(|()| ty)
    }

    /// `element` in the shape, scalar or vector, of `shape`.
    #[inline]
    fn shaped_like(&self, shape: Type, element: Type) -> Result<Type> {
        self.module.types.with_scalar(shape, element).ok_or_else(|| malformed("a result has an impossible type"))
    }

    #[inline]
    fn binary(&mut self, fields: &mut Fields) -> Result<Decoded> {
        let ty = self.operand_pair(fields)?;
        let is_float = self.module.types.scalar_of(ty).is_float();
        Ok((operators::binary(fields.next()?, is_float, fields.next_or_zero())?, ty))
    }

    fn unary(&mut self, fields: &mut Fields) -> Result<Decoded> {
        let ty = self.operand(fields)?;
        Ok((operators::unary(fields.next()?, fields.next_or_zero())?, ty))
    }

    #[inline]
    fn cast(&mut self, fields: &mut Fields) -> Result<Decoded> {
        self.operand(fields)?;
        let ty = self.ty(fields)?;
        Ok((operators::cast(fields.next()?, fields.next_or_zero())?, ty))
    }

    #[inline]
    fn compare(&mut self, fields: &mut Fields) -> Result<Decoded> {
        let compared = self.operand_pair(fields)?;
        Ok((operators::compare(fields.next()?, fields.next_or_zero())?, self.shaped_like(compared, Type::I1)?))
    }

    fn select(&mut self, fields: &mut Fields) -> Result<Decoded> {
        let ty = self.operand_pair(fields)?;
        self.operand(fields)?;
        self.operands.rotate_right(1);
        Ok(((Operation::Select, operators::fast_math(fields.next_or_zero())), ty))
    }

    fn phi(&mut self, fields: &mut Fields) -> Result<Decoded> {
        let ty = self.ty(fields)?;
        while fields.len() >= 2 {
            let value = self.value(self.relative_id(fields.signed()? as u64), ty)?;
            self.operands.push(value);
            self.block_operand(fields)?;
        }
        Ok(((Operation::Phi, operators::fast_math(fields.next_or_zero())), ty))
    }

    fn alloca(&mut self, fields: &mut Fields) -> Result<Decoded> {
        let (allocated, count_type) = (self.ty(fields)?, self.ty(fields)?);
        let count = self.value(fields.small()?, count_type)?;
        self.operands.push(count);
        let bits = fields.next()?;
        if bits & STATES_TYPE == 0 {
            return Err(malformed("an alloca does not state its type"));
        }
        // The alignment is split around the flags.
        let align =
            alignment(bits & 31 | (bits >> 8 & 7) << 5)?.unwrap_or_else(|| self.module.preferred_align_of(allocated));
        let space =
            if fields.is_empty() { self.module.layout().alloca_address_space } else { address_space(fields.next()?)? };
        let (is_inalloca, is_swifterror) = (bits & IN_ALLOCA != 0, bits & SWIFT_ERROR != 0);
        plain(Operation::Alloca { allocated, align, is_inalloca, is_swifterror }, Type::pointer(space))
    }

    #[inline]
    fn load(&mut self, fields: &mut Fields, is_atomic: bool) -> Result<Decoded> {
        self.operand(fields)?;
        let ty = self.ty(fields)?;
        plain(Operation::Load(self.access(fields, ty, is_atomic)?), ty)
    }

    #[inline]
    fn store(&mut self, fields: &mut Fields, is_atomic: bool) -> Result<Decoded> {
        self.operand(fields)?;
        let ty = self.operand(fields)?;
        self.operands.swap(0, 1);
        plain(Operation::Store(self.access(fields, ty, is_atomic)?), Type::VOID)
    }

    #[inline(always)]
    fn access(&self, fields: &mut Fields, ty: Type, is_atomic: bool) -> Result<Access> {
        let align = alignment(fields.next()?)?.unwrap_or_else(|| self.module.align_of(ty));
        let access = Access { is_volatile: fields.next()? != 0, ..Access::plain(align) };
        Ok(if is_atomic {
            Access { ordering: ordering(fields)?, scope: self.scope(fields)?, ..access }
        } else {
            access
        })
    }

    fn scope(&self, fields: &mut Fields) -> Result<SyncScope> {
        fields.choice(&self.tables.sync_scopes, "synchronization scope")
    }

    /// How a `cmpxchg` or `atomicrmw` touches memory, but for the alignment that ends its record.
    fn update_access(&self, fields: &mut Fields, ty: Type) -> Result<Access> {
        let natural = Access::plain(Align::at_least(self.module.store_size(ty)));
        Ok(Access { is_volatile: fields.flag(), ordering: ordering(fields)?, scope: self.scope(fields)?, ..natural })
    }

    fn compare_exchange(&mut self, fields: &mut Fields) -> Result<Decoded> {
        self.operand(fields)?;
        let ty = self.operand_pair(fields)?;
        let mut access = self.update_access(fields, ty)?;
        let (failure, is_weak) = (ordering(fields)?, fields.next()? != 0);
        access.align = alignment(fields.next_or_zero())?.unwrap_or(access.align);
        plain(Operation::CmpXchg { access, failure, is_weak }, self.module.types.structure(&[ty, Type::I1]))
    }

    fn atomic_rmw(&mut self, fields: &mut Fields) -> Result<Decoded> {
        self.operand(fields)?;
        let ty = self.operand(fields)?;
        let op = fields.choice(AtomicOp::ALL, "atomic operator")?;
        let mut access = self.update_access(fields, ty)?;
        access.align = alignment(fields.next_or_zero())?.unwrap_or(access.align);
        plain(Operation::AtomicRmw(op, access), ty)
    }

    #[inline]
    fn gep(&mut self, fields: &mut Fields) -> Result<Decoded> {
        let flags = operators::gep_flags(fields.next()?);
        let source = self.ty(fields)?;
        let mut ty = self.operand(fields)?;
        while !fields.is_empty() {
            // A vector among the indices makes a vector of pointers.
            let index = self.operand(fields)?;
            if !index.is_integer() && ty.is_pointer() {
                ty = self.shaped_like(index, ty)?;
            }
        }
        Ok(((Operation::GetElementPtr { source }, flags), ty))
    }

    fn extract_element(&mut self, fields: &mut Fields) -> Result<Decoded> {
        let vector = self.operand(fields)?;
        self.operand(fields)?;
        plain(Operation::ExtractElement, self.module.types.scalar_of(vector))
    }

    fn insert_element(&mut self, fields: &mut Fields) -> Result<Decoded> {
        let vector = self.operand(fields)?;
        self.operand_of_type(fields, self.module.types.scalar_of(vector))?;
        self.operand(fields)?;
        plain(Operation::InsertElement, vector)
    }

    fn shuffle(&mut self, fields: &mut Fields) -> Result<Decoded> {
        let vector = self.operand_pair(fields)?;
        let mask = self.operand(fields)?;
        plain(Operation::ShuffleVector, self.shaped_like(mask, self.module.types.scalar_of(vector))?)
    }

    fn member_access(&mut self, fields: &mut Fields, is_insert: bool) -> Result<Decoded> {
        let aggregate = self.operand(fields)?;
        if is_insert {
            self.operand(fields)?;
        }
        let indices = (0..fields.len()).map(|_| fields.small()).collect::<Result<smallvec::SmallVec<[u32; 4]>>>()?;
        let member =
            self.module.types.member_at(aggregate, &indices).ok_or_else(|| malformed("indices name no member"))?;
        let list = self.body.add_indices(&indices);
        if is_insert {
            plain(Operation::InsertValue(list), aggregate)
        } else {
            plain(Operation::ExtractValue(list), member)
        }
    }

    fn va_arg(&mut self, fields: &mut Fields) -> Result<Decoded> {
        let list = self.ty(fields)?;
        self.operand_of_type(fields, list)?;
        plain(Operation::VaArg, self.ty(fields)?)
    }

    #[inline]
    fn branch(&mut self, fields: &mut Fields) -> Result<Decoded> {
        self.block_operand(fields)?;
        if fields.is_empty() {
            return plain(Operation::Jump, Type::VOID);
        }
        self.block_operand(fields)?;
        self.operand_of_type(fields, Type::I1)?;
        plain(Operation::Branch, Type::VOID)
    }

    fn switch(&mut self, fields: &mut Fields) -> Result<Decoded> {
        let ty = self.ty(fields)?;
        self.operand_of_type(fields, ty)?;
        self.block_operand(fields)?;
        while !fields.is_empty() {
            let case = self.value(fields.small()?, ty)?;
            self.operands.push(case);
            self.block_operand(fields)?;
        }
        plain(Operation::Switch, Type::VOID)
    }

    fn indirect_branch(&mut self, fields: &mut Fields) -> Result<Decoded> {
        let ty = self.ty(fields)?;
        self.operand_of_type(fields, ty)?;
        self.all_block_operands(*fields)?;
        plain(Operation::IndirectBr, Type::VOID)
    }

    fn landing_pad(&mut self, fields: &mut Fields) -> Result<Decoded> {
        let (ty, is_cleanup) = (self.ty(fields)?, fields.flag());
        for _ in 0..fields.next()? {
            // Whether the clause is a catch or a filter, which its type also tells.
            fields.next()?;
            self.operand(fields)?;
        }
        plain(Operation::LandingPad { is_cleanup }, ty)
    }

    /// The instructions of Windows-style exception handling, which all start with a token.
    fn funclet_instruction(&mut self, code: u32, fields: &mut Fields) -> Result<Decoded> {
        let (operation, ty) = match code {
            code::CLEANUP_RETURN => (Operation::CleanupRet, Type::VOID),
            code::CATCH_RETURN => (Operation::CatchRet, Type::VOID),
            code::CATCH_PAD => (Operation::CatchPad, Type::TOKEN),
            code::CLEANUP_PAD => (Operation::CleanupPad, Type::TOKEN),
            code::CATCH_SWITCH => {
                let has_unwind = fields.0.get(1).is_some_and(|&handlers| fields.len() as u64 - 2 > handlers);
                (Operation::CatchSwitch { has_unwind }, Type::TOKEN)
            }
            _ => return Err(unknown("instruction record", code)),
        };
        self.operand_of_type(fields, Type::TOKEN)?;
        if ty == Type::TOKEN {
            // The number of arguments or handlers.
            fields.next()?;
        }
        match operation {
            Operation::CatchPad | Operation::CleanupPad => self.all_operands(fields)?,
            _ => self.all_block_operands(*fields)?,
        }
        plain(operation, ty)
    }
}

fn ordering(fields: &mut Fields) -> Result<Ordering> {
    fields.choice(Ordering::ALL, "atomic ordering")
}
