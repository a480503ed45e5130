//! Runs jobs side by side, as far as cargo's jobserver has slots to spare.
//!
//! A wrapper owns one slot, that of the rustc it stands for, so it never waits for another to make progress.

use std::num::NonZero;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{OnceLock, mpsc};
use std::thread;

use jobserver::Client;

use crate::Result;

pub struct Jobs(Client);

impl Jobs {
    /// Call it before opening any file. Without a jobserver, as under rustdoc, there is a slot for each core.
    pub fn connect() -> Result<Jobs> {
        // SAFETY: a foreign call, which takes the descriptors that the environment names. It checks that they are
        // pipes, and this process has opened none.
        #[allow(unsafe_code)]
        let inherited = unsafe { Client::from_env_ext(true) }.client;
        let own = |_| Client::new(thread::available_parallelism().map_or(1, NonZero::get) - 1);
        inherited.or_else(own).map(Jobs).map_err(|error| format!("cannot create a jobserver: {error}"))
    }

    /// Lets `command` take slots for its own threads.
    pub fn share_with(&self, command: &mut Command) {
        self.0.configure_make(command);
    }

    /// Starts the jobs in order, and no more after one has failed. The error is that of the earliest.
    pub fn map<T: Sync, R: Send + Sync>(&self, jobs: &[T], work: impl Fn(&T) -> Result<R> + Sync) -> Result<Vec<R>> {
        let results: Vec<OnceLock<Result<R>>> = jobs.iter().map(|_| OnceLock::new()).collect();
        let started = AtomicUsize::new(0);
        let next_job = || Some(started.fetch_add(1, Ordering::Relaxed)).filter(|&job| job < jobs.len());
        self.on_free_slots(jobs.len(), || {
            while let Some(job) = next_job() {
                if results[job].get_or_init(|| work(&jobs[job])).is_err() {
                    started.store(jobs.len(), Ordering::Relaxed);
                }
            }
        });
        results.into_iter().map_while(OnceLock::into_inner).collect()
    }

    /// Runs `worker` here and, until it returns, on a new thread for each slot that comes free, up to `most` in all.
    fn on_free_slots(&self, most: usize, worker: impl Fn() + Sync) {
        let (sender, slots) = mpsc::channel();
        let granted = sender.clone();
        let start_waiting = || self.0.clone().into_helper_thread(move |slot| _ = granted.send(slot.ok())).ok();
        let Some(waiter) = (most > 1).then(start_waiting).flatten() else { return worker() };
        (1..most).for_each(|_| waiter.request_token());
        let worker = &worker;
        thread::scope(|scope| {
            scope.spawn(move || {
                while let Ok(Some(slot)) = slots.recv() {
                    scope.spawn(move || {
                        worker();
                        drop(slot);
                    });
                }
            });
            worker();
            drop(waiter);
            _ = sender.send(None);
        });
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn spare_slots_are_used_and_given_back() {
        let jobs = Jobs(Client::new(2).unwrap());
        let (all_three, running) = (Barrier::new(3), AtomicUsize::new(0));
        let squares = jobs.map(&[1, 2, 3, 4, 5, 6], |number| {
            assert!(running.fetch_add(1, Ordering::SeqCst) < 3);
            all_three.wait();
            running.fetch_sub(1, Ordering::SeqCst);
            Ok(number * number)
        });
        assert_eq!(squares, Ok(vec![1, 4, 9, 16, 25, 36]));
        assert_eq!(jobs.0.available().unwrap(), 2);
    }

    #[test]
    fn work_goes_on_without_a_spare_slot_and_stops_at_a_failure() {
        let started = AtomicUsize::new(0);
        let outcome = Jobs(Client::new(0).unwrap()).map(&[1, 2, 3, 4], |&number| {
            started.fetch_add(1, Ordering::SeqCst);
            if number < 2 { Ok(()) } else { Err(number.to_string()) }
        });
        assert_eq!((outcome, started.into_inner()), (Err("2".into()), 2));
    }
}
