// Compiles a function with the library, and tells how its code shrinks and grows from pass to pass.

use llc_rs::{Error, Options};

const MODULE: &str = "
define i32 @average(i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  %half = sdiv i32 %sum, 2
  ret i32 %half
}";

fn main() -> Result<(), Error> {
    let options = Options::from_flags(["-mtriple=x86_64", "-O3", "-relocation-model=pic"])?;
    let output = llc_rs::compile_with(MODULE, &options, |step| {
        println!("{}: {} lines after {}", step.function(), step.text().lines().count(), step.pass());
    })?;
    for diagnostic in output.diagnostics() {
        eprintln!("{diagnostic}");
    }
    print!("{}", String::from_utf8_lossy(output.bytes()));
    Ok(())
}
