//! Instructions, other than calls.
//!
//! Text has operands and blocks in the order of the IR, so each function collects them as they come.

use smallvec::SmallVec;

use super::Parser;
use super::lexer::Kind;
use crate::spelling::FLAGS;
use crate::{
    Access, Align, AtomicOp, Block, Flags, FloatPredicate, IntPredicate, Opcode, Operation, Ordering, Result,
    SyncScope, TailKind, Type,
};

/// An operation and the type of its result.
pub type Typed = (Operation, Type);

fn allowed_flags(opcode: Opcode) -> Flags {
    use Opcode::*;
    match opcode {
        Add | Sub | Mul | Shl | Trunc => Flags::NUW | Flags::NSW,
        UDiv | SDiv | LShr | AShr => Flags::EXACT,
        Or => Flags::DISJOINT,
        ZExt | UiToFp => Flags::NNEG,
        ICmp => Flags::SAMESIGN,
        GetElementPtr => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
        FAdd | FSub | FMul | FDiv | FRem | FNeg | FCmp | FpTrunc | FpExt | Select | Phi | Call => Flags::FAST,
        _ => Flags::empty(),
    }
}

impl Parser<'_> {
    /// `None` if the instruction is how an older version wrote a debug record.
    #[inline]
    pub fn instruction(&mut self, block: Block) -> Result<Option<(Operation, Flags, Type)>> {
        let token = self.lexer.token;
        let (opcode, tail) = match self.lexer.eat_keyword(Opcode::from_bytes) {
            Some(opcode) => (opcode, TailKind::None),
            None => {
                let tail = self.lexer.keyword("an instruction", TailKind::from_bytes)?;
                self.lexer.expect_word("call").map(|()| (Opcode::Call, tail))?
            }
        };
        let flags = self.flags(opcode);
        let (operation, ty) = match opcode {
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => match self.call(opcode, tail, block)? {
                Some(call) => call,
                None => return Ok(None),
            },
            Opcode::Phi => self.phi()?,
            Opcode::Alloca => self.alloca()?,
            Opcode::Load | Opcode::Store => self.load_or_store(opcode == Opcode::Load)?,
            Opcode::CmpXchg | Opcode::AtomicRmw => self.atomic_update(opcode == Opcode::CmpXchg)?,
            Opcode::Fence => (Operation::Fence { scope: self.scope()?, ordering: self.ordering()? }, Type::VOID),
            Opcode::ExtractValue | Opcode::InsertValue => self.member_access(opcode == Opcode::InsertValue)?,
            Opcode::Freeze => (Operation::Freeze, self.operand()?),
            Opcode::VaArg => (Operation::VaArg, self.operand_and_comma().and_then(|_| self.value_type())?),
            Opcode::LandingPad => self.landing_pad()?,
            Opcode::CatchPad | Opcode::CleanupPad | Opcode::CatchSwitch => (self.funclet_pad(opcode)?, Type::TOKEN),
            _ => match self.pure_operation(opcode)? {
                Some(operation) => self
                    .computation(operation)?
                    .ok_or_else(|| token.error(format_args!("these are not the operands that '{opcode}' takes")))?,
                None => (self.terminator(opcode)?, Type::VOID),
            },
        };
        Ok(Some((operation, flags, ty)))
    }

    #[inline]
    pub fn flags(&mut self, opcode: Opcode) -> Flags {
        let (allowed, mut flags) = (allowed_flags(opcode), Flags::empty());
        let meaning = |word: &[u8]| FLAGS.iter().find(|entry| allowed.contains(entry.1) && entry.0.as_bytes() == word);
        while !allowed.is_empty()
            && let Some(&(_, flag)) = self.lexer.eat_keyword(meaning)
        {
            flags |= flag;
        }
        flags
    }

    /// The operation, with its predicate, if it is one that constants have too.
    #[inline]
    pub fn pure_operation(&mut self, opcode: Opcode) -> Result<Option<Operation>> {
        Ok(Some(match opcode {
            _ if let Some(op) = opcode.as_binary() => Operation::Binary(op),
            _ if let Some(op) = opcode.as_cast() => Operation::Cast(op),
            Opcode::ICmp => Operation::ICmp(self.lexer.keyword("a predicate such as 'eq'", IntPredicate::from_bytes)?),
            Opcode::FCmp => {
                Operation::FCmp(self.lexer.keyword("a predicate such as 'oeq'", FloatPredicate::from_bytes)?)
            }
            Opcode::GetElementPtr => Operation::GetElementPtr { source: Type::VOID },
            Opcode::FNeg => Operation::FNeg,
            Opcode::Select => Operation::Select,
            Opcode::ExtractElement => Operation::ExtractElement,
            Opcode::InsertElement => Operation::InsertElement,
            Opcode::ShuffleVector => Operation::ShuffleVector,
            _ => return Ok(None),
        }))
    }

    /// The result of a pure operation other than a cast. `None` if it cannot have operands of these types.
    #[inline]
    pub fn result_type(&self, operation: Operation, operands: &[Type]) -> Option<Type> {
        let types = &self.module.types;
        match (operation, operands) {
            (Operation::FNeg, &[ty]) | (Operation::InsertElement, &[ty, _, _]) => Some(ty),
            (Operation::Binary(_), &[left, right]) | (Operation::Select, &[_, left, right]) if left == right => {
                Some(left)
            }
            (Operation::ICmp(_) | Operation::FCmp(_), &[left, right]) if left == right => {
                types.with_scalar(left, Type::I1)
            }
            (Operation::ExtractElement, &[vector, _]) => Some(types.scalar_of(vector)),
            (Operation::ShuffleVector, &[vector, _, mask]) => types.with_scalar(mask, types.scalar_of(vector)),
            // A vector among the indices makes a vector of pointers.
            (Operation::GetElementPtr { .. }, &[pointer, ref indices @ ..]) => {
                match indices.iter().find(|index| !index.is_integer()) {
                    Some(&shape) if pointer.is_pointer() => types.with_scalar(shape, pointer),
                    _ => Some(pointer),
                }
            }
            _ => None,
        }
    }

    #[inline]
    fn computation(&mut self, mut operation: Operation) -> Result<Option<Typed>> {
        let mut types = SmallVec::<[Type; 8]>::new();
        match &mut operation {
            Operation::Cast(_) => {
                self.operand()?;
                self.lexer.expect_word("to")?;
                return Ok(Some((operation, self.value_type()?)));
            }
            Operation::Binary(_) | Operation::ICmp(_) | Operation::FCmp(_) => {
                let ty = self.operand_and_comma()?;
                self.operand_of_type(ty)?;
                return Ok(self.result_type(operation, &[ty, ty]).map(|ty| (operation, ty)));
            }
            Operation::GetElementPtr { source } => {
                let pointer;
                (*source, pointer) = self.accessed_and_pointer_type()?;
                types.push(self.operand_of_type(pointer).map(|()| pointer)?);
            }
            _ => types.push(self.operand()?),
        }
        while self.has_more() {
            types.push(self.operand()?);
        }
        Ok(self.result_type(operation, &types).map(|ty| (operation, ty)))
    }

    /// Takes a comma, and returns whether something other than an attachment follows it.
    #[inline]
    fn has_more(&mut self) -> bool {
        self.lexer.eat(b',') && self.lexer.token.kind != Kind::MetadataName
    }

    #[inline]
    fn operand_and_comma(&mut self) -> Result<Type> {
        let ty = self.operand()?;
        self.lexer.expect(b',').map(|()| ty)
    }

    fn phi(&mut self) -> Result<Typed> {
        let ty = self.value_type()?;
        let mut has_edge = self.lexer.is(b'[');
        while has_edge {
            self.lexer.expect(b'[')?;
            self.operand_of_type(ty)?;
            self.lexer.expect(b',')?;
            self.bare_block()?;
            self.lexer.expect(b']')?;
            has_edge = self.has_more();
        }
        Ok((Operation::Phi, ty))
    }

    fn alloca(&mut self) -> Result<Typed> {
        let (is_inalloca, is_swifterror) = (self.lexer.eat_word("inalloca"), self.lexer.eat_word("swifterror"));
        let (allocated, mut align, mut space) = (self.member_type()?, None, 0);
        while self.has_more() {
            if self.lexer.eat_word("align") {
                align = Some(self.lexer.alignment()?);
            } else if let Some(stated) = self.address_space()? {
                space = stated;
            } else if self.locals.operands.is_empty() {
                self.operand()?;
            } else {
                return Err(self.lexer.expected("'align' or 'addrspace'"));
            }
        }
        if self.locals.operands.is_empty() {
            self.locals.operands.push(self.body.integer(Type::I32, 1));
        }
        let align = align.unwrap_or_else(|| self.module.preferred_align_of(allocated));
        Ok((Operation::Alloca { allocated, align, is_inalloca, is_swifterror }, Type::pointer(space)))
    }

    fn load_or_store(&mut self, is_load: bool) -> Result<Typed> {
        let is_atomic = self.lexer.eat_word("atomic");
        let mut access = Access { is_volatile: self.lexer.eat_word("volatile"), ..Access::plain(Align::ONE) };
        let (ty, pointer) = match is_load {
            true => self.accessed_and_pointer_type()?,
            false => (self.operand_and_comma()?, self.value_type()?),
        };
        self.operand_of_type(pointer)?;
        if is_atomic {
            (access.scope, access.ordering) = (self.scope()?, self.ordering()?);
        }
        access.align = self.stated_alignment()?.unwrap_or_else(|| self.module.align_of(ty));
        Ok(if is_load { (Operation::Load(access), ty) } else { (Operation::Store(access), Type::VOID) })
    }

    fn atomic_update(&mut self, is_exchange: bool) -> Result<Typed> {
        let is_weak = is_exchange && self.lexer.eat_word("weak");
        let is_volatile = self.lexer.eat_word("volatile");
        let op = (!is_exchange).then(|| self.lexer.keyword("an atomic operation", AtomicOp::from_bytes)).transpose()?;
        self.operand_and_comma()?;
        if is_exchange {
            self.operand_and_comma()?;
        }
        let (ty, scope, ordering) = (self.operand()?, self.scope()?, self.ordering()?);
        let failure = if is_exchange { self.ordering()? } else { ordering };
        let align = self.stated_alignment()?.unwrap_or_else(|| Align::at_least(self.module.store_size(ty)));
        let access = Access { align, is_volatile, ordering, scope };
        Ok(match op {
            Some(op) => (Operation::AtomicRmw(op, access), ty),
            None => (Operation::CmpXchg { access, failure, is_weak }, self.module.types.structure(&[ty, Type::I1])),
        })
    }

    #[inline]
    fn stated_alignment(&mut self) -> Result<Option<Align>> {
        self.has_more().then(|| self.lexer.expect_word("align").and_then(|()| self.lexer.alignment())).transpose()
    }

    fn scope(&mut self) -> Result<SyncScope> {
        let position = self.lexer.token.position;
        if self.lexer.eat_word("syncscope") {
            let name = self.parenthesized(|parser| parser.lexer.string())?;
            return self.module.intern_sync_scope(&name).map_err(|error| error.at(position));
        }
        Ok(if self.lexer.eat_word("singlethread") { SyncScope::SINGLE_THREAD } else { SyncScope::SYSTEM })
    }

    fn ordering(&mut self) -> Result<Ordering> {
        let meaning = |word: &[u8]| Ordering::from_bytes(word).filter(|&ordering| ordering != Ordering::NotAtomic);
        self.lexer.keyword("an ordering such as 'seq_cst'", meaning)
    }

    fn member_access(&mut self, is_insert: bool) -> Result<Typed> {
        let aggregate = self.operand_and_comma()?;
        if is_insert {
            self.operand_and_comma()?;
        }
        let token = self.lexer.token;
        let mut indices = SmallVec::<[u32; 4]>::from_slice(&[self.lexer.unsigned()?]);
        while self.has_more() {
            indices.push(self.lexer.unsigned()?);
        }
        let member = self.module.types.member_at(aggregate, &indices);
        let member =
            member.ok_or_else(|| token.error(format_args!("'{}' has no such member", self.type_name(aggregate))))?;
        let list = self.body.add_indices(&indices);
        Ok(if is_insert { (Operation::InsertValue(list), aggregate) } else { (Operation::ExtractValue(list), member) })
    }

    fn landing_pad(&mut self) -> Result<Typed> {
        let (ty, is_cleanup) = (self.value_type()?, self.lexer.eat_word("cleanup"));
        while let b"catch" | b"filter" = self.lexer.current_word() {
            let (token, clause) = (self.lexer.take(), self.operand()?);
            if (token.text == b"filter") != self.module.types.as_array(clause).is_some() {
                return Err(token.error("a filter is an array, and a catch is not"));
            }
        }
        Ok((Operation::LandingPad { is_cleanup }, ty))
    }

    fn funclet_pad(&mut self, opcode: Opcode) -> Result<Operation> {
        self.lexer.expect_word("within")?;
        self.operand_of_type(Type::TOKEN)?;
        if opcode == Opcode::CatchSwitch {
            self.block_list()?;
            return Ok(Operation::CatchSwitch { has_unwind: self.unwind_destination()? });
        }
        self.lexer.expect(b'[')?;
        self.list(b']', |parser| parser.operand().map(|_| ()))?;
        Ok(if opcode == Opcode::CatchPad { Operation::CatchPad } else { Operation::CleanupPad })
    }

    /// Returns whether it is a block, and not the caller.
    fn unwind_destination(&mut self) -> Result<bool> {
        self.lexer.expect_word("unwind")?;
        let has_block = !self.lexer.eat_word("to");
        if has_block { self.block() } else { self.lexer.expect_word("caller") }.map(|()| has_block)
    }

    fn terminator(&mut self, opcode: Opcode) -> Result<Operation> {
        match opcode {
            Opcode::Return => match self.ty()? {
                Type::VOID => Ok(Operation::Return),
                ty => self.operand_of_type(ty).map(|()| Operation::Return),
            },
            Opcode::Br if self.lexer.current_word() == b"label" => self.block().map(|()| Operation::Jump),
            Opcode::Br => {
                self.operand_and_comma()?;
                self.block()?;
                self.lexer.expect(b',')?;
                self.block().map(|()| Operation::Branch)
            }
            Opcode::Switch => {
                self.operand_and_comma()?;
                self.block()?;
                self.lexer.expect(b'[')?;
                while !self.lexer.eat(b']') {
                    self.operand_and_comma()?;
                    self.block()?;
                }
                Ok(Operation::Switch)
            }
            Opcode::IndirectBr => {
                self.operand_and_comma().and_then(|_| self.block_list()).map(|()| Operation::IndirectBr)
            }
            Opcode::Resume => self.operand().map(|_| Operation::Resume),
            Opcode::CatchRet | Opcode::CleanupRet => {
                self.lexer.expect_word("from")?;
                self.operand_of_type(Type::TOKEN)?;
                if opcode == Opcode::CleanupRet {
                    return self.unwind_destination().map(|_| Operation::CleanupRet);
                }
                self.lexer.expect_word("to").and_then(|()| self.block()).map(|()| Operation::CatchRet)
            }
            _ => Ok(Operation::Unreachable),
        }
    }
}
