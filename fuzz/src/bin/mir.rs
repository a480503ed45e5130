//! Fuzzes the reader of MIR and the machine verifier, and the passes that trust them.

#![no_main]

/// The stages of machine code, each with the point at which the pipeline resumes.
const STARTS: [(&str, &str); 10] = [
    ("translated", "-start-after=irtranslator"),
    ("legal", "-start-after=legalizer"),
    ("classified", "-start-after=regbankselect"),
    ("selected", "-start-after=instruction-select"),
    ("no-phis", "-start-after=phi-node-elimination"),
    ("tied", "-start-after=twoaddressinstruction"),
    ("assigned", "-start-after=greedy"),
    ("allocated", "-start-after=virtregrewriter"),
    ("framed", "-start-after=prologepilog"),
    ("expanded", "-start-after=postrapseudos"),
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let text = String::from_utf8_lossy(input);
    let stage = text.lines().find_map(|line| line.strip_prefix("stage:")).unwrap_or_default().trim();
    let start = STARTS.iter().find(|(name, _)| *name == stage).map_or("-start-before=verify", |(_, start)| start);
    llc_fuzz::compile_for_each_target(input, |_| vec!["-x=mir", start]);
});
