//! The library, as its users see it.

use std::process::Command;

use llc_rs::{DiagnosticKind, Error, ErrorKind, Options, Output, compile, compile_with};

const TWO_FUNCTIONS: &str = "define i32 @twice(i32 %x) {\n  %y = mul i32 %x, 2\n  ret i32 %y\n}\n\
                             define i32 @answer() {\n  %a = call i32 @twice(i32 21)\n  ret i32 %a\n}\n";

/// The verifier would refuse the use before the definition, which the translator does not expect.
const BREAKS_A_PASS: &str = "@unused = global i8 1\n@used = global i32 2\n\
                             define void @other() {\n  ret void\n}\n\
                             define i32 @broken() {\n  %a = add i32 %b, 1\n  %b = load i32, ptr @used\n  ret i32 %a\n}\n";

mod example {
    include!("../examples/library.rs");

    pub fn run() {
        main().unwrap();
    }
}

fn options(flags: &str) -> Options {
    Options::from_flags(["-mtriple=x86_64"].into_iter().chain(flags.split_whitespace())).unwrap()
}

fn text(output: &Output) -> &str {
    str::from_utf8(output.bytes()).unwrap()
}

#[test]
fn the_output_is_that_of_the_command() {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("a.ll");
    std::fs::write(&input, TWO_FUNCTIONS).unwrap();
    for flags in ["", "-O3 -filetype=obj", "-O0 -march=aarch64 -filetype=obj", "-stop-after=greedy", "-filetype=null"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_llc-rs"));
        let run =
            command.args(["-mtriple=x86_64", "-o", "-"]).args(flags.split_whitespace()).arg(&input).output().unwrap();
        assert!(run.status.success());
        assert_eq!(compile(TWO_FUNCTIONS, &options(flags)).unwrap().into_bytes(), run.stdout, "{flags}");
    }
}

#[test]
fn the_example_runs_and_is_that_of_the_manual() {
    example::run();
    let (_, code) = include_str!("../examples/library.rs").split_once("\n\n").unwrap();
    assert!(include_str!("../docs/library.md").contains(code));
}

#[test]
fn mir_is_resumed() {
    let stopped = compile(TWO_FUNCTIONS, &options("-stop-after=finalize-isel")).unwrap();
    let resumed = compile(stopped.bytes(), &options("-x mir -start-after=finalize-isel")).unwrap();
    assert_eq!(text(&resumed), text(&compile(TWO_FUNCTIONS, &options("")).unwrap()));
}

#[test]
fn an_error_has_its_place_and_what_came_before() {
    let error = compile("define i32 @f() {\n  ret i32 %nope\n}", &options("-mcpu=abacus")).unwrap_err();
    assert_eq!((error.kind(), error.line_and_column(), error.function()), (ErrorKind::Input, Some((2, 11)), Some("f")));
    assert_eq!(error.to_string(), "2:11: in function 'f': use of undefined value '%nope'");
    assert!(error.diagnostics()[0].to_string().contains("abacus") && error.reproducer().is_none());

    let error = compile(b"BC\xc0\xde\x35\x14", &options("")).unwrap_err();
    assert_eq!((error.kind(), error.line_and_column()), (ErrorKind::Input, None));
}

#[test]
fn warnings_and_reports_are_returned() {
    let output = compile(TWO_FUNCTIONS, &options("-fp-contract=fast -print-after=greedy -stats")).unwrap();
    let kinds: Vec<_> = output.diagnostics().iter().map(|diagnostic| diagnostic.kind()).collect();
    assert_eq!(
        kinds,
        [DiagnosticKind::Warning, DiagnosticKind::Report, DiagnosticKind::Report, DiagnosticKind::Report]
    );
    assert!(output.diagnostics()[2].to_string().contains("Machine code for function answer"));
}

