//! Writes the sections, and fills the holes on the way.

use super::Format;
use super::blob::{Blob, Hole};
use super::files::Files;
use super::join::{Tree, Unit, Visit};
use super::marks::start_name;
use super::tree::Fragment;
use crate::section::Section;
use crate::stream::{Item, Unit as StreamUnit};
use crate::value::push_unsigned_leb128;
use crate::{Label, Stream, Value};

/// The modifier for a thread-local variable's offset in its module's block. Without it, such a variable has no location.
pub(super) const THREAD_OFFSET: &str = "DTPOFF";

const ADDRESS_BYTES: u8 = 8;
const FULL_UNIT: u8 = 1;

/// Adds an abbreviation to the table, and gives its code back.
pub(super) fn abbreviation(table: &mut Vec<u8>, code: u32, (shape, has_children): (&[u8], bool)) -> u32 {
    push_unsigned_leb128(table, code.into());
    push_unsigned_leb128(table, u16::from_le_bytes([shape[0], shape[1]]).into());
    table.push(has_children.into());
    table.extend(shape[2..].iter().chain(&[0, 0]));
    code
}

/// Where the parts of one fragment have been put.
#[derive(Clone)]
struct Starts {
    code: Option<Label>,
    first_string: usize,
    locations: Value,
    ranges: Value,
    /// The unit that last asked for each file, and the number that it has there.
    files: Vec<Option<(usize, u32)>>,
}

struct Output<'a, 's> {
    tree: &'a Tree,
    format: Format,
    stream: &'a mut Stream<'s>,
    /// The bytes that have not gone to the stream yet.
    bytes: Vec<u8>,
    starts: Vec<Starts>,
    strings: Vec<Label>,
    info: Label,
    unit: usize,
    files: Vec<Files<'a>>,
    line_tables: Vec<Label>,
}

pub(super) fn sections(tree: &Tree, format: Format, stream: &mut Stream) {
    stream.begin(StreamUnit::DebugInformation);
    let starts = |fragment: &Fragment| Starts {
        code: fragment.code.as_ref().map(|code| stream.named_label(start_name(code.function).as_bytes())),
        first_string: 0,
        locations: Value::default(),
        ranges: Value::default(),
        files: vec![None; fragment.files.len()],
    };
    let mut output = Output {
        starts: tree.fragments.iter().map(starts).collect(),
        info: stream.temporary_label(),
        files: tree.units.iter().map(|_| Files::default()).collect(),
        line_tables: tree.units.iter().map(|_| stream.temporary_label()).collect(),
        tree,
        format,
        stream,
        bytes: Vec::new(),
        strings: Vec::new(),
        unit: 0,
    };
    output.strings();
    let names =
        if format.version == 4 { [".debug_loc", ".debug_ranges"] } else { [".debug_loclists", ".debug_rnglists"] };
    output.lists(names[0], |fragment| &fragment.locations, |starts| &mut starts.locations);
    output.lists(names[1], |fragment| &fragment.ranges, |starts| &mut starts.ranges);
    output.entries();
    output.line_tables();
}

