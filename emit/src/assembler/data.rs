//! The directives that write data and padding.

use std::str::FromStr;

use llc_ir::{Align, Error, Result};

use super::Parser;
use super::lexer::{self, Token};
use crate::Value;
use crate::section::check_file_size;
use crate::stream::Item;
use crate::value::fits_in;

const MAX_ALIGN_LOG2: u64 = 30;
/// The most bytes that the directives of one scope may make of patterns longer than one byte.
const MAX_PATTERN_BYTES: u64 = 1 << 26;

pub(super) fn directive(name: &str, parser: &mut Parser) -> Result<bool> {
    let info = parser.stream.context().info;
    match name {
        ".byte" | ".dc.b" => integers(parser, 1)?,
        ".short" | ".hword" | ".value" | ".2byte" | ".dc.w" => integers(parser, 2)?,
        ".long" | ".int" | ".4byte" | ".dc.l" => integers(parser, 4)?,
        ".quad" | ".xword" | ".dword" | ".8byte" | ".dc.a" => integers(parser, 8)?,
        ".word" => integers(parser, info.word_bytes)?,
        ".octa" => parser.list(wide_integer)?,
        ".float" | ".single" => floats(parser, f32::to_le_bytes)?,
        ".double" => floats(parser, f64::to_le_bytes)?,
        ".uleb128" | ".sleb128" => parser.list(|parser| {
            let value = parser.expression()?;
            parser.stream.push(Item::Leb128 { value, is_signed: name == ".sleb128" });
            Ok(())
        })?,
        ".ascii" => strings(parser, b"")?,
        ".asciz" | ".string" => strings(parser, b"\0")?,
        ".zero" | ".skip" | ".space" => {
            let count = parser.expression()?;
            skip(parser, count)?;
        }
        ".org" => skip_to(parser)?,
        ".fill" => fill(parser)?,
        ".nops" => nops(parser)?,
        ".incbin" => include_bytes(parser)?,
        ".balign" | ".p2align" | ".align" => {
            align(parser, name == ".balign" || name == ".align" && info.is_align_in_bytes)?
        }
        _ => return Ok(false),
    }
    Ok(true)
}

fn integers(parser: &mut Parser, bytes: u8) -> Result<()> {
    parser.list(|parser| {
        let value = parser.expression()?;
        if let Some(number) = value.as_number().filter(|&number| !fits_in(number, bytes)) {
            return Err(Error::new(format!("the value {number} does not fit in {} bits", 8 * bytes)));
        }
        parser.stream.push(Item::Value { bytes, value });
        Ok(())
    })
}

fn wide_integer(parser: &mut Parser) -> Result<()> {
    let is_negative = parser.eat(b'-');
    let number = lexer::wide_number(parser.until_comma()).ok_or_else(|| Error::new("expected an integer"))?;
    let bytes = if is_negative { number.wrapping_neg() } else { number }.to_le_bytes();
    parser.stream.push(Item::Bytes { bytes: &bytes, width: 8 });
    Ok(())
}

fn floats<F: FromStr, const BYTES: usize>(parser: &mut Parser, encode: fn(F) -> [u8; BYTES]) -> Result<()> {
    parser.list(|parser| {
        let bytes = encode(parser.float()?);
        parser.stream.push(Item::Bytes { bytes: &bytes, width: BYTES as u8 });
        Ok(())
    })
}

/// Strings with no comma between them count as one.
fn strings(parser: &mut Parser, terminator: &[u8]) -> Result<()> {
    parser.list(|parser| {
        let mut bytes = parser.string()?;
        while matches!(parser.peek(), Token::String(_)) {
            bytes.extend(parser.string()?);
        }
        bytes.extend(terminator);
        parser.stream.push(Item::Bytes { bytes: &bytes, width: 1 });
        Ok(())
    })
}

fn fill_byte(parser: &mut Parser) -> Result<Option<u8>> {
    Ok(parser.optional_number::<i64>()?.map(|number| number as u8))
}

fn skip(parser: &mut Parser, count: Value) -> Result<()> {
    let byte = fill_byte(parser)?.unwrap_or(0);
    write_run(parser, count, byte)
}

fn write_run(parser: &mut Parser, count: Value, byte: u8) -> Result<()> {
    parser.stream.push(match count.as_number() {
        Some(..0) => return Err(Error::new("the size is negative")),
        Some(count) => Item::Fill { count: count as u64, byte },
        None => Item::Skip { count, byte },
    });
    Ok(())
}

