//! Bounds searches one by one, and all of a function's together.

use llc_opt_analysis::Context;

/// The steps that all searches may take, for each instruction of the function and in addition.
const STEPS_PER_INSTRUCTION: usize = 48;
const SPARE_STEPS: usize = 8192;

/// What a search still gets when those are spent.
const LEAST_STEPS: usize = 24;

pub struct Budget {
    most: usize,
    reserve: usize,
    left: usize,
    /// How many searches have been cut short.
    pub capped: usize,
}

impl Budget {
    pub fn new(context: &Context, most: usize) -> Budget {
        let reserve = STEPS_PER_INSTRUCTION * context.function.instruction_count() + SPARE_STEPS;
        Budget { most: context.cap(most), reserve, left: 0, capped: 0 }
    }

    pub fn start_search(&mut self) {
        self.reserve += self.left;
        self.left = self.most.min(self.reserve.max(LEAST_STEPS));
        self.reserve = self.reserve.saturating_sub(self.left);
    }

    /// `None` if the search must give up.
    #[inline]
    pub fn step(&mut self) -> Option<()> {
        self.left = self.left.checked_sub(1)?;
        self.capped += usize::from(self.left == 0);
        Some(())
    }
}
