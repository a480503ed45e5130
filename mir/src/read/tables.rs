//! The frame, and the tables that instructions refer to by number.

use cranelift_entity::PrimaryMap;
use llc_ir::{Align, Error, Result};
use llc_machine_ir::{
    AssemblyOperand, AssemblyOperandKind, Frame, InlineAssembly, JumpTable, Slot, SlotData, UnwindState,
};

use super::Reader;
use crate::cursor::Cursor;
use crate::yaml::Fields;

impl Reader<'_> {
    pub(super) fn frame(&mut self, fields: &mut Fields) -> Result<()> {
        fields.table("stack", |row| {
            let (kind, align) = (row.required("type", |cursor| cursor.keyword())?, alignment(row)?);
            let slot = SlotData { kind, bytes: row.number("size")?, align, offset: row.number("offset")? };
            self.function.frame.slots.push(slot);
            Ok(())
        })?;
        if let Some(facts) = fields.node("frameInfo") {
            self.function.frame = facts.fields(|fields| self.frame_facts(fields))?;
        }
        fields.table("unwindStates", |row| {
            let state = self.unwind_state(row)?;
            self.function.frame.unwind_states.push(state);
            Ok(())
        })
    }

    fn frame_facts(&self, fields: &mut Fields) -> Result<Frame> {
        Ok(Frame {
            slots: self.function.frame.slots.clone(),
            outgoing: fields.optional("outgoing", |cursor| self.slot(cursor))?,
            has_dynamic_size: fields.switch("hasDynamicSize")?,
            needs_frame_pointer: fields.switch("needsFramePointer")?,
            has_calls: fields.switch("hasCalls")?,
            saves_all_registers: fields.switch("savesAllRegisters")?,
            popped_bytes: fields.number("poppedBytes")?,
            recorded_argument_bytes: fields.number("recordedArgumentBytes")?,
            prologue_block: fields.optional("savePoint", |cursor| self.former_block(cursor))?,
            unwind_states: PrimaryMap::new(),
            size: fields.number("stackSize")?,
        })
    }

    fn unwind_state(&self, row: &mut Fields) -> Result<UnwindState> {
        let saved = |cursor: &mut Cursor| {
            let register = self.physical_register(cursor)?;
            cursor.expect("at")?;
            Ok((register, cursor.number()?))
        };
        Ok(UnwindState {
            base: row.required("base", |cursor| self.physical_register(cursor))?,
            offset: row.number("offset")?,
            saved: row.scalars("saved", saved)?.into(),
            is_return_address_signed: row.switch("signedReturn")?,
        })
    }

    pub(super) fn slot(&self, cursor: &mut Cursor) -> Result<Slot> {
        cursor.expect("%stack.")?;
        cursor.index("slot", self.function.frame.slots.len()).map(Slot::from_u32)
    }

    pub(super) fn tables(&mut self, fields: &mut Fields) -> Result<()> {
        fields.table("constants", |row| {
            let count = self.function.pool.len();
            self.function.pool_symbol(&row.required("bytes", |cursor| cursor.bytes())?, alignment(row)?);
            if self.function.pool.len() > count { Ok(()) } else { Err(Error::new("an earlier constant is the same")) }
        })?;
        fields.table("jumpTables", |row| {
            let targets = row.scalars("blocks", |cursor| self.former_block(cursor))?;
            self.function.jump_tables.push(JumpTable { targets });
            Ok(())
        })?;
        fields.table("labels", |row| {
            let owner = row.required("function", |cursor| self.links.read_global(cursor))?;
            let label = row.required("block", |cursor| self.outlines.read_label(owner, cursor))?;
            self.function.labels.push((owner, label));
            Ok(())
        })?;
        fields
            .table("inlineAssembly", |row| inline_assembly(row).map(|it| _ = self.function.inline_assembly.push(it)))?;
        fields.scalars("exceptionTypes", |cursor| self.exception_type(cursor)).map(drop)
    }

    fn exception_type(&mut self, cursor: &mut Cursor) -> Result<()> {
        let (start, count) = (*cursor, self.function.exceptions.types().len());
        let ty = if cursor.eat_word("any") { None } else { Some(self.links.read_global(cursor)?) };
        let is_new = self.function.exceptions.type_number(ty) as usize > count;
        if is_new { Ok(()) } else { Err(start.error("the list has this type twice")) }
    }
}

fn alignment(row: &mut Fields) -> Result<Align> {
    row.required("alignment", |cursor| cursor.align())
}

fn inline_assembly(row: &mut Fields) -> Result<InlineAssembly> {
    let (position, template) = row.required("text", |cursor| Ok((Some(cursor.position()), cursor.name()?)))?;
    let operands = row.scalars("operands", assembly_operand)?;
    Ok(InlineAssembly { template, is_intel_dialect: row.switch("intelDialect")?, operands, position })
}

fn assembly_operand(cursor: &mut Cursor) -> Result<AssemblyOperand> {
    let kind = match cursor.eat_word("register") {
        true => AssemblyOperandKind::Register { bits: cursor.number()? },
        false => cursor.known("kind of operand", |word| match word {
            "memory" => Some(AssemblyOperandKind::Memory),
            "immediate" => Some(AssemblyOperandKind::Immediate),
            "block" => Some(AssemblyOperandKind::Block),
            _ => None,
        })?,
    };
    cursor.expect("at")?;
    Ok(AssemblyOperand { index: cursor.number()?, kind })
}
