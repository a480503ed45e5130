//! The readers and the printer, against each other and against LLVM's assembler.

use std::io::Write;
use std::process::{Command, Stdio};

use llc_ir::{Error, MAX_NESTING, print, read};

/// Modules that are written exactly as the printer writes them, and between them use all of the syntax.
const PRINTED: [&str; 4] = [
    include_str!("inputs/instructions.ll"),
    include_str!("inputs/globals.ll"),
    include_str!("inputs/debug.ll"),
    UPGRADED,
];
const OLD: &str = include_str!("inputs/old.ll");
const UPGRADED: &str = include_str!("inputs/upgraded.ll");

fn reprint(input: impl AsRef<[u8]>) -> Result<String, Error> {
    print::module(&read(input.as_ref())?)
}

#[track_caller]
fn assert_reads_as(input: impl AsRef<[u8]>, expected: &str) {
    let printed = reprint(input).unwrap();
    printed.lines().zip(expected.lines()).for_each(|(printed, expected)| assert_eq!(printed, expected));
    assert_eq!(printed, expected);
}

#[track_caller]
fn assert_contains(input: &str, expected: &str) {
    let printed = reprint(input).unwrap();
    assert!(printed.contains(expected), "no '{expected}' in:\n{printed}");
}

/// The bitcode that `tool` makes of `text`, or `None` if the tool is missing.
fn assemble(tool: &str, text: &str) -> Option<Vec<u8>> {
    let Ok(mut child) = Command::new(tool).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn() else {
        assert!(std::env::var_os("LLC_RS_REQUIRE_TOOLS").is_none(), "{tool} is missing");
        // The test runner would hide `eprintln!`.
        std::io::stderr().write_all(format!("skipped a test that needs {tool}\n").as_bytes()).unwrap();
        return None;
    };
    child.stdin.take().unwrap().write_all(with_source_name(text).as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{tool} refuses the module");
    Some(output.stdout)
}

/// The assembler gives a module a name if it has none.
fn with_source_name(text: &str) -> String {
    if text.starts_with("source_filename") { text.into() } else { format!("source_filename = \"a\"\n\n{text}") }
}

#[test]
fn printed_text_reads_back_as_itself() {
    PRINTED.into_iter().for_each(|text| assert_reads_as(text, text));
}

#[test]
fn bitcode_of_llvm_22_holds_what_the_text_does() {
    for text in &PRINTED[..3] {
        let Some(bitcode) = assemble("llvm-as-22", text) else { return };
        assert_reads_as(bitcode, &with_source_name(text));
    }
}

#[test]
fn old_text_is_upgraded() {
    assert_reads_as(OLD, UPGRADED);
}

#[test]
fn bitcode_of_llvm_14_is_upgraded() {
    let Some(bitcode) = assemble("llvm-as-14", OLD) else { return };
    assert_reads_as(bitcode, &with_source_name(UPGRADED));
}

#[test]
fn newer_bitcode_is_refused_by_its_producer() {
    // An identification block with one unabbreviated record, each of whose characters takes two chunks of six bits.
    let producer = b"LLVM99.0.1";
    let characters = producer.iter().flat_map(|&byte| [(u32::from(byte & 31 | 32), 6), (u32::from(byte >> 5), 6)]);
    let header = [(1, 2), (13, 8), (2, 4), (0, 18), (5, 32), (3, 2), (1, 6), (producer.len() as u32, 6)];
    let fields = header.into_iter().chain(characters).chain([(0, 26)]);
    let bits: Vec<u8> = fields.flat_map(|(value, width)| (0..width).map(move |bit| (value >> bit & 1) as u8)).collect();
    let bytes = bits.chunks(8).map(|bits| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit));
    let error = reprint(b"BC\xc0\xde".iter().copied().chain(bytes).collect::<Vec<u8>>()).unwrap_err();
    assert_eq!(error.message(), "bitcode from 'LLVM99.0.1' is not supported: only that of LLVM 14 to 22 is");
}

