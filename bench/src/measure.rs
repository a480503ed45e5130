//! Takes the figures of whole processes.
//!
//! The two sides take turns in each round, so that a machine whose speed drifts treats them alike.

use std::path::Path;
use std::process::{Command, Output};
use std::time::Instant;

use crate::Result;

pub struct Setup {
    pub flags: String,
    pub rounds: u32,
    pub runs_programs: bool,
}

/// Times are in seconds of the clock.
pub struct Figures {
    pub one_core: f64,
    pub all_cores: f64,
    pub peak_kilobytes: f64,
    pub code_bytes: f64,
    pub run_time: Option<f64>,
}

/// The first that this process may use.
fn first_core() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let cores = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:")).unwrap_or("0");
    cores.trim().chars().take_while(char::is_ascii_digit).collect()
}

impl Setup {
    pub fn measure(&self, module: &Path, compilers: [&str; 2]) -> Result<[Figures; 2]> {
        let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
        let path = |name: String| folder.path().join(name).display().to_string();
        let (module, objects) = (module.display().to_string(), [0, 1].map(|side| path(format!("{side}.o"))));
        let core = first_core();
        let compile = |prefix: &[&str], side: usize| {
            let mut command = [prefix, &[compilers[side], &module, "-o", &objects[side]]].concat();
            command.extend(["-relocation-model=pic", "-filetype=obj"].into_iter().chain(self.flags.split_whitespace()));
            run(&command)
        };
        let one_core = self.race(|side| compile(&["taskset", "-c", &core], side))?;
        let all_cores = self.race(|side| compile(&["time", "-f", "%M"], side))?;
        let run_times = self.runs_programs.then(|| self.run_times(&objects)).transpose()?;
        let figures = |side: usize| -> Result<Figures> {
            let report = String::from_utf8_lossy(&all_cores[side].1.stderr);
            let peak = report.lines().last().and_then(|line| line.parse().ok());
            Ok(Figures {
                one_core: one_core[side].0,
                all_cores: all_cores[side].0,
                peak_kilobytes: peak.ok_or("GNU time reported no peak memory")?,
                code_bytes: code_bytes(&String::from_utf8_lossy(&run(&["size", "-A", &objects[side]])?.stdout)),
                run_time: run_times.map(|times| times[side]),
            })
        };
        Ok([figures(0)?, figures(1)?])
    }

    fn run_times(&self, objects: &[String; 2]) -> Result<[f64; 2]> {
        let programs = objects.each_ref().map(|object| format!("{object}.exe"));
        for (object, program) in objects.iter().zip(&programs) {
            run(&["c++", object, "-lm", "-pthread", "-ldl", "-o", program])?;
        }
        let [ours, theirs] = self.race(|side| run(&[&programs[side]]))?;
        if ours.1.stdout != theirs.1.stdout {
            return Err("the two builds print different things".into());
        }
        Ok([ours.0, theirs.0])
    }

    /// The fastest run of each side.
    fn race(&self, step: impl Fn(usize) -> Result<Output>) -> Result<[(f64, Output); 2]> {
        let timed = |side| {
            let start = Instant::now();
            step(side).map(|output| (start.elapsed().as_secs_f64(), output))
        };
        let mut best = [timed(0)?, timed(1)?];
        for side in (1..self.rounds).flat_map(|_| [0, 1]) {
            let next = timed(side)?;
            if next.0 < best[side].0 {
                best[side] = next;
            }
        }
        Ok(best)
    }
}

/// Sums the text sections in what `size -A` prints.
fn code_bytes(table: &str) -> f64 {
    let rows = table.lines().filter(|line| line.starts_with(".text"));
    rows.filter_map(|line| line.split_whitespace().nth(1)?.parse::<f64>().ok()).sum()
}

fn run(command: &[&str]) -> Result<Output> {
    let output = Command::new(command[0]).args(&command[1..]).output();
    let output = output.map_err(|error| format!("{} cannot be run: {error}", command[0]))?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        return Err(format!("'{}' ended with {}\n{}", command.join(" "), output.status, message.trim_end()));
    }
    Ok(output)
}

#[test]
fn only_text_sections_are_code() {
    assert_eq!(code_bytes("a.o  :\nsection size addr\n.text 100 0\n.data 7 0\n.text.cold 20 0\nTotal 127\n"), 120.0);
}
