//! The random tester: generates programs whose results are defined, and compares the results of different builds.

mod builds;
mod expression;
mod pipelines;
mod program;
mod structured;
mod types;

use std::ops::Range;
use std::process::ExitCode;

use crate::builds::Build;
use crate::pipelines::Catalogue;
use crate::types::Subset;

const USAGE: &str = "\
usage: llc-random [options] [-- FLAGS...]

Each FLAGS is one build of every program, such as '-O2 -regalloc=fast'. The default is -O0, -O3, -O2 with all
limits at their minimum, -O2 with the passes that work across functions or after allocation, -O2 with those that
schedule, and -O2 -regalloc=other, which takes basic, pbqp and ion in turn.

With --opt, each program is compiled at -O0 as it is, and then after -O3, another level, single passes and passes in
random order, or else after each FLAGS. Three programs in four are then in the style of a C front end.

  --opt PATH        the optimizer under test, such as target/debug/opt-rs
  --singles N       how many single passes each program gets, in turn (8)
  --orders N        how many random orders it gets (4)
  --llc PATH        the compiler under test (target/debug/llc-rs)
  --oracle PATH     another compiler that takes llc's flags, such as llc-22 or llc-cranelift, which must agree
  --targets A,B     the architectures (the host's); the others run under QEMU
  --seeds FROM..TO  the programs (0..20)
  --subset NAME     the types: plain, scalar (odd widths too) or all (wider integers and vectors too; the default)
  --print           writes the first program to standard output instead";

const DEFAULT_FLAGS: &[&str] = &[
    "-O0",
    "-O3",
    "-O2 -minimal-limits -relocation-model=static",
    "-O2 -enable-ipra -enable-machine-outliner -enable-pass=machinelicm,machine-latecleanup \
     -enable-pass=early-tailduplication,localstackalloc",
    "-O2 -enable-pass=early-ifcvt,machine-combiner,lrshrink,machine-scheduler,post-RA-sched,postmisched,break-false-deps",
    "-O2 -regalloc=other",
];

/// What `-regalloc=other` stands for, in turn.
const OTHER_ALLOCATORS: [&str; 3] = ["-regalloc=basic", "-regalloc=pbqp", "-regalloc=ion"];

struct Options {
    compiler: String,
    optimizer: Option<String>,
    singles: usize,
    orders: usize,
    oracle: Option<String>,
    targets: String,
    seeds: Range<u64>,
    subset: Subset,
    prints: bool,
    flags: Vec<String>,
}

impl Options {
    fn parse(mut arguments: impl Iterator<Item = String>) -> Option<Options> {
        let mut options = Options {
            compiler: "target/debug/llc-rs".into(),
            optimizer: None,
            singles: 8,
            orders: 4,
            oracle: None,
            targets: std::env::consts::ARCH.into(),
            seeds: 0..20,
            subset: Subset::All,
            prints: false,
            flags: Vec::new(),
        };
        while let Some(name) = arguments.next() {
            match &name[..] {
                "--llc" => options.compiler = arguments.next()?,
                "--opt" => options.optimizer = Some(arguments.next()?),
                "--singles" => options.singles = arguments.next()?.parse().ok()?,
                "--orders" => options.orders = arguments.next()?.parse().ok()?,
                "--oracle" => options.oracle = Some(arguments.next()?),
                "--targets" => options.targets = arguments.next()?,
                "--seeds" => options.seeds = parse_range(&arguments.next()?)?,
                "--subset" => options.subset = parse_subset(&arguments.next()?)?,
                "--print" => options.prints = true,
                "--" => options.flags = arguments.by_ref().collect(),
                _ => return None,
            }
        }
        Some(options)
    }

    fn program(&self, seed: u64) -> String {
        let is_structured = self.optimizer.is_some() && !seed.is_multiple_of(4);
        if is_structured { structured::generate(seed, self.subset) } else { program::generate(seed, self.subset) }
    }

    /// Each with the optimizer's command, if there is one, and the compiler's flags.
    fn ways(&self, seed: u64, catalogue: Option<&Catalogue>) -> Vec<(Option<String>, String)> {
        let given = Some(self.flags.clone()).filter(|flags| !flags.is_empty());
        if let (Some(optimizer), Some(catalogue)) = (&self.optimizer, catalogue) {
            let ways = given.unwrap_or_else(|| catalogue.choose(seed, self.singles, self.orders));
            let commands = ways.iter().map(|flags| Some(format!("{optimizer} -verify-each {flags}")));
            return [None].into_iter().chain(commands).map(|command| (command, "-O0".into())).collect();
        }
        let allocator = OTHER_ALLOCATORS[seed as usize % OTHER_ALLOCATORS.len()];
        let ways = given.unwrap_or_else(|| DEFAULT_FLAGS.iter().map(|&flags| flags.into()).collect());
        ways.iter().map(|it| (None, it.replace("-regalloc=other", allocator) + " -verify-machineinstrs")).collect()
    }

    fn builds(&self, seed: u64, catalogue: Option<&Catalogue>) -> Vec<Build> {
        let oracle = |compiler: &String| Build {
            compiler: compiler.clone(),
            target: std::env::consts::ARCH.into(),
            flags: "-O1".into(),
            may_fail: self.subset == Subset::All,
            optimizer: None,
        };
        let mut builds: Vec<_> = self.oracle.iter().map(oracle).collect();
        for target in self.targets.split(',') {
            builds.extend(self.ways(seed, catalogue).into_iter().map(|(optimizer, flags)| Build {
                compiler: self.compiler.clone(),
                target: target.into(),
                flags,
                may_fail: false,
                optimizer,
            }));
        }
        builds
    }
}

fn parse_range(text: &str) -> Option<Range<u64>> {
    let (start, end) = text.split_once("..")?;
    Some(start.parse().ok()?..end.parse().ok()?)
}

fn parse_subset(name: &str) -> Option<Subset> {
    match name {
        "plain" => Some(Subset::Plain),
        "scalar" => Some(Subset::Scalar),
        "all" => Some(Subset::All),
        _ => None,
    }
}

fn main() -> ExitCode {
    let Some(options) = Options::parse(std::env::args().skip(1)) else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    if options.prints {
        print!("{}", options.program(options.seeds.start));
        return ExitCode::SUCCESS;
    }
    let catalogue = match options.optimizer.as_deref().map(Catalogue::of).transpose() {
        Ok(catalogue) => catalogue,
        Err(reason) => {
            eprintln!("{reason}");
            return ExitCode::from(2);
        }
    };
    let mut failures = 0;
    for seed in options.seeds.clone() {
        if let Err(reason) = check(&options.program(seed), &options.builds(seed, catalogue.as_ref())) {
            println!("seed {seed}: {}", reason.trim_end());
            failures += 1;
        }
    }
    println!("{failures} of {} programs failed", options.seeds.count());
    ExitCode::from(u8::from(failures > 0))
}

fn check(program: &str, builds: &[Build]) -> Result<(), String> {
    let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
    let source = folder.path().join("program.ll");
    std::fs::write(&source, program).map_err(|error| error.to_string())?;
    let mut first: Option<(&Build, String)> = None;
    for build in builds {
        let output = match build.output(&source) {
            Ok(output) => output,
            // LLVM itself cannot compile some conversions of very wide integers.
            Err(_) if build.may_fail => continue,
            Err(reason) => return Err(format!("{}: {reason}", build.describe())),
        };
        let (reference, expected) = first.get_or_insert_with(|| (build, output.clone()));
        if output != *expected {
            let (one, other) =
                expected.lines().zip(output.lines()).find(|(one, other)| one != other).unwrap_or_default();
            return Err(format!("\n  {one}  {}\n  {other}  {}", reference.describe(), build.describe()));
        }
    }
    Ok(())
}
