//! Writes the tables as Rust. What rows have in common is written once, which keeps the crate quick to compile.

use std::collections::HashMap;
use std::fmt::Write;

use iced_x86::Code;

use crate::forms::Source;
use crate::links::{self, Links};
use crate::rows::Row;
use crate::semantics;
use crate::shape::Name;

/// The forms that hand-written rows are encoded as.
const NAMED_FORMS: [Code; 14] = [
    Code::Call_rel32_64,
    Code::Call_rm64,
    Code::Jmp_rel32_64,
    Code::Jmp_rm64,
    Code::Jo_rel32_64,
    Code::Retnq,
    Code::Retnq_imm16,
    Code::Movsb_m8_m8,
    Code::Movsq_m64_m64,
    Code::Stosb_m8_AL,
    Code::Stosq_m64_RAX,
    Code::Ud1_r32_rm32,
    Code::Lea_r64_m,
    Code::Mov_r64_imm64,
];

/// Constants of one type, one for each different value.
struct Constants {
    ty: &'static str,
    names: HashMap<String, String>,
    definitions: String,
}

impl Constants {
    fn new(ty: &'static str) -> Constants {
        Constants { ty, names: HashMap::new(), definitions: String::new() }
    }

    fn name(&mut self, value: String) -> &str {
        let name = format!("{}{}", self.ty.to_uppercase(), self.names.len());
        self.names.entry(value).or_insert_with_key(|value| {
            writeln!(self.definitions, "const {name}: {} = {value};", self.ty).expect("a string takes any text");
            name
        })
    }
}

fn array(header: &str, ty: &str, items: &[String]) -> String {
    format!("{header}: [{ty}; {}] = [\n{}\n];\n", items.len(), items.join(",\n"))
}

pub fn forms(forms: &[Source]) -> String {
    let (mut text, mut known) = (String::new(), HashMap::new());
    let mut name = |name: &str| {
        *known.entry(name.to_owned()).or_insert_with(|| {
            text.push_str(name);
            Name(u16::try_from(text.len() - name.len()).expect("the names are few enough"), name.len() as u8)
        })
    };
    let mut shapes = Constants::new("Shape");
    let item = |form: &Source| {
        let (intel, att, shape) =
            (name(&form.intel_name), name(&form.att_name), shapes.name(format!("{:?}", form.shape)));
        format!("form({intel:?}, {att:?}, {}, {}, {shape})", form.opcode, form.extension)
    };
    let items: Vec<String> = forms.iter().map(item).collect();
    let constant = |code: &Code| {
        let index = forms.iter().position(|form| form.code == *code).expect("a named form is in the table");
        format!("pub const {}: usize = {index};\n", format!("{code:?}").to_uppercase())
    };
    let constants: String = NAMED_FORMS.iter().map(constant).collect();
    format!(
        "const NAMES: &str = {text:?};\n{constants}{}{}",
        shapes.definitions,
        array("pub static FORMS", "Form", &items)
    )
}

pub fn opcodes(rows: &[Row]) -> String {
    let first = |(index, row): (usize, &Row)| format!("pub const {}: Opcode = Opcode::target({index});\n", row.name);
    rows.iter().enumerate().map(first).collect()
}

pub fn rows(rows: &[Row]) -> String {
    let (mut infos, mut details) = (Constants::new("OpcodeInfo"), Constants::new("Details"));
    let info_items: Vec<String> =
        rows.iter().map(|row| format!("OpcodeInfo {{ name: {:?}, ..{} }}", row.name, infos.name(info(row)))).collect();
    let (links, mut candidates) = (Links::new(rows), Vec::new());
    let detail_item = |row: &Row| {
        let loads = links.load_forms(row);
        let load = |index: usize| loads.get(index).map(|&(row, _)| row);
        let targets = [
            load(0),
            load(1),
            links.store_form(row),
            links.immediate_form(row),
            links.vex_form(row),
            links.wide_form(row),
        ];
        let targets = targets.map(|target| target.map_or(0, |index| index + 1));
        let item = format!("linked({}, {targets:?}, {})", candidates.len(), details.name(common_details(row, &loads)));
        candidates.extend(row.candidates.iter().map(usize::to_string));
        item
    };
    let detail_items: Vec<String> = rows.iter().map(detail_item).collect();
    [
        infos.definitions,
        details.definitions,
        array("pub const ROWS", "OpcodeInfo", &info_items),
        array("pub static DETAILS", "Details", &detail_items),
        array("pub static CANDIDATES", "u16", &candidates),
    ]
    .concat()
}

fn union(ty: &str, empty: &str, names: &[&str]) -> String {
    names.iter().fold(empty.to_owned(), |union, name| format!("{union}.union({ty}::{name})"))
}

fn info(row: &Row) -> String {
    let registers = |numbers: &[u8]| numbers.iter().map(|number| format!("PhysReg({number}), ")).collect::<String>();
    format!(
        "OpcodeInfo {{ operands: &{}, implicit_defs: &[{}], implicit_uses: &[{}], features: {}, latency: {}, \
         work: Work::{}, memory_bytes: {}, ..OpcodeInfo::new(\"\", {}) }}",
        format!("{:?}", row.operands).replace("General", "GENERAL").replace("Vector", "VECTOR"),
        registers(&row.implicit_defs),
        registers(&row.implicit_uses),
        union("features", "Features::NONE", &row.features),
        row.latency,
        row.work,
        row.memory_bytes,
        union("Properties", "Properties::empty()", &row.properties),
    )
}

fn common_details(row: &Row, loads: &[(usize, u8)]) -> String {
    let scalar_bytes = match () {
        _ if row.mnemonic.starts_with("vp") || row.mnemonic.starts_with('p') => 0,
        _ if row.mnemonic.ends_with("ss") => 4,
        _ if row.mnemonic.ends_with("sd") => 8,
        _ => 0,
    };
    format!(
        "Details {{ first_candidate: 0, links: [0; 6], candidate_count: {}, sources: {:?}, load_operands: {:?}, \
         commutable: {:?}, scalar_bytes: {scalar_bytes}, alignment: {}, has_condition: {}, is_locked: {} }}",
        row.candidates.len(),
        row.sources,
        [0, 1].map(|index| loads.get(index).map_or(0, |&(_, operand)| operand)),
        links::commutable_operands(row),
        semantics::required_alignment(&row.mnemonic, row.memory_bytes).max(1),
        row.has_condition,
        row.is_locked,
    )
}
