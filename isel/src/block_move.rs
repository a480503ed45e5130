//! Copying and filling memory: a few wide loads and stores where the length is small and known, else a library call.
//!
//! The last piece overlaps the one before it where that saves pieces. A `fp128` stands for sixteen bytes in a vector
//! register, since every target moves one without looking at it.

use llc_ir::Result;
use llc_machine_ir::{FunctionAttributes, MemoryAccess, Type, VReg, op};
use smallvec::SmallVec;

use crate::call::library_call;
use crate::{Builder, Selection};

/// An address, and what is known of the memory that starts there.
pub type Region = (VReg, MemoryAccess);

/// An offset and what to move there.
type Pieces = SmallVec<[(u32, Type); 8]>;

const MOST_PIECES_TO_COPY: u64 = 8;
const MOST_PIECES_TO_FILL: u64 = 16;
const MOST_PIECES_FOR_SIZE: u64 = 4;

/// `memcpy`
pub fn copy(
    builder: &mut Builder,
    target: &dyn Selection,
    destination: Region,
    source: Region,
    length: VReg,
) -> Result<()> {
    match short_length(builder, length, widest(builder, target), MOST_PIECES_TO_COPY) {
        Some(bytes) => copy_inline(builder, target, destination, source, bytes),
        None => _ = library_call(builder, target, "memcpy", &[destination.0, source.0, length], Type::VOID)?,
    }
    Ok(())
}

pub fn copy_inline(builder: &mut Builder, target: &dyn Selection, destination: Region, source: Region, bytes: u32) {
    let may_overlap = destination.1.is_plain() && source.1.is_plain();
    // Loading two ahead hides latency and takes few registers.
    for batch in pieces(bytes, widest(builder, target), may_overlap).chunks(2) {
        move_pieces(builder, destination, source, batch);
    }
}

/// `memmove`
pub fn move_overlapping(
    builder: &mut Builder,
    target: &dyn Selection,
    destination: Region,
    source: Region,
    length: VReg,
) -> Result<()> {
    let widest = widest(builder, target);
    match short_length(builder, length, widest, MOST_PIECES_TO_COPY) {
        Some(bytes) => move_pieces(builder, destination, source, &pieces(bytes, widest, destination.1.is_plain())),
        None => _ = library_call(builder, target, "memmove", &[destination.0, source.0, length], Type::VOID)?,
    }
    Ok(())
}

/// `memset`
pub fn fill(
    builder: &mut Builder,
    target: &dyn Selection,
    destination: Region,
    byte: VReg,
    length: VReg,
) -> Result<()> {
    if let Some(bytes) = short_length(builder, length, widest_fill(builder, target, byte), MOST_PIECES_TO_FILL) {
        fill_inline(builder, target, destination, byte, bytes);
        return Ok(());
    }
    let value = builder.convert(op::ZEXT, Type::I32, byte);
    library_call(builder, target, "memset", &[destination.0, value, length], Type::VOID).map(drop)
}

pub fn fill_inline(builder: &mut Builder, target: &dyn Selection, destination: Region, byte: VReg, bytes: u32) {
    let widest = widest_fill(builder, target, byte);
    let extended = builder.convert(op::ZEXT, Type::I64, byte);
    let word = builder.with_constant(op::MUL, extended, 0x0101_0101_0101_0101);
    let wide = builder.function.constant(word).map(|word| builder.wide_constant(Type::F128, &[word as u64; 2]));
    for (offset, ty) in pieces(bytes, widest, destination.1.is_plain()) {
        let value = wide.filter(|_| ty == Type::F128).unwrap_or_else(|| builder.convert(op::TRUNC, ty, word));
        let address = builder.offset(destination.0, offset.into());
        builder.store(value, address, destination.1.part(offset, ty.bytes()));
    }
}

/// Loads all pieces, then stores them.
fn move_pieces(builder: &mut Builder, destination: Region, source: Region, pieces: &[(u32, Type)]) {
    let mut values: SmallVec<[VReg; 8]> = SmallVec::new();
    for &(offset, ty) in pieces {
        let address = builder.offset(source.0, offset.into());
        values.push(builder.load(ty, address, source.1.part(offset, ty.bytes())));
    }
    for (&(offset, ty), value) in pieces.iter().zip(values) {
        let address = builder.offset(destination.0, offset.into());
        builder.store(value, address, destination.1.part(offset, ty.bytes()));
    }
}

fn widest(builder: &Builder, target: &dyn Selection) -> u32 {
    let is_forbidden = builder.function.attributes.contains(FunctionAttributes::NO_IMPLICIT_FLOAT)
        || !target.allows_unaligned(builder.function.options.features);
    if target.has_vector_registers(builder.function) && !is_forbidden { 16 } else { 8 }
}

fn widest_fill(builder: &Builder, target: &dyn Selection, byte: VReg) -> u32 {
    if builder.function.constant(byte).is_some() { widest(builder, target) } else { 8 }
}

fn short_length(builder: &Builder, length: VReg, widest: u32, most_pieces: u64) -> Option<u32> {
    let most_pieces = if builder.function.optimizes_for_size() { MOST_PIECES_FOR_SIZE } else { most_pieces };
    let bytes = builder.function.constant(length)? as u64;
    (bytes <= most_pieces * u64::from(widest)).then_some(bytes as u32)
}

fn pieces(bytes: u32, widest: u32, may_overlap: bool) -> Pieces {
    let type_of = |width: u32| if width == 16 { Type::F128 } else { Type::integer(8 * width) };
    let (mut pieces, mut offset) = (Pieces::new(), 0);
    while offset < bytes {
        let rest = bytes - offset;
        let covering = rest.next_power_of_two();
        if may_overlap && covering <= widest && covering <= bytes {
            pieces.push((bytes - covering, type_of(covering)));
            break;
        }
        let width = widest.min(1 << rest.ilog2());
        pieces.push((offset, type_of(width)));
        offset += width;
    }
    pieces
}
