//! The ways to optimize a program: the levels, single passes, and passes in random order.

use fastrand::Rng;

use crate::builds::run;
use crate::types::pick;

const LEVELS: &[&str] = &["-O1", "-O2", "-Os", "-Oz", "-O2 -minimal-limits"];
/// What may come first, to put a program into the form in which a pass meets it.
const PREPARATIONS: &[&str] = &[
    "",
    "function(sroa),",
    "function(sroa,simplifycfg,instcombine),",
    "function(sroa,early-cse,simplifycfg,instcombine),cgscc(inline),function(loop-rotate,licm,instcombine),",
];
/// `internalize` keeps `main` only if it is told to, and the others only describe, or need files or a screen.
const LEFT_OUT: &[&str] =
    &["internalize", "dot-", "print", "view-", "polly-view-", "polly-dump-", "polly-export-", "polly-import-"];

struct Pass {
    name: String,
    unit: String,
    switches: Vec<String>,
}

pub struct Catalogue(Vec<Pass>);

impl Catalogue {
    /// The optimizing passes that `-list-passes` names.
    pub fn of(optimizer: &str) -> Result<Catalogue, String> {
        let pass = |line: &str| {
            let mut words = line.split_whitespace().map(String::from);
            let (name, unit) = (words.next()?, words.next()?);
            let parameters = line.strip_suffix('>').and_then(|it| it.rsplit_once(" <")).map_or("", |it| it.1);
            let switches = parameters.split_whitespace().filter(|it| !it.ends_with('=')).map(String::from).collect();
            let is_wanted =
                !matches!(&unit[..], "listing" | "codegen") && !LEFT_OUT.iter().any(|it| name.starts_with(it));
            is_wanted.then_some(Pass { name, unit, switches })
        };
        Ok(Catalogue(run(&[optimizer, "-list-passes"])?.lines().filter_map(pass).collect()))
    }

    /// The flags of each way. Programs with consecutive seeds take the single passes in turn.
    pub fn choose(&self, seed: u64, singles: usize, orders: usize) -> Vec<String> {
        let mut rng = Rng::with_seed(seed);
        let mut ways = vec!["-O3".to_owned(), LEVELS[seed as usize % LEVELS.len()].to_owned()];
        for pass in self.0.iter().cycle().skip(seed as usize * singles % self.0.len()).take(singles) {
            ways.push(format!("-passes=module({}{})", pick(&mut rng, PREPARATIONS), pass.text(&mut rng)));
        }
        for _ in 0..orders {
            let passes: Vec<_> =
                (0..rng.u32(8..40)).map(|_| self.0[rng.usize(..self.0.len())].text(&mut rng)).collect();
            ways.push(format!("-passes=module({}{})", pick(&mut rng, PREPARATIONS), passes.join(",")));
        }
        ways
    }
}

impl Pass {
    /// With some of its switches, on or off.
    fn text(&self, rng: &mut Rng) -> String {
        let setting =
            |switch| pick(rng, &[None, Some(""), Some(""), Some("no-")]).map(|prefix| format!("{prefix}{switch}"));
        let settings: Vec<String> = self.switches.iter().filter_map(setting).collect();
        let parameters = if settings.is_empty() { String::new() } else { format!("<{}>", settings.join(";")) };
        format!("{}({}{parameters})", self.unit, self.name)
    }
}