impl<'a> Output<'a, '_> {
    fn flush(&mut self) {
        if !self.bytes.is_empty() {
            self.stream.push(Item::Bytes { bytes: &self.bytes, width: 1 });
            self.bytes.clear();
        }
    }

    fn value(&mut self, bytes: u8, value: Value) {
        self.flush();
        self.stream.push(Item::Value { bytes, value });
    }

    fn begin_section(&mut self, section: Section) -> Label {
        self.flush();
        self.stream.push(Item::Section(&section));
        self.stream.label_here()
    }

    /// The linker merges equal strings. It tells them by labels, and would be misled by an offset from one.
    fn strings(&mut self) {
        self.begin_section(Section::standard(".debug_str").of_strings(1));
        self.stream.make_room(self.tree.fragments.iter().map(|fragment| fragment.strings.len()).sum(), 0);
        for (fragment, starts) in self.tree.fragments.iter().zip(&mut self.starts) {
            starts.first_string = self.strings.len();
            let mut start = 0;
            for end in memchr::memchr_iter(0, &fragment.strings) {
                self.strings.push(self.stream.label_here());
                self.stream.push(Item::Bytes { bytes: &fragment.strings[start..=end], width: 1 });
                start = end + 1;
            }
        }
    }

    fn lists(&mut self, name: &'static str, of: fn(&Fragment) -> &Blob, start: fn(&mut Starts) -> &mut Value) {
        let total: u32 = self.tree.fragments.iter().map(|fragment| of(fragment).offset()).sum();
        if total == 0 {
            return;
        }
        let section = Value::from(self.begin_section(Section::standard(name)));
        if self.format.version > 4 {
            self.bytes.extend((total + 8).to_le_bytes().into_iter().chain([5, 0, ADDRESS_BYTES, 0, 0, 0, 0, 0]));
        }
        let mut offset = self.bytes.len() as i64;
        for (index, fragment) in self.tree.fragments.iter().enumerate() {
            *start(&mut self.starts[index]) = section.offset_by(offset);
            self.copy(index, &of(fragment).bytes, 0, &of(fragment).holes);
            offset += i64::from(of(fragment).offset());
        }
    }

    fn entries(&mut self) {
        let tree = self.tree;
        let abbreviations = self.begin_section(Section::standard(".debug_abbrev"));
        self.bytes.extend(tree.abbreviations.iter().chain(&[0]));
        self.info = self.begin_section(Section::standard(".debug_info"));
        let holes = tree.fragments.iter().map(|fragment| fragment.info.holes.len()).sum();
        self.stream.make_room(tree.units.last().map_or(0, |unit| unit.end as usize), holes);
        for (index, unit) in tree.units.iter().enumerate() {
            self.unit = index;
            self.files[index]
                .number(self.format, unit.file.map_or(&[0], |file| &tree.fragments[0].files[file as usize]));
            self.unit_header(unit, abbreviations);
            for &visit in &unit.walk {
                let Visit::Entry(index) = visit else {
                    self.bytes.push(0);
                    continue;
                };
                let (placed, (fragment, entry)) = (tree.placed[index as usize], tree.entry(index));
                push_unsigned_leb128(&mut self.bytes, placed.abbreviation.into());
                let holes = &fragment.info.holes[entry.holes.start as usize..entry.holes.end as usize];
                self.copy(
                    placed.fragment as usize,
                    &fragment.info.bytes[..entry.bytes.end as usize],
                    entry.bytes.start as usize,
                    holes,
                );
            }
        }
    }

    fn unit_header(&mut self, unit: &Unit, abbreviations: Label) {
        self.bytes
            .extend((unit.end - unit.start - 4).to_le_bytes().into_iter().chain(self.format.version.to_le_bytes()));
        self.bytes.extend(if self.format.version == 4 { &[][..] } else { &[FULL_UNIT, ADDRESS_BYTES] });
        self.value(4, abbreviations.into());
        self.bytes.extend((self.format.version == 4).then_some(ADDRESS_BYTES));
    }

    fn line_tables(&mut self) {
        let tree = self.tree;
        self.begin_section(Section::standard(".debug_line"));
        for (index, unit) in tree.units.iter().enumerate() {
            self.unit = index;
            let programs = || unit.functions.iter().map(|&fragment| (fragment, &tree.fragments[fragment].lines));
            for (fragment, &(_, hole)) in
                programs().flat_map(|(fragment, lines)| lines.holes.iter().map(move |it| (fragment, it)))
            {
                if let Hole::File(file) = hole {
                    self.file_number(fragment, file);
                }
            }
            let (header, sizes) = (
                self.files[index].header(self.format),
                &[ADDRESS_BYTES, 0][..2 * usize::from(self.format.version > 4)],
            );
            let front =
                [&self.format.version.to_le_bytes()[..], sizes, &(header.len() as u32).to_le_bytes(), &header].concat();
            self.flush();
            self.stream.push(Item::Label(self.line_tables[index]));
            let length = front.len() as u32 + programs().map(|(_, lines)| lines.offset()).sum::<u32>();
            self.bytes.extend(length.to_le_bytes().into_iter().chain(front));
            programs().for_each(|(fragment, lines)| self.copy(fragment, &lines.bytes, 0, &lines.holes));
        }
        self.flush();
    }

    fn file_number(&mut self, fragment: usize, file: u32) -> u32 {
        let known = &mut self.starts[fragment].files[file as usize];
        known.take_if(|&mut (unit, _)| unit != self.unit);
        let name = &self.tree.fragments[fragment].files[file as usize];
        known.get_or_insert_with(|| (self.unit, self.files[self.unit].number(self.format, name))).1
    }

    /// Copies `bytes` from `start` on.
    fn copy(&mut self, fragment: usize, bytes: &[u8], mut start: usize, holes: &[(u32, Hole)]) {
        for &(offset, hole) in holes {
            self.bytes.extend_from_slice(&bytes[start..offset as usize]);
            self.fill(fragment, hole);
            start = offset as usize + hole.bytes();
        }
        self.bytes.extend_from_slice(&bytes[start..]);
    }

    fn fill(&mut self, fragment: usize, hole: Hole) {
        let starts = &self.starts[fragment];
        let value = match hole {
            Hole::Code(function, point) if self.format.is_text => {
                self.stream.temporary_label_of(function, point.0).into()
            }
            Hole::Code(function, point) => {
                let start = starts.code.unwrap_or_else(|| self.stream.named_label(start_name(function).as_bytes()));
                Value::from(start).offset_by(point.0.into())
            }
            Hole::Global(global, offset) => Value::from(Label::Global(global)).offset_by(offset.into()),
            Hole::ThreadOffset(global) => Value::from(Label::Global(global)).with_modifier(THREAD_OFFSET),
            Hole::Entry(link) => {
                let offset = self.tree.placed[self.tree.resolve(fragment as u32, link) as usize].offset;
                if !self.format.has_many_units {
                    return self.bytes.extend(offset.to_le_bytes());
                }
                Value::from(self.info).offset_by(offset.into())
            }
            Hole::String(number) => self.strings[starts.first_string + number as usize].into(),
            Hole::File(file) => {
                let number = self.file_number(fragment, file);
                return self.bytes.extend([number as u8 | 0x80, (number >> 7) as u8 | 0x80, (number >> 14) as u8]);
            }
            Hole::Locations(offset) => starts.locations.offset_by(offset.into()),
            Hole::Ranges(offset) => starts.ranges.offset_by(offset.into()),
            Hole::Lines => self.line_tables[self.unit].into(),
        };
        self.value(hole.bytes() as u8, value);
    }
}
