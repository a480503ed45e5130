//! Source locations and debug records. Both follow the instruction that they belong to.
//!
//! Before LLVM 19, debug records were calls to `llvm.dbg.*`. Those become records too, so that they cannot change code.

use smallvec::SmallVec;

use super::body::BodyReader;
use super::codes::function as code;
use super::metadata::Item;
use super::record::Fields;
use super::stream::malformed;
use crate::{Assignment, DebugRecord, Location, LocationId, NodeId, RecordKind, Result, Type, Value, upgrade};

impl BodyReader<'_> {
    #[inline]
    pub fn location(&mut self, mut fields: Fields) -> Result<()> {
        let (line, column) = (fields.next()? as u32, u16::try_from(fields.next()?).unwrap_or(0));
        let scope =
            self.metadata().optional_node(fields.next()?)?.ok_or_else(|| malformed("a location has no scope"))?;
        let inlined_at = self.metadata().optional_node(fields.next()?)?;
        let (is_implicit, atom_group, atom_rank) = (fields.flag(), fields.next_or_zero(), fields.next_or_zero() as u8);
        let location = Location { line, column, is_implicit, atom_rank, atom_group, scope, inlined_at };
        self.last_location = self.body.add_location(location);
        self.apply_location()
    }

    #[inline]
    pub fn apply_location(&mut self) -> Result<()> {
        match self.instructions.last().ok_or_else(|| malformed("a location follows no instruction"))? {
            Some(instruction) => self.body.set_location(*instruction, self.last_location),
            None => {
                if let Some(record) = self.body.all_records_mut().next_back() {
                    record.location = self.last_location;
                }
            }
        }
        Ok(())
    }

    pub fn debug_record(&mut self, code: u32, mut fields: Fields) -> Result<()> {
        let instruction = self.instructions.last().copied().flatten();
        let instruction = instruction.ok_or_else(|| malformed("a debug record follows no instruction"))?;
        let location = Location::of_node(self.body.metadata(self.module).node(self.node(&mut fields)?));
        let location = self.body.add_location(location.ok_or_else(|| malformed("a debug record has no location"))?);
        let kind = match code {
            code::DEBUG_DECLARE => RecordKind::Declare,
            code::DEBUG_DECLARE_VALUE => RecordKind::DeclareValue,
            code::DEBUG_ASSIGN => RecordKind::Assign,
            code::DEBUG_LABEL => RecordKind::Label,
            _ => RecordKind::Value,
        };
        let mut record = self.start_record(kind, location, &mut fields)?;
        if code == code::DEBUG_SIMPLE_VALUE {
            let value = self.value(self.relative_id(fields.next()?), Type::VOID)?;
            record.values.push(value);
        } else if kind != RecordKind::Label {
            self.finish_record(&mut record, fields.next()?, fields)?;
        }
        self.body.add_record_before(instruction, record);
        Ok(())
    }

    /// Makes a record of the call whose callee has been collected, if that is a debug intrinsic.
    pub fn debug_intrinsic(&mut self, mut arguments: Fields) -> Result<bool> {
        let callee = self.body.as_global(self.operands[0]);
        let intrinsic = callee.and_then(|callee| self.module.globals[callee].intrinsic());
        let Some(kind) = intrinsic.and_then(upgrade::record_kind) else { return Ok(false) };
        let ids =
            (0..arguments.len()).map(|_| self.metadata_id(&mut arguments)).collect::<Result<SmallVec<[u64; 6]>>>()?;
        let mut fields = Fields(&ids);
        let described = if kind == RecordKind::Label { None } else { Some(fields.next()?) };
        let mut record = self.start_record(kind, LocationId::NONE, &mut fields)?;
        if let Some(described) = described {
            self.finish_record(&mut record, described, fields)?;
        }
        self.body.append_record(self.block, record);
        self.instructions.push(None);
        Ok(true)
    }

    fn node(&self, fields: &mut Fields) -> Result<NodeId> {
        self.metadata().node(fields.next()?)
    }

    /// Reads the variable and its expression, or the label.
    fn start_record(&self, kind: RecordKind, location: LocationId, fields: &mut Fields) -> Result<DebugRecord> {
        let variable = self.node(fields)?;
        let expression = if kind == RecordKind::Label { None } else { Some(self.node(fields)?) };
        Ok(DebugRecord {
            kind,
            values: SmallVec::new(),
            is_list: false,
            variable,
            expression,
            assignment: None,
            location,
        })
    }

    /// Adds the values that metadata `described` wraps, and what only an assignment has.
    fn finish_record(&mut self, record: &mut DebugRecord, described: u64, mut fields: Fields) -> Result<()> {
        if let Item::List(members) = self.metadata().get(described)? {
            record.is_list = true;
            for member in members.clone() {
                let value = self.wrapped_value(member)?;
                record.values.push(value.ok_or_else(|| malformed("an argument list holds what is no value"))?);
            }
        } else {
            record.values.extend(self.wrapped_value(described)?);
        }
        if record.kind == RecordKind::Assign {
            let id = self.node(&mut fields)?;
            // A record has the expression before the address, and a call after it.
            let (first, second) = (fields.next()?, fields.next()?);
            let is_call = record.location == LocationId::NONE;
            let (expression, address) = if is_call { (second, first) } else { (first, second) };
            let address_expression = self.metadata().node(expression)?;
            record.assignment = Some(Assignment { id, address: self.wrapped_value(address)?, address_expression });
        }
        Ok(())
    }

    /// `None` for other metadata, which stands for a value that is lost.
    fn wrapped_value(&mut self, metadata: u64) -> Result<Option<Value>> {
        match *self.metadata().get(metadata)? {
            Item::Value { ty, id } => self.value(id, ty).map(Some),
            _ => Ok(None),
        }
    }
}
