//! Reads a function's document. Every number that indexes a table is checked here, and all else by the verifier.

mod blocks;
mod debug;
mod instructions;
mod tables;

use cranelift_entity::{EntitySet, SecondaryMap};
use llc_ir::{Error, Position, Result};
use llc_machine_ir::{Block, Inst, MachineFunction, Role, Stage, Units, VReg, find_fault};

use crate::cursor::Cursor;
use crate::keywords::flag;
use crate::links::Outlines;
use crate::options::{self, Setting};
use crate::yaml::{Fields, Node, Value};
use crate::{FORMAT_VERSION, File, Links};

/// Numbers of blocks and registers may leave gaps, but not so wide that a short file could ask for all memory.
const IDS_PER_BYTE: usize = 16;
const SPARE_IDS: usize = 1 << 20;

/// Fills `function`, which has just been reset, from its document in `file`.
pub fn read_function(file: &File, links: &Links, function: &mut MachineFunction, verifies: bool) -> Result<()> {
    let document = file.document(function.global);
    let mut reader = Reader {
        function,
        links,
        outlines: Outlines::new(links.module),
        id_limit: SPARE_IDS,
        block_positions: SecondaryMap::new(),
        inst_positions: SecondaryMap::new(),
        described: EntitySet::new(),
        undescribed_uses: Vec::new(),
    };
    document.fields(|fields| reader.document(document, fields))?;
    if verifies && let Err(fault) = find_fault(reader.function) {
        let position = fault.inst.map_or(reader.block_positions[fault.block], |inst| reader.inst_positions[inst]);
        return Err(Error::new(fault.message).at(position));
    }
    Ok(())
}

struct Reader<'a> {
    function: &'a mut MachineFunction,
    links: &'a Links<'a>,
    outlines: Outlines<'a>,
    id_limit: usize,
    /// `None` for a number that no block has.
    block_positions: SecondaryMap<Block, Option<Position>>,
    inst_positions: SecondaryMap<Inst, Option<Position>>,
    /// The registers whose class or type has been stated, and the uses that came before that.
    described: EntitySet<VReg>,
    undescribed_uses: Vec<(VReg, Position)>,
}

impl Reader<'_> {
    fn document(&mut self, document: &Node, fields: &mut Fields) -> Result<()> {
        fields.node("name");
        check_version(document, fields)?;
        self.function.stage = fields.required("stage", |cursor| cursor.keyword())?;
        if let Some(options) = fields.node("options") {
            options.fields(|fields| self.check_options(fields))?;
        }
        self.function.attributes =
            fields.scalars("attributes", |cursor| cursor.known("attribute", flag))?.into_iter().collect();
        for units in fields.scalars("calleeSaved", |cursor| self.units(cursor))? {
            self.function.callee_saved |= units;
        }
        for units in fields.scalars("registerUsage", |cursor| self.units(cursor))? {
            *self.function.register_usage.get_or_insert_default() |= units;
        }
        let body = fields.required_node("body")?;
        let Value::Lines(text) = &body.value else { return Err(body.error("expected '|', and then lines of code")) };
        self.id_limit += IDS_PER_BYTE * text.len();
        if let Some(last) = self.last_id(fields, "registerCount")? {
            self.make_registers_up_to(VReg::from_u32(last));
        }
        let lines = lines(text, body.position);
        let last_block = self.last_id(fields, "blockCount")?;
        self.lay_out(&lines, last_block).map_err(|error| error.at(body.position))?;
        self.frame(fields)?;
        self.tables(fields)?;
        fields.scalars("formerRegisters", |cursor| self.virtual_register(cursor, Role::empty()))?;
        fields.scalars("assignments", |cursor| self.assignment(cursor))?;
        self.debug_tables(fields)?;
        self.blocks(&lines)?;
        match self.undescribed_uses.iter().find(|(register, _)| !self.described.contains(*register)) {
            Some(&(register, position)) => Err(Error::new(format!("{register} has no definition")).at(position)),
            None => Ok(()),
        }
    }

    fn check_options(&self, fields: &mut Fields) -> Result<()> {
        for Setting { key, flags, value } in options::decisive(&self.function.options) {
            if let Some(stated) = fields.node(key).filter(|stated| !stated.is(&value)) {
                return Err(stated.error(format!("the code was made with another {flags}")));
            }
        }
        Ok(())
    }

    fn assignment(&mut self, cursor: &mut Cursor) -> Result<()> {
        if self.function.stage != Stage::Assigned {
            return Err(cursor.error("only the stage 'assigned' has assignments"));
        }
        let value = self.virtual_register(cursor, Role::empty())?;
        cursor.expect("in")?;
        self.function.assignments[value] = Some(self.physical_register(cursor)?);
        Ok(())
    }

    fn id(&self, cursor: &mut Cursor) -> Result<u32> {
        let (start, id) = (*cursor, cursor.number::<u32>()?);
        if id as usize <= self.id_limit {
            Ok(id)
        } else {
            Err(start.error("the number is too large for this function"))
        }
    }

    /// The count that `key` states, less one.
    fn last_id(&self, fields: &mut Fields, key: &'static str) -> Result<Option<u32>> {
        Ok(fields.optional(key, |cursor| self.id(cursor))?.and_then(|count| count.checked_sub(1)))
    }

    fn units(&self, cursor: &mut Cursor) -> Result<Units> {
        if cursor.sees_number() {
            return Ok(Units(cursor.bits()?) & self.function.registers.all_units());
        }
        Ok(self.function.registers.units(self.physical_register(cursor)?))
    }
}

fn check_version(document: &Node, fields: &mut Fields) -> Result<()> {
    let Some(version) = fields.node("version") else {
        return Err(document.error("the key 'version' is missing; LLVM's own MIR has other opcodes, and is not read"));
    };
    match version.scalar(|cursor| cursor.number())? {
        FORMAT_VERSION => Ok(()),
        other => Err(version.error(format!("version {other} of the format is not supported, only {FORMAT_VERSION}"))),
    }
}

/// Those that hold more than a comment.
fn lines(text: &str, mut position: Position) -> Vec<Cursor<'_>> {
    let cursors = text.split_inclusive('\n').map(|line| {
        let cursor = Cursor::new(line.trim_end(), position);
        position.0 += line.len() as u32;
        cursor
    });
    cursors.filter(|cursor| !cursor.is_at_end()).collect()
}
