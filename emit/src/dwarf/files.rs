//! A unit's table of files, and the header of its line program.

use rustc_hash::FxHashMap;

use super::Format;
use super::codes::form;
use super::lines::{FIRST_SPECIAL, LINE_BASE, LINE_RANGE};
use crate::value::push_unsigned_leb128;

/// The first file is the unit's own. Each is a directory, a zero and a name.
#[derive(Default)]
pub(super) struct Files<'a> {
    list: Vec<&'a [u8]>,
    numbers: FxHashMap<&'a [u8], u32>,
}

impl<'a> Files<'a> {
    /// Version 4 counts from 1.
    pub fn number(&mut self, format: Format, file: &'a [u8]) -> u32 {
        let index = *self.numbers.entry(file).or_insert(self.list.len() as u32);
        if index as usize == self.list.len() {
            self.list.push(file);
        }
        index + u32::from(format.version == 4)
    }

    /// What lies between the length of the header and the program.
    pub fn header(&self, format: Format) -> Vec<u8> {
        const OPERAND_COUNTS: [u8; FIRST_SPECIAL as usize - 1] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
        const PATH: u8 = 1;
        const DIRECTORY: u8 = 2;
        let (mut directories, mut names) = (Files::default(), Vec::new());
        for file in &self.list {
            let mut parts = file.split(|&byte| byte == 0).map(|part| if part.is_empty() { &b"."[..] } else { part });
            let directory = directories.number(format, parts.next().unwrap_or_default());
            names.extend(parts.flatten().chain(&[0]));
            push_unsigned_leb128(&mut names, directory.into());
            names.extend(if format.version == 4 { &[0, 0][..] } else { &[] });
        }
        let paths: Vec<u8> = directories.list.iter().flat_map(|path| path.iter().chain(&[0])).copied().collect();
        let mut header = [&[1, 1, 1, LINE_BASE as u8, LINE_RANGE, FIRST_SPECIAL][..], &OPERAND_COUNTS].concat();
        let tables = [
            (&[1, PATH, form::STRING][..], directories.list.len(), paths),
            (&[2, PATH, form::STRING, DIRECTORY, form::UNSIGNED], self.list.len(), names),
        ];
        for (columns, count, rows) in tables {
            if format.version > 4 {
                header.extend(columns);
                push_unsigned_leb128(&mut header, count as u64);
            }
            header.extend(rows);
            header.extend((format.version == 4).then_some(0));
        }
        header
    }
}
