//! The choices that steer code generation for a function.

use std::ops::{BitOr, BitOrAssign};

use llc_ir::{Align, Global, Limits, Module};

use crate::processor::Processor;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum OptLevel {
    O0,
    O1,
    #[default]
    O2,
    O3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RelocationModel {
    /// An executable at a fixed address.
    #[default]
    Static,
    /// A position-independent executable.
    Pie,
    /// A shared library.
    Pic,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CodeModel {
    /// Code and data lie within 2 GiB.
    #[default]
    Small,
    /// So do code and all variables of up to `threshold` bytes.
    Medium { threshold: u64 },
    /// Anything may be anywhere. Variables are still kept apart by size, for the sake of code of the other models.
    Large { threshold: u64 },
}

impl CodeModel {
    pub fn is_large(self) -> bool {
        matches!(self, CodeModel::Large { .. })
    }

    /// Whether a global belongs to the data that lies beyond the 2 GiB.
    pub fn is_large_data(self, module: &Module, global: &Global) -> bool {
        let Some(variable) = global.as_variable().filter(|_| global.thread_local.is_none()) else { return false };
        match (variable.code_model, self) {
            (Some(stated), _) => stated == llc_ir::CodeModel::Large,
            (None, CodeModel::Small) => false,
            (None, CodeModel::Medium { threshold } | CodeModel::Large { threshold }) => {
                // A declaration without a size is that of an array of any length.
                module.checked_size_of(global.value_type).is_none_or(|size| size > threshold || size == 0)
            }
        }
    }
}

/// Which functions keep a frame pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FramePointer {
    /// Only those that cannot do without.
    #[default]
    None,
    NonLeaf,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegisterAllocator {
    Fast,
    Basic,
    Greedy,
    Pbqp,
    Ion,
}

/// Which registers `post-RA-sched` may rename, so that a later write to one need not wait.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AntiDependences {
    None,
    /// Those that lengthen the critical path.
    #[default]
    Critical,
    All,
}

/// A set of a target's instruction-set extensions. The target names the bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Features(pub u128);

impl Features {
    pub const NONE: Features = Features(0);

    pub const fn contains(self, other: Features) -> bool {
        self.0 & other.0 == other.0
    }

    pub const fn union(self, other: Features) -> Features {
        Features(self.0 | other.0)
    }

    pub const fn without(self, other: Features) -> Features {
        Features(self.0 & !other.0)
    }
}

impl BitOr for Features {
    type Output = Features;

    fn bitor(self, other: Features) -> Features {
        self.union(other)
    }
}

impl BitOrAssign for Features {
    fn bitor_assign(&mut self, other: Features) {
        *self = self.union(other);
    }
}

/// The command line, as the module's flags and the function's attributes amend it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub level: OptLevel,
    pub features: Features,
    /// The core to tune for, unless that is the generic one.
    pub processor: Option<&'static Processor>,
    pub broken_anti_dependences: AntiDependences,
    pub relocation_model: RelocationModel,
    pub code_model: CodeModel,
    pub frame_pointer: FramePointer,
    /// Without one, the level chooses.
    pub chosen_allocator: Option<RegisterAllocator>,
    /// In place of the usual alignment of hot loops.
    pub loop_align: Option<Align>,
    /// Call library functions through the global offset table.
    pub library_calls_use_got: bool,
    /// Make `unreachable` trap.
    pub trap_unreachable: bool,
    /// But not behind a call that does not return.
    pub no_trap_after_noreturn: bool,
    /// Give `fastcc` the guarantee of `tailcc`.
    pub guaranteed_tail_calls: bool,
    /// Mark where indirect branches may land, for processors that check it.
    pub protects_branches: bool,
    /// Leave the stack of return addresses intact, for processors that keep one.
    pub protects_returns: bool,
    /// Let a fault stand for a check that is marked `make.implicit`.
    pub folds_null_checks: bool,
    /// Do not list the registers that are live behind a patch point.
    pub omits_live_outs: bool,
    /// Run the machine verifier after every pass, and the allocation checker.
    pub verify: bool,
    /// The function may be looked at between any two passes, so none does the work of the next.
    pub is_observed: bool,
    pub limits: Limits,
}

impl Options {
    pub fn is_position_independent(&self) -> bool {
        self.relocation_model != RelocationModel::Static
    }

    pub fn allocator(&self) -> RegisterAllocator {
        let default = if self.optimizes() { RegisterAllocator::Greedy } else { RegisterAllocator::Fast };
        self.chosen_allocator.unwrap_or(default)
    }

    pub fn optimizes(&self) -> bool {
        self.level > OptLevel::O0
    }
}
