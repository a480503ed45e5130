//! The operands that name system registers, barriers and the like.

/// The number of a system register or operation, from the five parts that Arm's manual lists.
pub(crate) const fn system(op0: i64, op1: i64, major: i64, minor: i64, op2: i64) -> i64 {
    op0 << 14 | op1 << 11 | major << 7 | minor << 3 | op2
}

/// For `MRS` and `MSR`.
pub const THREAD_POINTER: i64 = system(3, 3, 13, 0, 2);
pub const FLAGS: i64 = system(3, 3, 4, 2, 0);
pub const FLOAT_CONTROL: i64 = system(3, 3, 4, 4, 0);
pub const FLOAT_STATUS: i64 = system(3, 3, 4, 4, 1);
pub const VIRTUAL_COUNTER: i64 = system(3, 3, 14, 0, 2);

/// For `DMB`: orders all accesses in the inner shareable domain, or those behind loads.
pub const INNER_SHAREABLE: i64 = 11;
pub const INNER_SHAREABLE_LOADS: i64 = 9;

/// For `BTI_FOR`. They may be combined.
pub const CALLS: i64 = 1;
pub const JUMPS: i64 = 2;
