//! Fuzzes the reader of bitcode, and all that follows it.

#![no_main]

use libfuzzer_sys::Corpus;

libfuzzer_sys::fuzz_target!(|input: &[u8]| -> Corpus {
    if !input.starts_with(b"BC\xc0\xde") && !input.starts_with(b"\xde\xc0\x17\x0b") {
        return Corpus::Reject;
    }
    llc_fuzz::compile_module(input);
    Corpus::Keep
});
