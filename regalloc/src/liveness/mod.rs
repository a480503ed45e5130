//! Live intervals, of virtual registers and of spill slots alike.
//!
//! One sweep [numbers](Numbering) the instructions and lists where each value [occurs](Occurrences). A value's
//! [segments](Segment) are then [built](RangeBuilder) from its own occurrences alone, so a pass pays only for the values
//! that it asks about. Nothing here is ever updated: the passes decide everything first, and edit the code at the end.

mod intervals;
mod listing;
mod numbering;
mod occurrences;
mod range;

pub use intervals::LiveIntervals;
pub use listing::Intervals;
pub(crate) use numbering::{Numbering, Position};
pub(crate) use occurrences::{Access, Occurrence, Occurrences, Recorder};
pub(crate) use range::{RangeBuilder, Segment, covers};
