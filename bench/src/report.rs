//! The ratios, as a Markdown table.

use std::fmt;

use crate::measure::Figures;

pub const HEADING: &str = "\
| Module           | Reference | llc-rs    | Speed-up | Threads | Memory | Size | Run time |
|------------------|----------:|----------:|---------:|--------:|-------:|-----:|---------:|";

pub struct Row {
    pub name: String,
    /// Of the reference and of llc-rs, on one core.
    compile_seconds: [f64; 2],
    /// The further speed-up of llc-rs on all cores.
    threads: f64,
    memory: f64,
    size: f64,
    pub run_time: Option<f64>,
}

impl Row {
    pub fn new(name: &str, ours: &Figures, theirs: &Figures) -> Row {
        Row {
            name: name.into(),
            compile_seconds: [theirs.one_core, ours.one_core],
            threads: ours.one_core / ours.all_cores,
            memory: ours.peak_kilobytes / theirs.peak_kilobytes,
            size: ours.code_bytes / theirs.code_bytes,
            run_time: ours.run_time.zip(theirs.run_time).map(|(ours, theirs)| ours / theirs),
        }
    }

    pub fn speedup(&self) -> f64 {
        self.compile_seconds[0] / self.compile_seconds[1]
    }

    pub fn geometric_mean(rows: &[Row]) -> Row {
        let mean =
            |figure: fn(&Row) -> f64| (rows.iter().map(|row| figure(row).ln()).sum::<f64>() / rows.len() as f64).exp();
        Row {
            name: "Geometric mean".into(),
            compile_seconds: [mean(|row| row.compile_seconds[0]), mean(|row| row.compile_seconds[1])],
            threads: mean(|row| row.threads),
            memory: mean(|row| row.memory),
            size: mean(|row| row.size),
            run_time: rows.iter().all(|row| row.run_time.is_some()).then(|| mean(|row| row.run_time.unwrap_or(1.0))),
        }
    }
}

impl fmt::Display for Row {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Row { name, compile_seconds: [theirs, ours], threads, memory, size, run_time } = self;
        let (speedup, run_time) = (self.speedup(), run_time.map(|ratio| format!("{ratio:.2}")).unwrap_or_default());
        write!(out, "| {name:16} | {theirs:7.3} s | {ours:7.3} s | {speedup:8.1} | {threads:7.2} | {memory:6.2} ")?;
        write!(out, "| {size:4.2} | {run_time:>8} |")
    }
}

#[test]
fn the_mean_is_geometric() {
    let figures =
        |time| Figures { one_core: time, all_cores: 0.5, peak_kilobytes: 1.0, code_bytes: time, run_time: None };
    let rows = [2.0, 8.0].map(|time| Row::new("module", &figures(1.0), &figures(time)));
    assert_eq!(
        Row::geometric_mean(&rows).to_string(),
        "| Geometric mean   |   4.000 s |   1.000 s |      4.0 |    2.00 |   1.00 | 0.25 |          |"
    );
}