#[test]
fn what_would_touch_files_is_refused() {
    let flags = [
        "a.ll",
        "@flags",
        "-o=a.o",
        "-help",
        "-mcpu=help",
        "-dump-html=a.html",
        "-pass-remarks-output=a.yaml",
        "-dot-machine-cfg",
        "-x=mir -run-pass=dot-machine-cfg",
    ];
    for flags in flags {
        let error = Options::from_flags(flags.split(' ')).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Options);
        assert!(error.to_string().starts_with("only the command takes"), "{flags}: {error}");
    }
    let error = compile(r#"module asm ".incbin \22Cargo.toml\22""#, &options("")).unwrap_err();
    assert!(error.to_string().contains("only the command reads"));
}

#[test]
fn wrong_flags_are_errors_of_the_options() {
    assert!(Options::from_flags(["-filetpe=obj"]).unwrap_err().to_string().contains("Did you mean '-filetype'?"));
    for flags in ["-march=vax", "-stop-after=nothing"] {
        assert_eq!(compile(TWO_FUNCTIONS, &options(flags)).unwrap_err().kind(), ErrorKind::Options);
    }
}

#[test]
fn the_callback_sees_each_pass_and_changes_nothing() {
    let (options, mut steps) = (options("-O3 -j4 -filetype=obj"), Vec::new());
    let output = compile_with(TWO_FUNCTIONS, &options, |step| {
        steps.push((step.function().to_owned(), step.pass().to_owned(), step.text()));
    });
    assert_eq!(output.unwrap().bytes(), compile(TWO_FUNCTIONS, &options).unwrap().bytes());

    let listing = compile("", &self::options("-O3 -debug-pass=Arguments")).unwrap().diagnostics()[0].to_string();
    let passes = || listing.split_whitespace().filter_map(|word| word.strip_prefix('-'));
    let expected = ["twice", "answer"].into_iter().flat_map(|function| passes().map(move |pass| (function, pass)));
    assert!(steps.iter().map(|(function, pass, _)| (&**function, &**pass)).eq(expected));
    assert!(steps[0].2.contains("%y = mul i32 %x, 2"));
    assert!(steps.last().unwrap().2.contains("Machine code for function answer"));
}

#[test]
fn a_panic_of_the_callback_reaches_the_caller() {
    let run = || compile_with(TWO_FUNCTIONS, &options(""), |_| std::panic::panic_any(7_u8));
    assert_eq!(std::panic::catch_unwind(run).unwrap_err().downcast_ref(), Some(&7_u8));
}

#[test]
fn an_internal_error_is_returned_with_a_reproducer() {
    let options = options("-disable-verify");
    let error = compile(BREAKS_A_PASS, &options).unwrap_err();
    assert_eq!((error.kind(), error.function()), (ErrorKind::Internal, Some("broken")));
    let reproducer = error.reproducer().unwrap();
    assert!(reproducer.contains("@used = external global i32"), "{reproducer}");
    assert!(!reproducer.contains("@unused") && !reproducer.contains("@other"), "{reproducer}");
    assert_eq!(compile(reproducer, &options).unwrap_err().to_string(), error.to_string());
}

#[test]
fn threads_with_small_stacks_compile_deep_input_at_once() {
    const DEPTH: usize = 250;
    let module =
        format!("{TWO_FUNCTIONS}@deep = global {}i64 1{}", "i64 add (i64 1, ".repeat(DEPTH), ")".repeat(DEPTH));
    let options = options("-j2");
    let outputs: Vec<Result<Output, Error>> = std::thread::scope(|scope| {
        let small = || std::thread::Builder::new().stack_size(32 << 10);
        let threads: Vec<_> = (0..4).map(|_| small().spawn_scoped(scope, || compile(&module, &options))).collect();
        threads.into_iter().map(|thread| thread.unwrap().join().unwrap()).collect()
    });
    let first = text(outputs[0].as_ref().unwrap());
    assert!(first.contains(".quad\t251"));
    assert!(outputs.iter().all(|output| text(output.as_ref().unwrap()) == first));
}
