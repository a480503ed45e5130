//! Remarks, as lines and in LLVM's YAML.
//!
//! They are worked out from what a pass counts and leaves, so that no pass spends anything on them. A remark is thus
//! about a whole function, and never about one instruction. Only the polyhedral optimizer words its own.

use std::fmt::Write;

use llc_ir::{AttachmentKind, Body, Field, Module, Statistic};
use llc_machine_ir::{Properties, Stage, op};

use crate::manager::Unit;
use crate::options::Remarks;
use crate::passes::{Form, Pass};
use crate::reports::Listener;

/// A function's measures between two passes.
pub(super) struct Tally {
    form: Form,
    instructions: usize,
    counts: Vec<(&'static Statistic, u64)>,
}

impl Tally {
    pub fn of(unit: &Unit, form: Form) -> Tally {
        let function = &unit.function;
        let instructions = match form {
            Form::Ir => unit.body.all_instructions().count(),
            Form::Machine(_) => function.all_insts().filter(|&inst| !function[inst].has(Properties::META)).count(),
        };
        Tally { form, instructions, counts: function.statistics.iter().collect() }
    }

    fn count(&self, statistic: &Statistic) -> u64 {
        self.counts.iter().find(|(known, _)| std::ptr::eq(*known, statistic)).map_or(0, |&(_, count)| count)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Passed,
    Missed,
    Analysis,
}

/// The function that a remark is about, and who is told.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub module: &'a Module,
    pub body: &'a Body,
    pub listener: &'a dyn Listener,
}

impl<'a> From<&'a Unit<'_>> for Place<'a> {
    fn from(unit: &'a Unit) -> Place<'a> {
        Place { module: unit.module, body: &unit.body, listener: unit.listener }
    }
}

impl Place<'_> {
    fn name(&self) -> std::borrow::Cow<'_, str> {
        self.module.globals[self.body.function()].display_name()
    }
}

pub struct Remark {
    kind: Kind,
    pass: &'static str,
    name: &'static str,
    /// Keys and values. The values together are the message.
    parts: Vec<(&'static str, String)>,
}

/// A part is a literal, or `Key: value`.
macro_rules! remark {
    ($kind:ident, $pass:expr, $name:literal, $($part:tt $(: $value:expr)?),*) => {
        Remark { kind: Kind::$kind, pass: $pass, name: $name, parts: vec![$(remark!(@part $part $($value)?)),*] }
    };
    (@part $text:literal) => { ("String", $text.to_string()) };
    (@part $key:ident $value:expr) => { (stringify!($key), $value.to_string()) };
}

pub(super) fn of_pass(pass: &Pass, has_changed: bool, [before, after]: [&Tally; 2], unit: &Unit) -> Vec<Remark> {
    let (function, name, mut remarks) = (&unit.function, unit.name(), Vec::new());
    let reaches = |stage| before.form < Form::Machine(stage) && after.form >= Form::Machine(stage);
    if has_changed && pass.is_optional() {
        remarks.push(Remark::of_change(pass.name(), unit.into(), [before.instructions, after.instructions]));
    }
    if reaches(Stage::Allocated) {
        let count = |opcode| function.all_insts().filter(|&inst| function[inst].opcode() == opcode).count();
        let [spills, reloads, copies] = [op::SPILL, op::RELOAD, op::COPY].map(count);
        if spills + reloads + copies > 0 {
            remarks.push(remark!(Missed, "regalloc", "SpillReloadCopies", NumSpills: spills, " spills ",
                NumReloads: reloads, " reloads ", NumCopies: copies, " copies generated in function '", Function: name, "'"));
        }
    }
    if reaches(Stage::Framed) {
        remarks.push(remark!(Analysis, pass.name(), "StackSize", NumStackBytes: function.frame.size,
            " stack bytes in function '", Function: name, "'"));
    }
    for &(statistic, count) in after.counts.iter().filter(|&&(statistic, count)| count > before.count(statistic)) {
        remarks.push(Remark::of_count(pass.name(), unit.into(), statistic, count - before.count(statistic)));
    }
    remarks
}

impl Remark {
    pub fn of_change(pass: &'static str, place: Place, [before, after]: [usize; 2]) -> Remark {
        remark!(Passed, pass, "Changed", Pass: pass, " changed function '", Function: place.name(),
            "' from ", InstrsBefore: before, " to ", InstrsAfter: after, " instructions")
    }

    pub fn of_text(kind: Kind, pass: &'static str, name: &'static str, text: String) -> Remark {
        Remark { kind, pass, name, parts: vec![("String", text)] }
    }

    pub fn of_count(pass: &'static str, place: Place, statistic: &Statistic, count: u64) -> Remark {
        remark!(Analysis, pass, "Count", Statistic: statistic.description, ": ",
            Count: count, " in function '", Function: place.name(), "'")
    }

    pub fn deliver(&self, options: &Remarks, unit: Place, yaml: &mut String) {
        let place = source_place(unit);
        let pattern = match self.kind {
            Kind::Passed => &options.passed,
            Kind::Missed => &options.missed,
            Kind::Analysis => &options.analysis,
        };
        if pattern.as_ref().is_some_and(|pattern| pattern.is_match(self.pass)) {
            let (file, line) = place.clone().unwrap_or(("<unknown>".into(), 0));
            let message: String = self.parts.iter().map(|(_, value)| &**value).collect();
            unit.listener.report(&format!("remark: {file}:{line}:0: {message}\n"));
        }
        if options.file.is_some() && options.file_filter.as_ref().is_none_or(|pattern| pattern.is_match(self.pass)) {
            _ = writeln!(yaml, "--- !{:?}\nPass:            {}\nName:            {}", self.kind, self.pass, self.name);
            if let Some((file, line)) = place {
                _ = writeln!(yaml, "DebugLoc:        {{ File: {}, Line: {line}, Column: 0 }}", scalar(&file));
            }
            _ = writeln!(yaml, "Function:        {}\nArgs:", scalar(&unit.name()));
            for (key, value) in &self.parts {
                _ = writeln!(yaml, "  - {:16} {}", format!("{key}:"), scalar(value));
            }
            *yaml += "...\n";
        }
    }
}

/// The file and line of the function, if it has debug information.
fn source_place(unit: Place) -> Option<(String, u64)> {
    let metadata = unit.body.metadata(unit.module);
    let subprogram = metadata.node(unit.body.function_attachment(AttachmentKind::DBG)?);
    let file = metadata.string(metadata.node(subprogram.node(Field::File)?).get(Field::Filename))?;
    Some((String::from_utf8_lossy(file).into(), subprogram.number(Field::Line)))
}

/// Always in quotes, so that YAML takes nothing for a number or a truth value.
fn scalar(text: &str) -> String {
    if !text.contains(char::is_control) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let escape = |character: char| match character.is_control() || "\"\\".contains(character) {
        true => format!("\\x{:02x}", u32::from(character)),
        false => character.into(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
