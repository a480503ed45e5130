//! Runs jobs on several threads, and hands their results over in the jobs' own order.
//!
//! The calling thread works too, and between its jobs takes in the results that are next in line. So the join overlaps
//! with the work, and neither the output nor which failure is reported depends on timing.

use std::cmp::Reverse;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use crate::job_slots::JobSlots;

/// Only the pages that are touched cost anything.
const STACK_BYTES: usize = 32 << 20;

/// The work, in instructions, that makes up for starting a thread.
const INSTRUCTIONS_PER_THREAD: usize = 1000;

/// A job that is more than this part of one thread's share is started early.
const LARGE_JOB_DIVISOR: usize = 32;

pub trait Work: Sync {
    /// What a thread keeps from one job to the next.
    type State;
    type Summary: Send;
    type Output: Send;

    fn start(&self) -> Self::State;
    fn run(&self, state: &mut Self::State, job: usize) -> Self::Output;
    fn finish(&self, state: Self::State) -> Self::Summary;

    /// Where the threads besides the caller's come from.
    fn job_slots(&self) -> &JobSlots {
        &JobSlots::Unlimited
    }
}

/// A thread whose stack holds the deepest nesting that the readers take.
pub fn thread() -> thread::Builder {
    thread::Builder::new().stack_size(STACK_BYTES)
}

/// Runs the jobs that `order` lists, until `take` fails. They start in that order, so one may wait for an earlier one.
/// Returns a summary for each thread.
pub fn run<W: Work, E>(
    work: &W,
    order: &[usize],
    threads: usize,
    mut take: impl FnMut(W::Output) -> Result<(), E>,
) -> Result<Vec<W::Summary>, E> {
    let started = AtomicUsize::new(0);
    let next_job = || order.get(started.fetch_add(1, Ordering::Relaxed)).copied();

    let mut waiting: Vec<Option<W::Output>> = order.iter().map(|_| None).collect();
    let mut taken = 0;
    let mut deliver = |(job, output)| {
        waiting[job] = Some(output);
        while let Some(output) = waiting.get_mut(taken).and_then(Option::take) {
            taken += 1;
            take(output).inspect_err(|_| started.store(order.len(), Ordering::Relaxed))?;
        }
        Ok(())
    };

    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel::<(usize, W::Output)>();
        let spawn = || {
            let (slot, sender) = (work.job_slots().try_take()?, sender.clone());
            let help = move || {
                let (_slot, mut state) = (slot, work.start());
                while let Some(job) = next_job() {
                    _ = sender.send((job, work.run(&mut state, job)));
                }
                work.finish(state)
            };
            thread().spawn_scoped(scope, help).ok()
        };
        let (mut helpers, mut state) = (Vec::new(), work.start());
        while let Some(job) = next_job() {
            // Slots come free as the other jobs of a build end. Until then, the threads that there are do all the work.
            while helpers.len() + 1 < threads
                && started.load(Ordering::Relaxed) < order.len()
                && let Some(helper) = spawn()
            {
                helpers.push(helper);
            }
            deliver((job, work.run(&mut state, job)))?;
            receiver.try_iter().try_for_each(&mut deliver)?;
        }
        drop(sender);
        receiver.iter().try_for_each(&mut deliver)?;
        let join = |helper: thread::ScopedJoinHandle<_>| {
            helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        Ok(helpers.into_iter().map(join).chain([work.finish(state)]).collect())
    })
}

pub fn thread_count(requested: Option<NonZero<usize>>, sizes: &[usize]) -> usize {
    let automatic = || match sizes.iter().sum::<usize>() / INSTRUCTIONS_PER_THREAD {
        0 | 1 => 1,
        worthwhile => std::thread::available_parallelism().map_or(1, NonZero::get).min(worthwhile),
    };
    requested.map_or_else(automatic, NonZero::get).min(sizes.len())
}

/// The large jobs first, so that no thread is left alone with one at the end, and then the others in order.
pub fn schedule(sizes: &[usize], threads: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    if threads > 1 {
        let large = sizes.iter().sum::<usize>() / threads / LARGE_JOB_DIVISOR;
        order.sort_by_key(|&job| Reverse(sizes[job].max(large)));
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Square;

    impl Work for Square {
        type State = usize;
        type Summary = usize;
        type Output = usize;

        fn start(&self) -> usize {
            0
        }

        fn run(&self, jobs_done: &mut usize, job: usize) -> usize {
            *jobs_done += 1;
            job * job
        }

        fn finish(&self, jobs_done: usize) -> usize {
            jobs_done
        }
    }

    #[test]
    fn large_jobs_start_first_and_the_rest_keep_their_order() {
        assert_eq!(schedule(&[2, 1, 500, 3, 900], 2), [4, 2, 0, 1, 3]);
        assert_eq!(schedule(&[2, 1, 500, 3, 900], 1), [0, 1, 2, 3, 4]);
    }

    #[test]
    fn results_and_failures_come_in_the_order_of_the_jobs() {
        let sizes: Vec<usize> = (0..100).map(|job| job * job * job).collect();
        for threads in [1, 2, 7] {
            let (order, mut squares) = (schedule(&sizes, threads), Vec::new());
            let counts = run(&Square, &order, threads, |square| {
                squares.push(square);
                Ok::<(), ()>(())
            });
            assert_eq!(counts.unwrap().iter().sum::<usize>(), 100);
            assert_eq!(squares, (0..100).map(|job| job * job).collect::<Vec<_>>());
            assert_eq!(run(&Square, &order, threads, |square| if square < 50 { Ok(()) } else { Err(square) }), Err(64));
        }
    }
}
