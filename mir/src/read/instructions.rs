//! Instructions and their operands, as [`CodeText`](llc_machine_ir::CodeText) writes them.

use llc_ir::{Ordering, Result};
use llc_machine_ir::{
    AccessFlags, Block, ClassId, Definition, Hints, Inst, JumpTableId, LabelId, Leaf, MemoryAccess, MemoryObject,
    Opcode, Operand, PhysReg, Point, PoolId, Properties, Reference, RegOperand, Role, Stage, Symbol, SymbolRef, Type,
    Units, VReg, Words,
};

use super::Reader;
use crate::cursor::Cursor;
use crate::keywords::flag;

const SYMBOL_STARTS: [&str; 5] = ["@", "&", "%const.", "%jump-table.", "%label."];

/// The words before an opcode.
#[derive(Default)]
struct Prefixes {
    added: Properties,
    removed: Properties,
    hints: Hints,
}

impl Prefixes {
    fn read(cursor: &mut Cursor) -> Prefixes {
        let mut all = Prefixes::default();
        let mut add = |word: &str| {
            (flag(word).map(|flag| all.added |= flag))
                .or_else(|| flag(word).map(|flag| all.hints |= flag))
                .or_else(|| flag(word.strip_prefix("not_")?).map(|flag| all.removed |= flag))
        };
        while cursor.word(&mut add).is_some() {}
        all
    }
}

