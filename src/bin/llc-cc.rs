//! The `llc-cc` command.

fn main() -> std::process::ExitCode {
    llc_cc::main(llc_cc::Language::C)
}
