//! Inequalities `a <= b + n` over whole numbers, as a graph that can be rolled back. One follows from others if there is
//! a short enough path from `a` to `b`.

use cranelift_entity::SecondaryMap;
use llc_ir::Value;
use smallvec::SmallVec;

/// A value, read as signed or unsigned as its system does, plus a number. Without a value it is that number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Term {
    pub value: Option<Value>,
    pub offset: i128,
}

impl Term {
    pub const fn number(offset: i128) -> Term {
        Term { value: None, offset }
    }

    pub const fn of(value: Value) -> Term {
        Term { value: Some(value), offset: 0 }
    }

    pub const fn plus(self, more: i128) -> Term {
        Term { offset: self.offset + more, ..self }
    }
}

struct Edge {
    from: Option<Value>,
    to: Term,
    /// One more than the index of the previous edge from the same value.
    previous: u32,
}

#[derive(Default)]
pub struct System {
    edges: Vec<Edge>,
    last_edges: SecondaryMap<Value, u32>,
    /// The least that each value can be. These are kept apart, as there would be many edges from 0.
    floors: SecondaryMap<Value, u32>,
}

impl System {
    pub fn mark(&self) -> usize {
        self.edges.len()
    }

    pub fn roll_back(&mut self, mark: usize) {
        for Edge { from, to, previous } in self.edges.drain(mark..).rev() {
            match (from, to.value) {
                (Some(from), _) => self.last_edges[from] = previous,
                (None, to) => to.into_iter().for_each(|to| self.floors[to] = previous),
            }
        }
    }

    /// States that `low <= high`.
    pub fn add(&mut self, low: Term, high: Term) {
        let head = match (low.value, high.value) {
            _ if low.value == high.value => return,
            (Some(from), _) => &mut self.last_edges[from],
            (None, Some(to)) => &mut self.floors[to],
            (None, None) => return,
        };
        let previous = std::mem::replace(head, self.edges.len() as u32 + 1);
        self.edges.push(Edge { from: low.value, to: high.plus(-low.offset), previous });
    }

    fn list(&self, head: u32) -> impl Iterator<Item = &Edge> {
        let edge = |link: u32| link.checked_sub(1).map(|index| &self.edges[index as usize]);
        std::iter::successors(edge(head), move |it| edge(it.previous))
    }

    /// Whether `low <= high` follows, by looking at no more than about `steps` edges.
    pub fn proves(&self, low: Term, high: Term, mut steps: usize) -> bool {
        // Each entry says that `low` is at most this.
        let mut ceilings = SmallVec::<[Term; 16]>::from_elem(low, 1);
        let mut next = 0;
        while let Some(&ceiling) = ceilings.get(next) {
            next += 1;
            if ceiling.value == high.value && ceiling.offset <= high.offset {
                return true;
            }
            let Some(value) = ceiling.value else {
                if self.is_at_least(high, ceiling.offset, steps) {
                    return true;
                }
                continue;
            };
            for edge in self.list(self.last_edges[value]).take(steps) {
                let further = edge.to.plus(ceiling.offset);
                steps -= 1;
                if !ceilings.iter().any(|known| known.value == further.value && known.offset <= further.offset) {
                    ceilings.push(further);
                }
            }
        }
        false
    }

    /// Tries the floors of the term's own value, and then of those that the newest edges put below it.
    fn is_at_least(&self, term: Term, number: i128, steps: usize) -> bool {
        let mut lesser = SmallVec::<[Term; 16]>::from_elem(term, 1);
        let mut recent = self.edges.iter().rev().take(steps).filter(|edge| edge.from.is_some());
        let reaches = |term: Term| {
            let floors = term.value.into_iter().flat_map(|value| self.list(self.floors[value]).take(steps));
            floors.map(|edge| term.offset - edge.to.offset).any(|least| least >= number)
        };
        reaches(term)
            || recent.any(|edge| {
                let Some(above) = lesser.iter().find(|it| it.value.is_some() && it.value == edge.to.value) else {
                    return false;
                };
                let below = Term { value: edge.from, offset: above.offset - edge.to.offset };
                lesser.push(below);
                reaches(below)
            })
    }
}
