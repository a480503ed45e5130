//! Spreads independent jobs over threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// The results of `work` in the order of `jobs`. The calling thread is one of the `threads`.
pub fn map<Job: Sync, Done: Send>(jobs: &[Job], threads: usize, work: impl Fn(&Job) -> Done + Sync) -> Vec<Done> {
    let next = AtomicUsize::new(0);
    let take_jobs = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.map_while(|index| Some((index, work(jobs.get(index)?)))).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        // If the system refuses a thread, the others do its share.
        let start = |_| thread::Builder::new().spawn_scoped(scope, take_jobs).ok();
        let workers: Vec<_> = (1..threads.min(jobs.len())).map_while(start).collect();
        let mut results = take_jobs();
        for worker in workers {
            results.extend(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
