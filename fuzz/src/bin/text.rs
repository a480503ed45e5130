//! Fuzzes the reader of IR text, and all that follows it.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| llc_fuzz::compile_module(input));
