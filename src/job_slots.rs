//! Whether another thread may be started, when the command is one job of a parallel build.
//!
//! make and cargo keep a token for each idle core in a pipe, their *jobserver*. The process has one job slot by being
//! run, and each further thread holds a token. None is ever waited for: the first thread does the work meanwhile.

use jobserver::{Acquired, Client, FromEnvErrorKind};

pub enum JobSlots {
    /// There is no jobserver.
    Unlimited,
    Shared(Client),
    /// There is one, but out of reach, as for a recipe that make does not take to be recursive.
    Withheld,
}

/// The right to run a thread. Dropping it gives the token back.
pub struct JobSlot {
    _token: Option<Acquired>,
}

impl JobSlots {
    /// Only a `main` may call this, and before it opens any file.
    #[expect(unsafe_code, reason = "the environment names file descriptors by number")]
    pub fn from_environment() -> JobSlots {
        // SAFETY: nothing in the process owns a descriptor yet, so those that are open are inherited. They are checked
        // to be pipes, and are only duplicated.
        match unsafe { Client::from_env_ext(true) }.client {
            Ok(client) => JobSlots::Shared(client),
            Err(error) => match error.kind() {
                FromEnvErrorKind::NoEnvVar | FromEnvErrorKind::NoJobserver => JobSlots::Unlimited,
                _ => JobSlots::Withheld,
            },
        }
    }

    pub fn try_take(&self) -> Option<JobSlot> {
        match self {
            JobSlots::Unlimited => Some(JobSlot { _token: None }),
            JobSlots::Shared(client) => client.try_acquire().ok()?.map(|token| JobSlot { _token: Some(token) }),
            JobSlots::Withheld => None,
        }
    }
}
