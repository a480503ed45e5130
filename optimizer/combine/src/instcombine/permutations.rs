//! Shifts and masks that reverse the bytes of a value.

use llc_ir::{CastOp, Flags, Intrinsic, Type, Value};

use super::Combiner;
use crate::bytes;

impl Combiner<'_> {
    pub(super) fn permutation(&mut self, it: Value) -> Option<Value> {
        let bytes = bytes::trace(self.view(), it)?;
        let (source, highest) = bytes[0]?;
        let count = usize::from(highest) + 1;
        let is_reversed =
            (0..bytes.len()).all(|byte| bytes[byte] == (byte < count).then(|| (source, highest - byte as u8)));
        (is_reversed && count > 1 && count.is_power_of_two()).then_some(())?;
        let ty = Type::integer(8 * count as u32);
        let narrow = self.make_cast(CastOp::Trunc, source, ty);
        let swapped = self.make_intrinsic(Intrinsic::Bswap, Flags::empty(), ty, &[narrow]);
        Some(self.make_cast(CastOp::ZExt, swapped, self.function.ty(it)))
    }
}
