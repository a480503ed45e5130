//! Attributes and their groups.

use super::Printer;
use crate::spelling::{ALLOCATION_KINDS, CAPTURES, FLOAT_CLASSES, MEMORY_ACCESSES, words_for};
use crate::{Attribute, AttributeKind, AttributeSet, AttributeValue, MemoryEffects};

impl Printer<'_> {
    /// Each attribute after a space.
    pub fn attributes(&mut self, set: &AttributeSet) {
        set.as_slice().iter().for_each(|attribute| self.attribute(attribute, false));
    }

    /// The attributes of a function, call or variable, which a module lists in groups.
    pub fn grouped_attributes(&mut self, set: &AttributeSet) {
        if self.state.is_whole_module && !set.is_empty() {
            put!(self, " #{}", self.state.groups.number(set.clone()));
        } else {
            self.attributes(set);
        }
    }

    pub fn attribute_groups(&mut self) {
        while let Some((number, set)) = self.state.groups.next_undefined() {
            put!(self, "attributes #{number} = {{");
            set.as_slice().iter().for_each(|attribute| self.attribute(attribute, true));
            self.put(" }\n");
        }
    }

    fn attribute(&mut self, attribute: &Attribute, is_in_group: bool) {
        let (kind, value) = match attribute {
            Attribute::Known(kind, value) => (*kind, value),
            Attribute::String { key, value } => {
                self.string(" ", key);
                if !value.is_empty() {
                    self.string("=", value);
                }
                return;
            }
        };
        put!(self, " {kind}");
        match value {
            AttributeValue::None => {}
            &AttributeValue::Integer(value) => self.integer_payload(kind, value, is_in_group),
            &AttributeValue::Type(ty) => self.enclosed(["(", ")"], [ty], Self::ty),
            &AttributeValue::Range { ty, lower, upper } => {
                let signed = |bound: u128| (bound as i128) << (128 - ty.bits()) >> (128 - ty.bits());
                put!(self, "({ty} {}, {})", signed(lower), signed(upper));
            }
            AttributeValue::RangeList(ranges) => {
                self.enclosed(["(", ")"], ranges, |printer, (start, end)| put!(printer, "({start}, {end})"));
            }
        }
    }

    fn integer_payload(&mut self, kind: AttributeKind, value: u64, is_in_group: bool) {
        let (high, low) = (value >> 32, value as u32);
        match kind {
            AttributeKind::Align | AttributeKind::AlignStack if is_in_group => put!(self, "={value}"),
            AttributeKind::Align => put!(self, " {value}"),
            AttributeKind::UwTable => self.put_if(value == 1, "(sync)"),
            AttributeKind::AllocSize if low == u32::MAX => put!(self, "({high})"),
            AttributeKind::AllocSize | AttributeKind::VScaleRange => put!(self, "({high},{low})"),
            AttributeKind::AllocKind => put!(self, "(\"{}\")", words_for(ALLOCATION_KINDS, value).0.join(",")),
            AttributeKind::NoFpClass => put!(self, "({})", words_for(FLOAT_CLASSES, value).0.join(" ")),
            AttributeKind::Memory => self.memory(value),
            AttributeKind::Captures => self.captures(value >> 4, value & 15),
            _ => put!(self, "({value})"),
        }
    }

    /// What holds for all other memory, and then the locations that differ from it.
    fn memory(&mut self, bits: u64) {
        let accesses = (0..).map(|place| MEMORY_ACCESSES[(bits >> (2 * place) & 3) as usize]);
        let locations: Vec<_> = MemoryEffects::LOCATIONS.into_iter().zip(accesses).collect();
        let other = locations.iter().find(|(name, _)| name.is_empty()).map_or("none", |location| location.1);
        let first = (other != "none" || bits == 0).then(|| other.to_owned());
        let rest = locations.iter().filter(|(_, access)| *access != other);
        let parts = first.into_iter().chain(rest.map(|(name, access)| format!("{name}: {access}")));
        self.enclosed(["(", ")"], parts, |printer, part| printer.put(&part));
    }

    fn captures(&mut self, otherwise: u64, returned: u64) {
        let words = |bits| if bits == 0 { "none".to_owned() } else { words_for(CAPTURES, bits).0.join(", ") };
        match otherwise {
            _ if otherwise == returned => put!(self, "({})", words(otherwise)),
            0 => put!(self, "(ret: {})", words(returned)),
            _ => put!(self, "({}, ret: {})", words(otherwise), words(returned)),
        }
    }
}
