//! Families: the opcodes that differ only in the shape of their registers.

use llc_machine_ir::Opcode;

/// A general register, a scalar in a vector register, or an arrangement of lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    W,
    X,
    B,
    H,
    S,
    D,
    Q,
    V8B,
    V16B,
    V4H,
    V8H,
    V2S,
    V4S,
    V1D,
    V2D,
}

impl Shape {
    /// The general register for an integer of at most 64 bits.
    pub fn general(bits: u32) -> Shape {
        if bits <= 32 { Shape::W } else { Shape::X }
    }

    /// The scalar or the vector that has these lanes. One lane makes a scalar, as most instructions have it.
    pub fn of_lanes(lanes: u32, bits: u32) -> Option<Shape> {
        Some(match (lanes, bits) {
            (1, 8) => Shape::B,
            (1, 16) => Shape::H,
            (1, 32) => Shape::S,
            (1, 64) => Shape::D,
            (1, 128) => Shape::Q,
            (8, 8) => Shape::V8B,
            (16, 8) => Shape::V16B,
            (4, 16) => Shape::V4H,
            (8, 16) => Shape::V8H,
            (2, 32) => Shape::V2S,
            (4, 32) => Shape::V4S,
            (2, 64) => Shape::V2D,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Family {
    /// The rows of its members follow one another, in the order of their shapes.
    first: u16,
    /// A bit for each shape that it has.
    shapes: u16,
}

impl Family {
    #[inline]
    pub const fn of(self, shape: Shape) -> Option<Opcode> {
        let bit = 1 << shape as u16;
        let earlier = (self.shapes & (bit - 1)).count_ones() as u16;
        if self.shapes & bit == 0 { None } else { Some(Opcode::target(self.first + earlier)) }
    }

    /// The shape of a member.
    #[inline]
    pub fn shape_of(self, opcode: Opcode) -> Option<Shape> {
        use Shape::*;
        let earlier = opcode
            .0
            .checked_sub(Opcode::target(self.first).0)
            .filter(|&it| u32::from(it) < self.shapes.count_ones())?;
        let rest = (0..earlier).fold(self.shapes, |shapes, _| shapes & (shapes - 1));
        Some([W, X, B, H, S, D, Q, V8B, V16B, V4H, V8H, V2S, V4S, V1D, V2D][rest.trailing_zeros() as usize])
    }
}

include!(concat!(env!("OUT_DIR"), "/families.rs"));
