//! A function's sequence of the line program.

use llc_ir::{Field, GlobalId, Metadata};

use super::blob::{Hole, Point};
use super::function::Source;
use super::tree::Writer;

/// The opcodes from [`FIRST_SPECIAL`] on advance the address, and the line by [`LINE_BASE`] or up to this much more.
pub(super) const LINE_RANGE: u8 = 14;
pub(super) const LINE_BASE: i8 = -5;
pub(super) const FIRST_SPECIAL: u8 = 13;

const ADVANCE_ADDRESS: u8 = 2;
const ADVANCE_LINE: u8 = 3;
const SET_FILE: u8 = 4;
const SET_COLUMN: u8 = 5;
const TOGGLE_STATEMENT: u8 = 6;
const END_PROLOGUE: u8 = 10;
const END_SEQUENCE: [u8; 3] = [0, 1, 1];
const SET_ADDRESS: [u8; 3] = [0, 9, 2];

#[derive(Clone, Copy, PartialEq, Eq)]
struct Row {
    file: Metadata,
    line: u32,
    column: u16,
}

struct Sequence<'a, 'w> {
    writer: &'a mut Writer<'w>,
    function: GlobalId,
    point: Option<Point>,
    row: Row,
    is_statement: bool,
    /// The latest line other than zero.
    statement_line: u32,
}

pub(super) fn write(writer: &mut Writer, source: &Source) {
    let (metadata, function) = (writer.metadata, source.function.global);
    let subprogram = metadata.node(source.subprogram);
    let line =
        [Field::ScopeLine, Field::Line].map(|field| subprogram.number(field) as u32).into_iter().find(|&it| it != 0);
    let row = Row { file: Metadata::Null, line: 1, column: 0 };
    let mut sequence = Sequence { writer, function, point: None, row, is_statement: true, statement_line: 0 };
    sequence.add(
        source.points[0],
        Row { file: subprogram.get(Field::File), line: line.unwrap_or(0), column: 0 },
        false,
    );
    let mut is_in_prologue = true;
    for (index, mark) in source.marks[..source.marks.len() - 1].iter().enumerate() {
        let location = source.location(index).filter(|location| location.line != 0);
        let row =
            location.map(|it| Row { file: metadata.node(it.scope).get(Field::File), line: it.line, column: it.column });
        if source.is_empty(index..index + 1) || (is_in_prologue && (mark.is_frame || row.is_none())) {
            continue;
        }
        let row = row.unwrap_or(Row { line: 0, column: 0, ..sequence.row });
        if is_in_prologue || row != sequence.row {
            sequence.add(source.points[index], row, std::mem::take(&mut is_in_prologue));
        }
    }
    let distance = sequence.move_to(source.points[source.points.len() - 1]);
    let out = &mut writer.fragment.lines;
    out.put(&[ADVANCE_ADDRESS]);
    out.unsigned(distance);
    out.put(&END_SEQUENCE);
}

impl Sequence<'_, '_> {
    /// Gives the distance that is still to be gone.
    fn move_to(&mut self, point: Point) -> u32 {
        match self.point.replace(point).filter(|_| !self.writer.format.is_text) {
            Some(previous) => point.0 - previous.0,
            None => {
                self.writer.fragment.lines.put(&SET_ADDRESS);
                self.writer.fragment.lines.hole(Hole::Code(self.function, point));
                0
            }
        }
    }

    fn add(&mut self, point: Point, row: Row, ends_prologue: bool) {
        let (mut distance, old) = (self.move_to(point), std::mem::replace(&mut self.row, row));
        let file = Some(row.file).filter(|&file| file != old.file).and_then(|file| self.writer.file(file));
        let out = &mut self.writer.fragment.lines;
        if let Some(file) = file {
            out.put(&[SET_FILE]);
            out.hole(file);
        }
        if row.column != old.column {
            out.put(&[SET_COLUMN]);
            out.unsigned(row.column);
        }
        let is_statement =
            row.line != 0 && (std::mem::replace(&mut self.statement_line, row.line) != row.line || ends_prologue);
        if std::mem::replace(&mut self.is_statement, is_statement) != is_statement {
            out.put(&[TOGGLE_STATEMENT]);
        }
        if ends_prologue {
            out.put(&[END_PROLOGUE]);
        }
        let mut lines = i64::from(row.line) - i64::from(old.line);
        if !(0..LINE_RANGE.into()).contains(&(lines - i64::from(LINE_BASE))) {
            out.put(&[ADVANCE_LINE]);
            out.signed(std::mem::take(&mut lines));
        }
        let opcode = |distance: u32| {
            lines - i64::from(LINE_BASE) + i64::from(LINE_RANGE) * i64::from(distance) + i64::from(FIRST_SPECIAL)
        };
        if opcode(distance) > u8::MAX.into() {
            out.put(&[ADVANCE_ADDRESS]);
            out.unsigned(std::mem::take(&mut distance));
        }
        out.put(&[opcode(distance) as u8]);
    }
}
