//! The `cargo llc` command.

fn main() -> std::process::ExitCode {
    llc_cargo::main()
}
