//! What a compilation tells besides its output: warnings, dumps, times and counts.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::{Duration, Instant};

use llc_ir::{Statistic, Statistics};

pub trait Listener: Sync {
    fn warn(&self, message: &str);

    /// Takes a dump or a table, in whole lines.
    fn report(&self, text: &str);
}

/// The times and counts of one thread, or of several together.
pub struct Measurements {
    /// `None` unless times are wanted, so that otherwise no clock is read.
    times: Option<BTreeMap<&'static str, Duration>>,
    counts: BTreeMap<&'static Statistic, u64>,
}

impl Measurements {
    pub fn new(takes_times: bool) -> Measurements {
        Measurements { times: takes_times.then(BTreeMap::new), counts: BTreeMap::new() }
    }

    pub fn start(&self) -> Option<Instant> {
        self.times.is_some().then(Instant::now)
    }

    pub fn stop(&mut self, activity: &'static str, start: Option<Instant>) {
        if let Some(start) = start {
            self.add_time(activity, start.elapsed());
        }
    }

    fn add_time(&mut self, activity: &'static str, time: Duration) {
        *self.times.get_or_insert_default().entry(activity).or_default() += time;
    }

    pub fn count(&mut self, statistics: &Statistics) {
        statistics.iter().for_each(|(statistic, count)| *self.counts.entry(statistic).or_default() += count);
    }

    pub fn merge(&mut self, other: Measurements) {
        other.times.into_iter().flatten().for_each(|(activity, time)| self.add_time(activity, time));
        other.counts.into_iter().for_each(|(statistic, count)| *self.counts.entry(statistic).or_default() += count);
    }

    /// The times of all threads added up, slowest first. `elapsed` is that of the whole run.
    pub fn time_table(&self, elapsed: Duration) -> String {
        let mut rows: Vec<(&str, Duration)> = self.times.iter().flatten().map(|(&name, &time)| (name, time)).collect();
        rows.sort_by_key(|&(_, time)| Reverse(time));
        let total: Duration = rows.iter().map(|&(_, time)| time).sum();
        rows.push(("Total", total));

        let mut text = heading("Pass execution timing report");
        let (seconds, elapsed) = (total.as_secs_f64(), elapsed.as_secs_f64());
        _ = writeln!(text, "  Total Execution Time: {seconds:.4} seconds ({elapsed:.4} wall clock)\n");
        text += "   ---Wall Time---  --- Name ---\n";
        for (name, time) in rows {
            _ = writeln!(text, "{:9.4} ({:5.1}%)  {name}", time.as_secs_f64(), 100.0 * time.div_duration_f64(total));
        }
        text + "\n"
    }

    pub fn count_table(&self) -> String {
        let width = self.counts.keys().map(|statistic| statistic.pass.len()).max().unwrap_or(0);
        let mut text = heading("... Statistics Collected ...") + "\n";
        for (statistic, count) in &self.counts {
            _ = writeln!(text, "{count:8} {:width$} - {}", statistic.pass, statistic.description);
        }
        text + "\n"
    }
}

fn heading(title: &str) -> String {
    let rule = format!("==={}===", "-".repeat(73));
    format!("{rule}\n{}\n{rule}\n", format!("{title:^79}").trim_end())
}