impl Reader<'_> {
    pub(super) fn instruction(&mut self, block: Block, cursor: &mut Cursor) -> Result<Inst> {
        let (position, mut operands) = (cursor.position(), Vec::new());
        if ["%", "$", "early-clobber"].iter().any(|start| cursor.sees(start)) {
            operands = cursor.list(|cursor| self.register(cursor, Role::DEF))?;
            cursor.expect("=")?;
        }
        let Prefixes { added, removed, hints } = Prefixes::read(cursor);
        let opcode = self.opcode(cursor)?;
        let bytes = if cursor.eat(".") { cursor.number()? } else { 0 };
        if !(cursor.is_at_end() || cursor.sees("::") || cursor.sees("debug-")) {
            operands.extend(cursor.list(|cursor| self.operand(cursor))?);
        }
        let access = if cursor.eat("::") { Some(self.access(cursor)?) } else { None };
        let location = self.location(cursor)?;

        let function = &mut *self.function;
        let inst = function.insert_located(Point::End(block), location, opcode, &[]);
        function.set_operands(inst, &operands);
        function[inst].access = access.map(|access| function.accesses.push(access)).into();
        let data = &mut function[inst];
        (data.properties, data.hints, data.bytes) = ((data.properties | added) - removed, hints, bytes);
        self.inst_positions[inst] = Some(position);
        Ok(inst)
    }

    pub(super) fn opcode(&self, cursor: &mut Cursor) -> Result<Opcode> {
        cursor.known("opcode", |word| self.links.opcodes.get(word).copied())
    }

    fn operand(&mut self, cursor: &mut Cursor) -> Result<Operand> {
        if cursor.eat_word("_") {
            Ok(Operand::None)
        } else if cursor.sees_number() {
            integer(cursor).map(Operand::Imm)
        } else if cursor.sees("%bb.") {
            self.block(cursor).map(Operand::Block)
        } else if cursor.sees("%stack.") {
            self.slot(cursor).map(Operand::Slot)
        } else if cursor.sees("[") {
            self.words(cursor).map(Operand::Words)
        } else if cursor.eat("clobbers(") {
            self.clobbers(cursor).map(Operand::Clobbers)
        } else if SYMBOL_STARTS.iter().any(|start| cursor.sees(start)) {
            self.symbol(cursor).map(Operand::Symbol)
        } else {
            self.register(cursor, Role::empty())
        }
    }

    fn words(&mut self, cursor: &mut Cursor) -> Result<Words> {
        Ok(self.function.add_words(cursor.bracketed(integer)?.into_iter().map(|word| word as u64)))
    }

    fn clobbers(&mut self, cursor: &mut Cursor) -> Result<&'static Units> {
        let units = Units(cursor.bits()?);
        cursor.expect(")").map(|()| units.interned())
    }

    fn register(&mut self, cursor: &mut Cursor, mut role: Role) -> Result<Operand> {
        while let Some(more) = cursor.word(role_of) {
            role |= more;
        }
        let reg = match cursor.sees("$") {
            true => self.physical_register(cursor)?.into(),
            false => self.virtual_register(cursor, role)?.into(),
        };
        let mut tied_to = None;
        if cursor.eat("(tied-def") {
            tied_to = Some(cursor.number()?);
            cursor.expect(")")?;
        }
        Ok(Operand::Reg(RegOperand { reg, role, tied_to }))
    }

    pub(super) fn physical_register(&self, cursor: &mut Cursor) -> Result<PhysReg> {
        let registers = self.function.registers;
        cursor.expect("$")?;
        cursor.known("register", |word| registers.all().find(|&register| registers.register(register).name == word))
    }

    pub(super) fn make_registers_up_to(&mut self, register: VReg) {
        while !self.function.vregs.is_valid(register) {
            self.function.new_value(Type::VOID);
        }
    }

    pub(super) fn virtual_register(&mut self, cursor: &mut Cursor, role: Role) -> Result<VReg> {
        let start = *cursor;
        if !cursor.eat("%") {
            return Err(cursor.expected("an operand"));
        }
        let register = VReg::from_u32(self.id(cursor)?);
        self.make_registers_up_to(register);
        if !cursor.sees("::") && cursor.eat(":") {
            let (class, ty, leaf) = self.description(cursor)?;
            let (function, is_first) = (&mut *self.function, self.described.insert(register));
            let known_leaf = function.leaf(register);
            let is_same_leaf = match (known_leaf, leaf) {
                (Some(Leaf::Words(known)), Some(Leaf::Words(new))) => function.words(known) == function.words(new),
                _ => known_leaf == leaf,
            };
            if !(is_first || is_same_leaf && function.class(register) == class && function.ty(register) == ty) {
                return Err(start.error(format!("{register} has been described in another way")));
            }
            let data = &mut function.vregs[register];
            (data.class, data.ty) = (class, ty);
            data.definition = known_leaf.or(leaf).map_or(data.definition, Definition::Leaf);
        } else if !self.described.contains(register) {
            if role.contains(Role::DEF) {
                return Err(cursor.expected("':' and a class"));
            }
            self.undescribed_uses.push((register, start.position()));
        }
        if role.contains(Role::DEF) && self.function.leaf(register).is_some() {
            return Err(start.error(format!("{register} is a constant, and cannot be defined")));
        }
        Ok(register)
    }

    /// What follows the colon: `class`, `class(type)` or `class(type constant)`.
    fn description(&mut self, cursor: &mut Cursor) -> Result<(ClassId, Type, Option<Leaf>)> {
        let (classes, stage) = (self.function.registers.classes, self.function.stage);
        let class = cursor.known("register class", |word| match word {
            "_" if stage < Stage::Classified => Some(0),
            _ => classes.iter().position(|class| class.name == word),
        })?;
        let class = ClassId(class as u8);
        if stage >= Stage::Selected && (!cursor.sees("(") || cursor.sees("(tied-def")) {
            return Ok((class, Type::VOID, None));
        }
        cursor.expect("(")?;
        let ty = cursor.ty()?;
        let leaf = if cursor.sees(")") { None } else { Some(self.leaf(cursor, ty)?) };
        cursor.expect(")").map(|()| (class, ty, leaf))
    }

    fn leaf(&mut self, cursor: &mut Cursor, ty: Type) -> Result<Leaf> {
        if cursor.eat_word("undef") {
            Ok(Leaf::Undefined)
        } else if cursor.sees_number() {
            // Text may give the bits without their sign.
            let unused = 64 - ty.element_bits().clamp(1, 64);
            Ok(Leaf::Integer(integer(cursor)? << unused >> unused))
        } else if cursor.sees("[") {
            self.words(cursor).map(Leaf::Words)
        } else if cursor.sees("%stack.") {
            Ok(Leaf::Slot(self.slot(cursor)?, offset(cursor)?.unwrap_or(0)))
        } else {
            self.symbol(cursor).map(Leaf::Symbol)
        }
    }

    fn symbol(&mut self, cursor: &mut Cursor) -> Result<SymbolRef> {
        let function = &mut *self.function;
        let symbol = if cursor.eat("&") {
            function.external_symbol(String::from_utf8_lossy(&cursor.name()?).into_owned())
        } else if cursor.eat("%const.") {
            Symbol::Pool(PoolId::from_u32(cursor.index("constant", function.pool.len())?))
        } else if cursor.eat("%jump-table.") {
            Symbol::JumpTable(JumpTableId::from_u32(cursor.index("jump table", function.jump_tables.len())?))
        } else if cursor.eat("%stub.") {
            Symbol::Stub(self.links.read_global(cursor)?)
        } else if cursor.eat("%label.") {
            Symbol::Label(LabelId::from_u32(cursor.index("label", function.labels.len())?))
        } else {
            Symbol::Global(self.links.read_global(cursor)?)
        };
        let reference = if cursor.eat("@") { cursor.keyword()? } else { Reference::Direct };
        Ok(SymbolRef { symbol, offset: offset(cursor)?.unwrap_or(0), reference })
    }

    fn access(&self, cursor: &mut Cursor) -> Result<MemoryAccess> {
        cursor.expect("(")?;
        let flags: AccessFlags = std::iter::from_fn(|| cursor.word(flag::<AccessFlags>)).collect();
        let ordering = cursor.word(Ordering::from_name).unwrap_or_default();
        let bytes = cursor.number()?;
        cursor.expect("bytes")?;
        let object = match cursor.eat_word("of") {
            false => MemoryObject::Unknown,
            true if cursor.sees("@") => MemoryObject::Global(self.links.read_global(cursor)?),
            true => MemoryObject::Slot(self.slot(cursor)?),
        };
        let offset = offset(cursor)?;
        let address_space = if cursor.eat(", addrspace") { cursor.number()? } else { 0 };
        cursor.expect(", align")?;
        let align = cursor.align()?;
        cursor.expect(")").map(|()| MemoryAccess { object, offset, bytes, align, flags, ordering, address_space })
    }
}

/// 64 bits, with or without a sign.
pub(super) fn integer(cursor: &mut Cursor) -> Result<i64> {
    let mut again = *cursor;
    cursor.number().or_else(|_| again.number::<u64>().map(|bits| bits as i64))
}

pub(super) fn offset(cursor: &mut Cursor) -> Result<Option<i32>> {
    cursor.eat("+").then(|| cursor.number()).transpose()
}

fn role_of(word: &str) -> Option<Role> {
    Some(match word {
        "def" => Role::DEF,
        "implicit" => Role::IMPLICIT,
        "implicit-def" => Role::IMPLICIT | Role::DEF,
        "early-clobber" => Role::EARLY,
        "undef" => Role::UNDEF,
        _ => return None,
    })
}