/// Pads up to an address. A section is joined from many pieces, so none of them knows its offset from the start.
pub(super) fn skip_to(parser: &mut Parser) -> Result<()> {
    let (end, here) = (parser.expression()?, parser.stream.label_here());
    let count = end.checked_sub(here.into()).filter(|_| end.plus.is_some());
    skip(parser, count.ok_or_else(|| Error::unsupported("padding up to anything but a label plus a number"))?)
}

fn fill(parser: &mut Parser) -> Result<()> {
    let count = parser.expression()?;
    let width = parser.optional_number::<u64>()?.unwrap_or(1).min(8);
    // Only four bytes of the value count, however wide the pattern is.
    let pattern = u64::from(parser.optional_number::<i64>()?.unwrap_or(0) as u32).to_le_bytes();
    if width == 1 {
        return write_run(parser, count, pattern[0]);
    }
    let count = count.as_number().and_then(|count| u64::try_from(count).ok());
    let count = count.ok_or_else(|| Error::new("expected a count that is known here and not negative"))?;
    if pattern == [0; 8] {
        parser.stream.zeros(count.saturating_mul(width));
    } else if width > 0 {
        count_pattern(parser, count.saturating_mul(width))?;
        let bytes = pattern[..width as usize].repeat(count as usize);
        parser.stream.push(Item::Bytes { bytes: &bytes, width: if width.is_power_of_two() { width as u8 } else { 1 } });
    }
    Ok(())
}

fn count_pattern(parser: &mut Parser, bytes: u64) -> Result<()> {
    let total = &mut parser.scope.pattern_bytes;
    *total = total.saturating_add(bytes);
    if *total > MAX_PATTERN_BYTES { Err(Error::unsupported("filling more than 64 MiB with patterns")) } else { Ok(()) }
}

fn nops(parser: &mut Parser) -> Result<()> {
    let count = parser.number_as()?;
    count_pattern(parser, count)?;
    let mut bytes = vec![0; count as usize];
    let longest = parser.optional_number()?.filter(|&longest| longest > 0).unwrap_or(usize::MAX);
    bytes.chunks_mut(longest).for_each(|run| parser.stream.context().target.fill_with_nops(run));
    parser.stream.push(Item::Bytes { bytes: &bytes, width: 1 });
    Ok(())
}

fn include_bytes(parser: &mut Parser) -> Result<()> {
    if !parser.stream.context().options.reads_included_files {
        return Err(Error::new("only the command reads the files of '.incbin', and only without -include-files=false"));
    }
    let path = String::from_utf8_lossy(&parser.string()?).into_owned();
    let (skipped, count) = (parser.optional_number()?.unwrap_or(0), parser.optional_number()?.unwrap_or(usize::MAX));
    let unreadable = |error| Error::new(format!("cannot read '{path}': {error}"));
    let elsewhere = parser.stream.context().include_folders.iter().map(|folder| folder.join(&path));
    let found =
        std::iter::once(path.clone().into()).chain(elsewhere).find(|it| it.exists()).unwrap_or(path.clone().into());
    let file = std::fs::metadata(&found).map_err(unreadable)?;
    if !file.is_file() {
        return Err(Error::new(format!("'{path}' is not a regular file")));
    }
    parser.scope.included_bytes = parser.scope.included_bytes.saturating_add(file.len());
    check_file_size(parser.scope.included_bytes)?;
    let contents = std::fs::read(&found).map_err(unreadable)?;
    let bytes =
        contents.get(skipped..).ok_or_else(|| Error::new(format!("'{path}' is shorter than {skipped} bytes")))?;
    parser.stream.push(Item::Bytes { bytes: &bytes[..bytes.len().min(count)], width: 1 });
    Ok(())
}

pub(super) fn alignment_in_bytes(bytes: u64) -> Result<Align> {
    if bytes > 1 << MAX_ALIGN_LOG2 || !bytes.max(1).is_power_of_two() {
        return Err(Error::new(format!("the alignment must be a power of two, and at most 2^{MAX_ALIGN_LOG2}")));
    }
    Ok(Align::at_least(bytes.max(1)))
}

fn align(parser: &mut Parser, is_in_bytes: bool) -> Result<()> {
    let amount: u64 = parser.number_as()?;
    let align = alignment_in_bytes(if is_in_bytes { amount } else { 1 << amount.min(63) })?;
    let (fill, max_padding) = (fill_byte(parser)?, parser.optional_number()?.filter(|&most| most > 0));
    parser.stream.push(Item::Align { align, fill, max_padding });
    Ok(())
}
