//! Puts off the signals that end a process until its temporary files are gone, and passes them on to the running job.
//!
//! This is written against `libc` because a signal that the parent ignores, as under `nohup`, must stay ignored.
#![expect(unsafe_code, reason = "foreign calls: the standard library has no signal handling")]

use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::SeqCst;

use libc::{SIG_DFL, SIG_IGN, SIGHUP, SIGINT, SIGTERM, c_int, sighandler_t};

/// Zero stands for none in both.
static RECEIVED: AtomicI32 = AtomicI32::new(0);
static CHILD: AtomicI32 = AtomicI32::new(0);

pub fn defer() {
    for signal in [SIGHUP, SIGINT, SIGTERM] {
        // SAFETY: the handler uses only atomics and `kill`, which are safe in one.
        unsafe {
            if libc::signal(signal, handle as extern "C" fn(c_int) as sighandler_t) == SIG_IGN {
                libc::signal(signal, SIG_IGN);
            }
        }
    }
}

extern "C" fn handle(signal: c_int) {
    RECEIVED.store(signal, SeqCst);
    forward();
}

fn forward() {
    let (signal, child) = (RECEIVED.load(SeqCst), CHILD.load(SeqCst));
    if signal != 0 && child != 0 {
        // SAFETY: it takes no pointers.
        unsafe { libc::kill(child, signal) };
    }
}

/// The process `child` gets the signals that come during `wait`, or that came before it.
pub fn forward_while<T>(child: u32, wait: impl FnOnce() -> T) -> T {
    CHILD.store(child.cast_signed(), SeqCst);
    forward();
    let outcome = wait();
    CHILD.store(0, SeqCst);
    outcome
}

pub fn is_received() -> bool {
    RECEIVED.load(SeqCst) != 0
}

/// Make and the shell tell an interruption from a failure by how the process ends.
pub fn die_if_received() {
    let signal = RECEIVED.load(SeqCst);
    if signal != 0 {
        // SAFETY: neither takes a pointer.
        unsafe {
            libc::signal(signal, SIG_DFL);
            libc::raise(signal);
        }
    }
}