#[test]
fn the_way_a_file_is_saved_does_not_matter() {
    let text = PRINTED[0];
    assert_reads_as(text.replace('\n', "\r\n"), text);
    assert_reads_as(text.replace('\n', " ; a } \" comment\r"), text);
    assert_reads_as(text.replace('\n', " /* ) */ "), text);
    assert_reads_as(format!("\u{feff}{}", text.replace("  ", "\t").trim_end()), text);
    assert_contains("@größe = global ptr @\"größe\"", r#"@"gr\C3\B6\C3\9Fe" = global ptr @"gr\C3\B6\C3\9Fe""#);
    assert_reads_as("", "");
}

#[test]
fn numbers_have_the_right_bits() {
    for (written, printed) in [
        ("i8 255", "i8 -1"),
        ("i64 18446744073709551615", "i64 -1"),
        ("i64 -9223372036854775808", "i64 -9223372036854775808"),
        ("i130 -18446744073709551616", "i130 -18446744073709551616"),
        ("i128 9223372036854775808", "i128 9223372036854775808"),
        ("i72 u0xFF0000000000000000", "i72 -18446744073709551616"),
        ("i32 s0x0FF", "i32 -1"),
        ("half 0.5", "half 0xH3800"),
        ("bfloat -2.0", "bfloat 0xRC000"),
        ("float 1.25e+2", "float 1.250000e+02"),
        ("double 0.1", "double 1.000000e-01"),
        ("double 0x1", "double 4.940656e-324"),
        ("x86_fp80 1.0", "x86_fp80 0xK3FFF8000000000000000"),
    ] {
        assert_reads_as(format!("@g = global {written}"), &format!("@g = global {printed}\n"));
    }
}

#[test]
fn lenient_forms_get_their_full_spelling() {
    for (statements, expected) in [
        ("%7 = add i8 1, 2\n add i8 %7, 3\n br label %20\n 20:", "%2 = add i8 %1, 3\n  br label %3"),
        ("%v = load i32* %p", "%v = load i32, ptr %p, align 4"),
        ("%q = getelementptr i16* %p, i32 1", "%q = getelementptr i16, ptr %p, i32 1"),
        ("call void (i8*)* @f(i8* %p)", "call void @f(ptr %p)"),
        ("call void %p(i64* sret %p)", "call void %p(ptr sret(i64) %p)"),
        ("%m = call i8 @llvm.smax(i8 1, i8 2)", "%m = call i8 @llvm.smax(i8 1, i8 2)"),
        ("%t = call i64 @llvm.x86.rdtsc()", "declare i64 @llvm.x86.rdtsc()"),
        ("%z = call i8 @llvm.ctlz.i8(i8 1)", "@llvm.ctlz(i8 1, i1 false)"),
        ("call void @llvm.memset.p0i8.i8(i8* %p, i8 0, i8 9, i32 8, i1 0)", "(ptr align 8 %p, i8 0, i8 9, i1 false)"),
        ("call void @llvm.lifetime.end(i64 1, ptr %p)", "{\n  ret void"),
        ("call void %p() \"no-frame-pointer-elim\"=\"true\"", "{ \"frame-pointer\"=\"all\" }"),
    ] {
        assert_contains(&format!("define void @f(ptr %p) {{\n{statements}\nret void\n}}"), expected);
    }
}

#[test]
fn old_function_attributes_keep_their_effect() {
    assert_contains("declare void @f() \"implicit-section-name\"=\"own\"", "section \"own\"");
    assert_contains("declare void @f() #0\nattributes #0 = { cold }\nattributes #0 = { hot }", "#0 = { hot }");
}

#[test]
fn errors_point_at_their_cause() {
    // The position is marked by `§`.
    let in_function = [
        ("ret i8 §%nope", "use of undefined value '%nope'"),
        ("br label §%nope", "use of undefined value '%nope'"),
        ("ret i32 §%x", "'%x' has type 'i8' where 'i32' is expected"),
        ("%a = add i8 §%b, 1\n%b = add i16 1, 1", "'%b' has type 'i16' where 'i8' is expected"),
        ("§%x = add i8 1, 1", "redefinition of '%x'"),
        ("%5 = add i8 1, 1\n§%5 = add i8 1, 1", "'%5' is out of order: the next free number is 6"),
        ("§%s = store i8 1, ptr null", "an instruction without a result cannot have a name"),
        ("add i8 1, 1\n§next:", "the block before this does not end in a terminator"),
        ("§ad i8 1, 1", "expected an instruction, found 'ad'"),
        ("add §exact i8 1, 1", "expected a type, found 'exact'"),
        ("call i8 (i8) §@f(i16 1)", "the arguments do not match 'i8 (i8)'"),
        ("call void §@llvm.nothing()", "use of undefined value '@llvm.nothing'"),
        ("ret i8 1, !note §!4", "use of undefined metadata '!4'"),
        ("ret ptr blockaddress(@f, §%x)", "the function has no block '%x'"),
    ];
    let at_top_level = [
        ("@g = global i8 0\n§@g = global i8 1", "redefinition of '@g'"),
        ("@g = global float §0.1", "'float' cannot hold this number exactly"),
        ("@g = global ptr §0", "an integer cannot have type 'ptr'"),
        ("@g = global [2 x i8] §[i8 1]", "'[2 x i8]' has 2 members, not 1"),
        ("@g = global ptr §@h\n@h = addrspace(1) global i8 0", "'@h' has type 'ptr addrspace(1)' where 'ptr'"),
        ("@g = global i8 0, align §3", "an alignment must be a power of two"),
        ("@g = global [1 x i8] c§\"a", "this string is never closed"),
        ("define void @f() §{\nret void", "this '{' is never closed"),
        ("§%t = type { i8, [1 x %t] }", "this structure contains itself"),
        ("@g = external global §i0", "an integer has from 1 to 8388608 bits"),
        ("!0 = §!DILocation(line: 1)", "'DILocation' needs the field 'scope'"),
        ("target datalayout = §\"e-q\"", "malformed data layout component 'q'"),
        ("§#include <stdio.h>", "the input is not LLVM IR, and looks like C or C++ source"),
    ];
    let functions = in_function.map(|(text, message)| (format!("define i8 @f(i8 %x) {{\n{text}\n}}"), message));
    for (marked, message) in functions.into_iter().chain(at_top_level.map(|(text, message)| (text.into(), message))) {
        let error = reprint(marked.replace('§', "")).unwrap_err();
        assert!(error.message().starts_with(message), "{marked}: {error}");
        assert_eq!(error.position().map(|position| position.0 as usize), marked.find('§'), "{marked}");
    }
}

#[test]
fn other_kinds_of_file_are_named() {
    for (start, what) in [(&b"\x7fELF\x02"[..], "object"), (b"!<arch>\n", "archive"), (b"\xff\xfe;\0", "UTF-16")] {
        assert!(reprint(start).unwrap_err().message().contains(what));
    }
}

#[test]
fn nesting_is_bounded() {
    let nest = |open: &str, core: &str, close: &str, depth| open.repeat(depth) + core + &close.repeat(depth);
    let modules = |depth: usize| {
        let chain: String = (0..depth).map(|link| format!("%t{link} = type {{ %t{} }}\n", link + 1)).collect();
        [
            format!("@g = external global {}", nest("[1 x ", "i8", "]", depth)),
            format!("@g = external global {}", nest("i8 (", "i8", ")*", depth)),
            format!("@g = global {}", nest("i64 add (i64 1, ", "i64 1", ")", depth)),
            format!("!a = !{{{}}}", nest("!{", "", "}", depth)),
            format!("{chain}%t{depth} = type opaque"),
        ]
    };
    modules(MAX_NESTING as usize).iter().for_each(|text| assert!(reprint(text).is_ok()));
    for text in modules(MAX_NESTING as usize + 1).iter().chain(&modules(50_000)) {
        assert!(reprint(text).unwrap_err().message().contains("256"));
    }
}

/// Cuts each input short and changes one of its bytes, at many places. What still reads must also print.
#[test]
fn damaged_input_gets_an_error_and_no_panic() {
    const STEP: usize = 11;
    let texts = PRINTED[..3].iter().chain([&OLD]).map(|text| text.as_bytes().to_vec());
    for whole in texts.chain(PRINTED[..3].iter().filter_map(|text| assemble("llvm-as-22", text))) {
        let mut refused = 0;
        for at in (0..whole.len()).step_by(STEP) {
            let mut changed = whole.clone();
            changed[at] ^= 1 << (at % 7);
            refused += [&whole[..at], &changed].into_iter().filter(|input| reprint(input).is_err()).count();
        }
        assert!(refused > whole.len() / STEP);
    }
}
