//! The `llc-c++` command. A binary's name is also a crate's, where `+` is not allowed, so that name is a link to this.

fn main() -> std::process::ExitCode {
    llc_cc::main(llc_cc::Language::Cxx)
}
