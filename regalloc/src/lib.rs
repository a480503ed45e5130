//! Leaving SSA form and allocating registers.
