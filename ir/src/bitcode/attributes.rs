//! Attribute groups, each for one place in a signature, and the lists that are made of them.

use rustc_hash::FxHashMap;

use super::codes::attribute_form::{FLAG, INTEGER, KEY, KEY_AND_VALUE, RANGE, RANGE_LIST, TYPE};
use super::codes::{attribute as code, place};
use super::record::{Fields, unknown};
use super::stream::{Cursor, malformed};
use super::types::{TypeList, integer_type};
use crate::{
    Attribute, AttributeKind, AttributeList, AttributeListId, AttributeSet, AttributeTable, AttributeValue,
    MemoryEffects, Payload, Result, upgrade,
};

/// Groups by their id: a place, where parameters count from one, and its attributes.
pub type Groups = FxHashMap<u64, (u32, AttributeSet)>;

pub fn read_groups(mut cursor: Cursor, types: &TypeList) -> Result<Groups> {
    let (mut groups, mut record) = (Groups::default(), Vec::new());
    while let Some(code) = cursor.next_record(&mut record)? {
        if code != code::GROUP {
            return Err(unknown("attribute group record", code));
        }
        let mut fields = Fields(&record);
        let (id, place) = (fields.next()?, fields.small()?);
        let mut attributes = Vec::new();
        while !fields.is_empty() {
            attributes.extend(read_attribute(&mut fields, types)?);
        }
        if place == place::FUNCTION {
            upgrade::function_attributes(&mut attributes);
        }
        groups.insert(id, (place, AttributeSet::new(attributes)));
    }
    Ok(groups)
}

/// The lists by their number in the file, where zero is the empty one.
pub fn read_lists(mut cursor: Cursor, groups: &Groups, table: &AttributeTable) -> Result<Vec<AttributeListId>> {
    // Gaps between parameters take room and no input, so they are bounded for the block as a whole.
    let mut room = 16 * cursor.remaining() + (1 << 20);
    let (mut lists, mut record) = (vec![AttributeListId::EMPTY], Vec::new());
    while let Some(code) = cursor.next_record(&mut record)? {
        if code != code::LIST {
            return Err(unknown("attribute list record", code));
        }
        let mut list = AttributeList::default();
        for id in &record {
            let (place, set) = groups.get(id).cloned().ok_or_else(|| unknown("attribute group", *id))?;
            match place {
                place::FUNCTION => list.function = set,
                place::RESULT => list.result = set,
                _ => {
                    let added = (place as usize).saturating_sub(list.parameters.len());
                    room = room.checked_sub(added).ok_or_else(|| malformed("an attribute is for no parameter"))?;
                    list.parameters.resize(list.parameters.len() + added, AttributeSet::default());
                    list.parameters[place as usize - 1] = set;
                }
            }
        }
        lists.push(table.intern(list));
    }
    Ok(lists)
}

/// `None` for a promise that the IR has no room for, which is safe to drop.
fn read_attribute(fields: &mut Fields, types: &TypeList) -> Result<Option<Attribute>> {
    let form = fields.next()?;
    if let KEY | KEY_AND_VALUE = form {
        let key = fields.zero_terminated_bytes()?;
        let value = if form == KEY { Box::default() } else { fields.zero_terminated_bytes()? };
        return Ok(Some(Attribute::String { key, value }));
    }
    let code = fields.next()?;
    let kind = AttributeKind::from_bitcode(code).ok_or_else(|| unknown("attribute", code))?;
    let value = match (form, kind.payload()) {
        (FLAG, _) if let Some(attribute) = upgrade::bare_attribute(kind) => return Ok(Some(attribute)),
        (INTEGER, _) if kind == AttributeKind::Memory => AttributeValue::Integer(memory_effects(fields.next()?).0),
        (INTEGER, Payload::Integer) => AttributeValue::Integer(fields.next()?),
        (TYPE, Payload::Type) => AttributeValue::Type(types.next(fields)?),
        (RANGE, Payload::Range) => {
            let ty = integer_type(fields.next()?)?;
            let (lower, upper) = fields.range(ty.bits().into())?;
            let Some(unused_bits) = 128u32.checked_sub(ty.bits()) else { return Ok(None) };
            let mask = u128::MAX >> unused_bits;
            AttributeValue::Range { ty, lower: lower & mask, upper: upper & mask }
        }
        (RANGE_LIST, Payload::RangeList) => {
            let (count, bits) = (fields.next()?, fields.next()?);
            let ranges = (0..count).map(|_| fields.range(bits).map(|(lower, upper)| (lower as i64, upper as i64)));
            AttributeValue::RangeList(ranges.collect::<Result<_>>()?)
        }
        _ => return Err(malformed(&format!("the attribute '{kind}' has the wrong kind of value"))),
    };
    Ok(Some(Attribute::Known(kind, value)))
}

/// The top byte is a version. Version 0 has three locations, of which the third covers all that came later.
fn memory_effects(field: u64) -> MemoryEffects {
    let effects = if field >> 56 == 0 { field & 0xf | ((field >> 4 & 3) * 0x550) } else { field };
    MemoryEffects(effects & MemoryEffects::ANY.0)
}
