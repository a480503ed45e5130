//! Writes the generated source files. What many rows share is written once, which keeps them quick to compile.

use std::collections::HashMap;

use crate::rows::{Family, Row};

/// Numbers the different texts among those that it is given.
#[derive(Default)]
struct Pool {
    texts: Vec<String>,
    numbers: HashMap<String, usize>,
}

impl Pool {
    fn number(&mut self, text: String) -> usize {
        *self.numbers.entry(text).or_insert_with_key(|text| {
            self.texts.push(text.clone());
            self.texts.len() - 1
        })
    }
}

fn all_rows(families: &[Family]) -> impl Iterator<Item = &Row> {
    families.iter().flat_map(|family| family.rows.values())
}

fn array(declaration: &str, element_type: &str, elements: &[String]) -> String {
    format!("{declaration}: [{element_type}; {}] = [\n{}\n];\n", elements.len(), elements.join(",\n"))
}

pub fn opcodes(families: &[Family]) -> String {
    let constant = |(index, row): (usize, &Row)| {
        let summary = format!("{} {}", row.mnemonic, row.operands.summary.join(", "));
        format!("/** `{}` */ pub const {}: Opcode = Opcode::target({index});\n", summary.trim_end(), row.name)
    };
    all_rows(families).enumerate().map(constant).collect()
}

pub fn families(families: &[Family]) -> String {
    let (mut text, mut first) = (String::new(), 0);
    for family in families {
        let shapes: u16 = family.rows.keys().flatten().map(|number| 1 << number).sum();
        if shapes != 0 {
            let first = first + usize::from(family.rows.contains_key(&None));
            text += &format!("pub const {}: Family = Family {{ first: {first}, shapes: {shapes:#x} }};\n", family.name);
        }
        first += family.rows.len();
    }
    text
}

pub fn rows(families: &[Family]) -> String {
    let mut kinds = Pool::default();
    let mut describe = |row: &Row| {
        let union = |module: &str, names: &[String]| -> String {
            names.iter().map(|name| format!(".union({module}::{name})")).collect()
        };
        let kind = kinds.number(format!(
            "kind(&[{}], Properties::empty(){}, Features::NONE{}, {}, Work::{}, {})",
            row.operands.kinds.join(","),
            union("Properties", &row.properties),
            union("features", &row.features),
            row.latency,
            row.work,
            row.memory_bytes,
        ));
        format!("({:?},{kind})", row.name)
    };
    let rows: Vec<_> = all_rows(families).map(&mut describe).collect();
    array("const KINDS", "OpcodeInfo", &kinds.texts) + &array("const NAMES", "(&str, usize)", &rows)
}

pub fn forms(families: &[Family]) -> String {
    let (mut mnemonics, mut layouts) = (Pool::default(), Pool::default());
    let mut describe = |row: &Row| {
        let mnemonic = mnemonics.number(format!("{:?}", row.mnemonic));
        format!("Form({:#x},{mnemonic},{})", row.bits, layouts.number(row.operands.layout.clone()))
    };
    let forms: Vec<_> = all_rows(families).map(&mut describe).collect();
    array("pub static FORMS", "Form", &forms)
        + &array("static MNEMONICS", "&str", &mnemonics.texts)
        + &array("static LAYOUTS", "Layout", &layouts.texts)
}
