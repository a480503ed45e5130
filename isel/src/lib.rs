//! Instruction selection, as far as all targets share it.
