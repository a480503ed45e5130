//! What the allocators count for `-stats`, each under its own name.

use llc_ir::{Statistic, Statistics};

macro_rules! counts {
    ($($name:ident: $description:literal,)*) => {
        /// The counts of one function.
        #[derive(Clone, Copy, Default)]
        pub(super) struct Counts {
            $(pub $name: usize,)*
        }

        pub(super) struct Report {
            pub too_large: Statistic,
            allocated: Statistic,
            $($name: Statistic,)*
        }

        impl Report {
            pub const fn of(pass: &'static str) -> Report {
                Report {
                    too_large: Statistic { pass, description: "functions left to the fast allocator" },
                    allocated: Statistic { pass, description: "functions allocated" },
                    $($name: Statistic { pass, description: $description },)*
                }
            }

            pub fn add(&'static self, counts: Counts, statistics: &mut Statistics) {
                statistics.add(&self.allocated, usize::from(counts.unsolved == 0));
                $(statistics.add(&self.$name, counts.$name);)*
            }
        }
    };
}

counts! {
    evicted: "pieces evicted",
    regions: "pieces split into regions",
    spilled: "values spilled everywhere",
    stores: "spills inserted",
    loads: "reloads inserted",
    folded: "spills and reloads folded",
    repeated: "constants rematerialized",
    capped: "splits skipped for lack of time",
    unsolved: "functions left to the basic allocator",
}
