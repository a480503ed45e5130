//! Writes the sections, and fills the holes on the way.

use llc_ir::MetadataView;

use super::blob::{Blob, Hole};
use super::files::Files;
use super::join::{Tree, Unit, Visit};
use super::tree::{Fragment, Spelling};
use super::{Destination, Format};
use crate::section::Section;
use crate::value::push_unsigned_leb128;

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
#[derive(Clone, Copy, Default)]
struct Starts {
    first_string: usize,
    first_file: usize,
    /// In the sections of locations and of ranges.
    lists: [u32; 2],
}

const LOCATIONS: usize = 0;
const RANGES: usize = 1;

struct Output<'a, D: Destination> {
    tree: &'a Tree,
    format: Format,
    out: &'a mut D,
    starts: Vec<Starts>,
    strings: Vec<D::Place>,
    lists: [Option<D::Place>; 2],
    info: Option<D::Place>,
    unit: usize,
    /// Those of the current unit.
    files: Files<'a>,
    line_table: Option<D::Place>,
    /// For the files of all fragments: the unit that last asked for it, and the number that it has there.
    file_numbers: Vec<Option<(usize, u32)>>,
}

pub(super) fn sections(tree: &Tree, format: Format, metadata: MetadataView, out: &mut impl Destination) {
    let (mut strings, mut files) = (0, 0);
    let starts = |fragment: &Fragment| {
        let starts = Starts { first_string: strings, first_file: files, lists: [0; 2] };
        (strings, files) = (strings + fragment.strings.len(), files + fragment.files.len());
        starts
    };
    let mut output = Output {
        starts: tree.fragments.iter().map(starts).collect(),
        strings: Vec::with_capacity(strings),
        file_numbers: vec![None; files],
        tree,
        format,
        out,
        lists: [None; 2],
        info: None,
        unit: 0,
        files: Files::default(),
        line_table: None,
    };
    output.strings(metadata);
    let names =
        if format.version == 4 { [".debug_loc", ".debug_ranges"] } else { [".debug_loclists", ".debug_rnglists"] };
    output.lists(LOCATIONS, names[LOCATIONS], |fragment| &fragment.locations);
    output.lists(RANGES, names[RANGES], |fragment| &fragment.ranges);
    output.units();
}

