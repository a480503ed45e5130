//! Places the slots of a frame.
//!
//! From the bottom: the outgoing arguments, the ordinary slots, the buffers, and the canary, so that an overrun meets
//! the canary before anything else. Ordinary slots are ordered by uses per byte, which gives short offsets to the most
//! instructions. Empty ones come first, where a dynamic allocation of nothing lies too.

use cranelift_entity::SecondaryMap;
use llc_ir::{Error, Result};
use llc_machine_ir::{Align, Frame, Slot, SlotKind};

/// More than any address space holds, and little enough that sums of offsets cannot overflow.
const LARGEST_FRAME: u64 = 1 << 56;

/// Sets the offset of every slot that is used, and returns the size and the alignment of the whole area.
pub(crate) fn place(frame: &mut Frame, uses: &SecondaryMap<Slot, u32>, is_from_above: bool) -> Result<(u64, Align)> {
    let mut order = Vec::with_capacity(frame.slots.len());
    for (slot, data) in frame.slots.iter_mut() {
        let layer: u8 = match data.kind {
            SlotKind::Local | SlotKind::Spill => 0,
            SlotKind::Buffer => 1,
            SlotKind::Canary => 2,
            _ => continue,
        };
        if uses[slot] == 0 {
            data.kind = SlotKind::Unused;
            continue;
        }
        // Small slots count as one size and are grouped by alignment among equals, which leaves few gaps.
        let density = (i64::from(uses[slot]) << 24) / data.bytes.clamp(8, LARGEST_FRAME) as i64;
        order.push((layer, data.bytes > 0, if is_from_above { density } else { -density }, data.align, slot));
    }
    order.sort_unstable();

    let (mut end, mut align) = (frame.outgoing_area().0, Align::ONE);
    for (.., slot) in order {
        let data = &mut frame.slots[slot];
        let start = data.align.round_up(end);
        data.offset = start as i64;
        // Even empty objects have addresses of their own.
        end = start.saturating_add(data.bytes.max(1));
        align = align.max(data.align);
        if end > LARGEST_FRAME {
            return Err(Error::new("the stack frame is larger than the address space"));
        }
    }
    Ok((end, align))
}
