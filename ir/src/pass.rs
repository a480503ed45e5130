//! What passes on both IRs have in common: how they report a change, count their work and bound it.

/// What a pass changed, which tells the pass manager which analyses to drop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Changed {
    #[default]
    Nothing,
    /// Instructions changed; blocks and edges are as they were.
    Instructions,
    ControlFlow,
}

impl Changed {
    pub fn instructions_if(changed: bool) -> Changed {
        if changed { Changed::Instructions } else { Changed::Nothing }
    }

    pub fn control_flow_if(changed: bool) -> Changed {
        if changed { Changed::ControlFlow } else { Changed::Nothing }
    }
}

impl std::ops::BitOr for Changed {
    type Output = Changed;

    fn bitor(self, other: Changed) -> Changed {
        self.max(other)
    }
}

impl std::ops::BitOrAssign for Changed {
    fn bitor_assign(&mut self, other: Changed) {
        *self = *self | other;
    }
}

/// Something that a pass counts. Each is a `static`, and is told from others by its address.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Statistic {
    pub pass: &'static str,
    pub description: &'static str,
}

/// The counts of one worker.
#[derive(Debug, Default)]
pub struct Statistics(Vec<(&'static Statistic, u64)>);

impl Statistics {
    pub fn add(&mut self, statistic: &'static Statistic, amount: usize) {
        if amount == 0 {
            return;
        }
        match self.0.iter_mut().find(|(known, _)| std::ptr::eq(*known, statistic)) {
            Some((_, count)) => *count += amount as u64,
            None => self.0.push((statistic, amount as u64)),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'static Statistic, u64)> + '_ {
        self.0.iter().copied()
    }
}

/// Every step that can be superlinear has a cap and a cheaper, correct fallback. Tests lower the caps to reach those.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Limits {
    #[default]
    Normal,
    Minimal,
}

impl Limits {
    /// `normal`, or 1 when the caps are lowered.
    pub fn cap(self, normal: usize) -> usize {
        if self == Limits::Normal { normal } else { 1 }
    }
}
