//! Attribute groups, each for one place in a signature, and the lists that are made of them.

use llc_ir::bitcode::codes::{attribute as code, attribute_form as form, block, place};
use llc_ir::{Attribute, AttributeKind, AttributeList, AttributeSet, AttributeValue, Error, Result, Type};

use crate::FirstUses;
use crate::abbreviations::Format;
use crate::stream::Stream;
use crate::tables::Tables;

/// In the top byte of `memory`: the version of its layout.
const MEMORY_VERSION: u64 = 1 << 56;

fn groups_of(list: &AttributeList) -> impl Iterator<Item = (u32, &AttributeSet)> {
    let places = [(place::FUNCTION, &list.function), (place::RESULT, &list.result)];
    places.into_iter().chain((1..).zip(&list.parameters)).filter(|(_, set)| !set.is_empty())
}

/// The types that attributes such as `byval` name.
pub fn types_of(list: &AttributeList) -> impl Iterator<Item = Type> {
    groups_of(list).flat_map(|(_, set)| set.as_slice()).filter_map(|attribute| match *attribute {
        Attribute::Known(_, AttributeValue::Type(ty)) => Some(ty),
        _ => None,
    })
}

pub fn write(tables: &Tables, stream: &mut Stream) -> Result<()> {
    static GROUPS: Format = Format::plain(block::ATTRIBUTE_GROUPS);
    static LISTS: Format = Format::plain(block::ATTRIBUTE_LISTS);
    // The empty list has number zero and no record.
    let lists = || tables.attribute_lists.iter().skip(1).map(|&id| &tables.module.attributes[id]);
    let groups: FirstUses<_> = lists().flat_map(groups_of).collect();
    stream.block(&GROUPS, |stream| -> Result<()> {
        for (id, &(place, set)) in (1..).zip(&groups) {
            stream.extend([id, place]);
            set.as_slice().iter().try_for_each(|attribute| push_attribute(tables, attribute, stream))?;
            stream.end(code::GROUP);
        }
        Ok(())
    })?;
    stream.block(&LISTS, |stream| {
        let id = |group| groups.get_index_of(&group).map(|index| index as u64 + 1);
        lists().for_each(|list| stream.record(code::LIST, groups_of(list).filter_map(id)));
    });
    Ok(())
}

fn push_attribute(tables: &Tables, attribute: &Attribute, stream: &mut Stream) -> Result<()> {
    let (kind, value) = match attribute {
        Attribute::Known(kind, value) => (*kind, value),
        Attribute::String { key, value } => return push_string_attribute(key, value, stream),
    };
    let code = kind.to_bitcode();
    match *value {
        AttributeValue::None => stream.extend([form::FLAG, code]),
        AttributeValue::Integer(effects) if kind == AttributeKind::Memory => {
            stream.extend([form::INTEGER, code, MEMORY_VERSION | effects]);
        }
        AttributeValue::Integer(value) => stream.extend([form::INTEGER, code, value]),
        AttributeValue::Type(ty) => stream.extend([form::TYPE, code, tables.ty(ty).into()]),
        AttributeValue::Range { ty, lower, upper } => {
            stream.extend([form::RANGE, code, ty.bits().into()]);
            stream.push_range(ty.bits(), [lower, upper]);
        }
        AttributeValue::RangeList(ref ranges) => {
            stream.extend([form::RANGE_LIST, code, ranges.len() as u64, i64::BITS.into()]);
            ranges.iter().for_each(|&(start, end)| stream.push_range(i64::BITS, [start as u128, end as u128]));
        }
    }
    Ok(())
}

fn push_string_attribute(key: &[u8], value: &[u8], stream: &mut Stream) -> Result<()> {
    if key.contains(&0) || value.contains(&0) {
        return Err(Error::new(format!("bitcode cannot hold the zero byte in the attribute '{}'", key.escape_ascii())));
    }
    stream.push(if value.is_empty() { form::KEY } else { form::KEY_AND_VALUE });
    for text in [key].into_iter().chain((!value.is_empty()).then_some(value)) {
        stream.push_bytes(text);
        stream.push(0u8);
    }
    Ok(())
}