impl<D: Destination> Output<'_, D> {
    fn put(&mut self, bytes: &[u8]) {
        self.out.bytes().extend_from_slice(bytes);
    }

    /// Starts a section that will hold one blob of each fragment.
    fn begin_section(&mut self, name: &'static str, of: fn(&Fragment) -> &Blob, more_bytes: usize) -> D::Place {
        let blobs = self.tree.fragments.iter().map(of);
        let (bytes, holes) = blobs.fold((more_bytes, 1), |sum, it| (sum.0 + it.bytes.len(), sum.1 + it.holes.len()));
        self.out.switch_to(&Section::standard(name), bytes, holes);
        self.out.here()
    }

    /// The linker merges equal strings. It tells them by labels, and would be misled by an offset from one.
    fn strings(&mut self, metadata: MetadataView) {
        let spellings = self.tree.fragments.iter().flat_map(|fragment| &fragment.strings);
        let bytes =
            spellings.map(|&(Spelling::Shared { length, .. } | Spelling::Own { length, .. })| length as usize + 1);
        self.out.switch_to(&Section::standard(".debug_str").of_strings(1), bytes.sum(), 0);
        for text in self.tree.fragments.iter().flat_map(|fragment| fragment.spelled_strings(metadata)) {
            self.strings.push(self.out.here());
            self.put(text);
            self.out.bytes().push(0);
        }
    }

    fn lists(&mut self, kind: usize, name: &'static str, of: fn(&Fragment) -> &Blob) {
        const HEADER_BYTES: u32 = 12;
        let total: u32 = self.tree.fragments.iter().map(|fragment| of(fragment).offset()).sum();
        if total == 0 {
            return;
        }
        self.lists[kind] = Some(self.begin_section(name, of, HEADER_BYTES as usize));
        let mut offset = 0;
        if self.format.version > 4 {
            self.put(&(total + HEADER_BYTES - 4).to_le_bytes());
            self.put(&[5, 0, ADDRESS_BYTES, 0, 0, 0, 0, 0]);
            offset = HEADER_BYTES;
        }
        for (index, fragment) in self.tree.fragments.iter().enumerate() {
            self.starts[index].lists[kind] = offset;
            self.copy(index, &of(fragment).bytes, 0, &of(fragment).holes);
            offset += of(fragment).offset();
        }
    }

    /// A unit's entries number its files, and so come before its line table.
    fn units(&mut self) {
        /// A guess at the headers of all line tables.
        const HEADER_BYTES: usize = 1 << 14;
        let tree = self.tree;
        self.out.switch_to(&Section::standard(".debug_abbrev"), 0, 0);
        let abbreviations = self.out.here();
        self.out.bytes().extend(tree.abbreviations.iter().chain(&[0]));
        self.info = Some(self.begin_section(".debug_info", |fragment| &fragment.info, 3 * tree.placed.len()));
        self.line_table = Some(self.begin_section(".debug_line", |fragment| &fragment.lines, HEADER_BYTES));
        for (index, unit) in tree.units.iter().enumerate() {
            (self.unit, self.files) = (index, Files::default());
            self.files.number(self.format, unit.file.map_or(&[0], |file| &tree.fragments[0].files[file as usize]));
            self.out.switch_to(&Section::standard(".debug_info"), 0, 0);
            self.unit_header(unit, abbreviations);
            self.entries(unit);
            self.out.switch_to(&Section::standard(".debug_line"), 0, 0);
            self.line_table(unit);
            self.line_table = Some(self.out.here());
        }
    }

    fn unit_header(&mut self, unit: &Unit, abbreviations: D::Place) {
        self.put(&(unit.end - unit.start - 4).to_le_bytes());
        self.put(&self.format.version.to_le_bytes());
        self.put(if self.format.version == 4 { &[] } else { &[FULL_UNIT, ADDRESS_BYTES] });
        self.out.refer(4, (abbreviations, 0), None);
        self.put(if self.format.version == 4 { &[ADDRESS_BYTES] } else { &[] });
    }

    fn entries(&mut self, unit: &Unit) {
        let tree = self.tree;
        for &visit in &unit.walk {
            let Visit::Entry(index) = visit else {
                self.out.bytes().push(0);
                continue;
            };
            let (placed, (fragment, entry)) = (tree.placed[index as usize], tree.entry(index));
            push_unsigned_leb128(self.out.bytes(), placed.abbreviation.into());
            let holes = &fragment.info.holes[entry.holes.start as usize..entry.holes.end as usize];
            let bytes = &fragment.info.bytes[..entry.bytes.end as usize];
            self.copy(placed.fragment as usize, bytes, entry.bytes.start as usize, holes);
        }
    }

    fn line_table(&mut self, unit: &Unit) {
        let tree = self.tree;
        let programs = || unit.functions.iter().map(|&fragment| (fragment, &tree.fragments[fragment].lines));
        for (fragment, lines) in programs() {
            for &(_, hole) in &lines.holes {
                if let Hole::File(file) = hole {
                    self.file_number(fragment, file);
                }
            }
        }
        let header = self.files.header(self.format);
        let sizes = &[ADDRESS_BYTES, 0][..2 * usize::from(self.format.version > 4)];
        let front =
            [&self.format.version.to_le_bytes()[..], sizes, &(header.len() as u32).to_le_bytes(), &header].concat();
        let length = front.len() as u32 + programs().map(|(_, lines)| lines.offset()).sum::<u32>();
        self.put(&length.to_le_bytes());
        self.put(&front);
        programs().for_each(|(fragment, lines)| self.copy(fragment, &lines.bytes, 0, &lines.holes));
    }

    fn file_number(&mut self, fragment: usize, file: u32) -> u32 {
        let known = &mut self.file_numbers[self.starts[fragment].first_file + file as usize];
        known.take_if(|&mut (unit, _)| unit != self.unit);
        let name = &self.tree.fragments[fragment].files[file as usize];
        known.get_or_insert_with(|| (self.unit, self.files.number(self.format, name))).1
    }

    /// Copies `bytes` from `start` on.
    fn copy(&mut self, fragment: usize, bytes: &[u8], mut start: usize, holes: &[(u32, Hole)]) {
        for &(offset, hole) in holes {
            self.put(&bytes[start..offset as usize]);
            self.fill(fragment, hole);
            start = offset as usize + hole.bytes();
        }
        self.put(&bytes[start..]);
    }

    fn fill(&mut self, fragment: usize, hole: Hole) {
        let starts = self.starts[fragment];
        let within = |start: Option<D::Place>, offset: u32| (start.expect("its section is begun"), i64::from(offset));
        let address = match hole {
            Hole::Code(function, point) => self.out.code(function, point.0),
            Hole::Global(global, offset) => (self.out.global(global), offset.into()),
            Hole::ThreadOffset(global) => (self.out.global(global), 0),
            Hole::Entry(link) => {
                let offset = self.tree.placed[self.tree.resolve(fragment as u32, link) as usize].offset;
                if !self.format.has_many_units {
                    return self.put(&offset.to_le_bytes());
                }
                within(self.info, offset)
            }
            Hole::String(number) => (self.strings[starts.first_string + number as usize], 0),
            Hole::File(file) => {
                let number = self.file_number(fragment, file);
                return self.put(&[number as u8 | 0x80, (number >> 7) as u8 | 0x80, (number >> 14) as u8]);
            }
            Hole::Locations(offset) => within(self.lists[LOCATIONS], starts.lists[LOCATIONS] + offset),
            Hole::Ranges(offset) => within(self.lists[RANGES], starts.lists[RANGES] + offset),
            Hole::Lines => within(self.line_table, 0),
        };
        self.out.refer(hole.bytes() as u8, address, matches!(hole, Hole::ThreadOffset(_)).then_some(THREAD_OFFSET));
    }
}
