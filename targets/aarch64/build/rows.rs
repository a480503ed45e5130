//! Makes a row of each entry in each of its shapes, and groups the rows into families.

use std::collections::{BTreeMap, HashMap};

use crate::notation::Entry;
use crate::operands::{Operands, Reader};
use crate::shapes::{self, Shape};

const LOAD_LATENCY: u32 = 4;

pub struct Row {
    pub name: String,
    pub mnemonic: String,
    pub bits: u32,
    pub operands: Operands,
    pub properties: Vec<String>,
    pub features: Vec<String>,
    pub latency: u32,
    pub work: &'static str,
    pub memory_bytes: u32,
}

pub struct Family {
    pub name: String,
    /// By the number of their shape. An entry without shapes is a family of one.
    pub rows: BTreeMap<Option<usize>, Row>,
}

/// In the order of the table, which is also that in which the assembler tries them.
pub fn families(entries: &[Entry]) -> Vec<Family> {
    let (mut families, mut indices) = (Vec::new(), HashMap::new());
    for entry in entries {
        let index = *indices.entry(entry.family()).or_insert_with(|| {
            families.push(Family { name: entry.family(), rows: BTreeMap::new() });
            families.len() - 1
        });
        let mut add = |number, row: Row| {
            assert!(families[index].rows.insert(number, row).is_none(), "{} has a shape twice", entry.name);
        };
        match entry.rule_and_shapes() {
            None => add(None, row(entry, entry.family(), "fixed", Shape::named("X"))),
            Some((rule, list)) => shapes::list(list).for_each(|(number, shape)| {
                add(Some(number), row(entry, format!("{}_{shape}", entry.family()), rule, Shape::named(shape)));
            }),
        }
    }
    families
}

fn row(entry: &Entry, name: String, rule: &str, shape: Shape) -> Row {
    let (is_load, count) = (entry.has("LOADS") && !entry.has("STORES"), entry.number("n=").unwrap_or(1));
    let unit = entry.number("bytes=").unwrap_or(if entry.has("by_element") { 1 << shape.log } else { shape.bytes() });
    let variables =
        [("BITS", 8 << shape.log), ("LOG", shape.log + 3), ("SCALE", unit.ilog2()), ("TOTAL", unit * count)];
    let substitute = |text: String, (variable, value): (&str, u32)| text.replace(variable, &value.to_string());
    let text = variables.into_iter().fold(entry.operands.to_owned(), substitute);
    let operands = Reader { shape, list_length: count as usize, is_load }.read(&text);

    let is_plain_load = is_load && count == 1 && text.contains("#Offset");
    let properties = entry.properties().chain(is_plain_load.then_some("REMATERIALIZABLE"));
    let properties = properties.chain(operands.defines_word_first.then_some("ZEROES_UPPER_BITS"));
    let are_consecutive = count > 1 && text.contains('{') || text.contains("/next");
    let takes_low_register = shape.log == 1 && text.contains("<Factor>");
    let properties = properties.chain((are_consecutive || takes_low_register).then_some("FIXED_REGISTERS"));
    let half_precision = (rule == "type" && shape.log == 1).then_some("FULLFP16");
    let has_address = (entry.has("LOADS") || entry.has("STORES")) && (text.contains('[') || text.contains("^Literal"));
    Row {
        name,
        mnemonic: entry.mnemonic().to_owned(),
        bits: entry.bits ^ shape.bits(rule),
        properties: properties.map(str::to_owned).collect(),
        features: entry.features().chain(half_precision).map(str::to_owned).collect(),
        latency: entry.number("").unwrap_or(if is_load { LOAD_LATENCY } else { 1 }),
        work: work(entry, &operands, shape),
        memory_bytes: if has_address { unit * count } else { 0 },
        operands,
    }
}

/// The name of its kind of `Work`.
fn work(entry: &Entry, operands: &Operands, shape: Shape) -> &'static str {
    let has = |parts: &str| parts.split(' ').any(|part| entry.mnemonic().contains(part));
    let has_vectors = operands.kinds.iter().any(|kind| kind.contains("VECTOR"));
    match () {
        _ if entry.has("LOADS") != entry.has("STORES") => "Access",
        _ if has("fdiv fsqrt") => "FloatDivide",
        _ if has("fmadd fmsub fnmadd fnmsub fmla fmls") => "FloatMultiplyAdd",
        _ if has("fmul fnmul") => "FloatMultiply",
        _ if has("fadd fsub") => "FloatAdd",
        _ if has_vectors && has("mul mla mls") => "VectorMultiply",
        _ if has_vectors => "Vector",
        _ if has("div") && shape.bytes() == 8 => "WideDivide",
        _ if has("div") => "Divide",
        _ if has("mul madd msub mneg") => "Multiply",
        _ => "Integer",
    }
}
