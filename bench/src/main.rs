//! The benchmark: compiles modules with llc-rs and with a reference, and reports the ratios.

mod chart;
mod measure;
mod report;

use std::path::PathBuf;
use std::process::ExitCode;

use crate::measure::Setup;
use crate::report::Row;

const USAGE: &str = "\
usage: llc-bench [options] MODULE...

  --llc PATH        the compiler under test (target/release/llc-rs)
  --reference PATH  the one to compare with (llc-22)
  --flags FLAGS     for both (-O3)
  --rounds N        how often each thing is timed; the least time counts (3)
  --run             also link each module, which must have a main, and time it
  --chart FILE      draw the compile and run times as SVG";

type Result<T> = std::result::Result<T, String>;

struct Options {
    compiler: String,
    reference: String,
    setup: Setup,
    chart: Option<PathBuf>,
    modules: Vec<PathBuf>,
}

impl Options {
    fn parse(mut arguments: impl Iterator<Item = String>) -> Option<Options> {
        let mut options = Options {
            compiler: "target/release/llc-rs".into(),
            reference: "llc-22".into(),
            setup: Setup { flags: "-O3".into(), rounds: 3, runs_programs: false },
            chart: None,
            modules: Vec::new(),
        };
        while let Some(argument) = arguments.next() {
            match &argument[..] {
                "--llc" => options.compiler = arguments.next()?,
                "--reference" => options.reference = arguments.next()?,
                "--flags" => options.setup.flags = arguments.next()?,
                "--rounds" => options.setup.rounds = arguments.next()?.parse().ok().filter(|&rounds| rounds > 0)?,
                "--run" => options.setup.runs_programs = true,
                "--chart" => options.chart = Some(arguments.next()?.into()),
                _ if argument.starts_with('-') => return None,
                _ => options.modules.push(argument.into()),
            }
        }
        (!options.modules.is_empty()).then_some(options)
    }
}

fn main() -> ExitCode {
    let Some(options) = Options::parse(std::env::args().skip(1)) else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    match run(&options) {
        Ok(()) => ExitCode::SUCCESS,
        Err(reason) => {
            eprintln!("llc-bench: {reason}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<()> {
    println!("{}", report::HEADING);
    let mut rows = Vec::new();
    for module in &options.modules {
        let [ours, theirs] = options.setup.measure(module, [&options.compiler, &options.reference])?;
        let row = Row::new(&module.file_stem().unwrap_or_default().to_string_lossy(), &ours, &theirs);
        println!("{row}");
        rows.push(row);
    }
    println!("{}", Row::geometric_mean(&rows));
    let Some(path) = &options.chart else { return Ok(()) };
    std::fs::write(path, chart::draw(&rows, &options.reference)).map_err(|error| format!("{}: {error}", path.display()))
}
