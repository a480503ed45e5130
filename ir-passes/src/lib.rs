//! Analyses and passes on LLVM IR.
