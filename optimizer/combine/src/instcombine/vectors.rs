//! Lanes and shuffles. No new kind of shuffle is made of two, since only the target knows which are cheap:
//! `vector-combine` asks it.

use llc_ir::{BinaryOp, CastOp, Constant, Flags, Operation, Type, Value};
use llc_opt_core::Int;
use smallvec::SmallVec;

use super::Combiner;

type Mask = SmallVec<[Option<u32>; 16]>;

const MAX_LANES: u32 = 64;
const MAX_DEPTH: u32 = 3;

impl Combiner<'_> {
    fn mask_of(&self, shuffle: Value) -> Mask {
        self.function.shuffle_mask(shuffle).collect()
    }

    fn make_lane(&mut self, vector: Value, lane: u32) -> Value {
        self.build(|builder| builder.extract_element(vector, lane))
    }

    /// The number of a lane, which is canonically an `i64`.
    fn lane_operand(&self, instruction: Value, index: usize) -> Option<u32> {
        let lanes = self.function.ty(self.function.operand(instruction, 0)).lanes();
        self.function
            .as_integer(self.function.operand(instruction, index))
            .filter(|&lane| lane < lanes.into())
            .map(|lane| lane as u32)
    }

    fn widen_lane_operand(&mut self, it: Value, index: usize, lane: u32) -> Option<Value> {
        (self.function.ty(self.function.operand(it, index)) != Type::I64).then_some(())?;
        let wide = self.function.integer(Type::I64, lane.into());
        self.with_operand(it, index, wide)
    }

    pub(super) fn extract_element(&mut self, it: Value) -> Option<Value> {
        let (vector, lane, ty) = (self.function.operand(it, 0), self.lane_operand(it, 1)?, self.function.ty(it));
        let mut operands = self.operand_list(vector);
        match self.function.operation(vector) {
            Operation::InsertElement if self.lane_operand(vector, 2).is_some_and(|other| other != lane) => {
                self.with_operand(it, 0, operands[0])
            }
            Operation::ShuffleVector => {
                let (picked, count) =
                    (self.function.shuffle_mask(vector).nth(lane as usize)??, self.function.ty(operands[0]).lanes());
                Some(self.make_lane(operands[(picked / count) as usize], picked % count))
            }
            Operation::Cast(CastOp::BitCast)
                if self.function.ty(operands[0]).is_integer()
                    && self.function.ty(operands[0]).bits() <= 64
                    && ty.bits() >= 8 =>
            {
                let amount = Int::new(self.function.ty(operands[0]).bits(), (lane * ty.bits()).into());
                let shifted = self.make_with_number(BinaryOp::LShr, Flags::empty(), operands[0], amount);
                let bits = self.make_cast(CastOp::Trunc, shifted, ty.to_integer());
                Some(self.make_cast(CastOp::BitCast, bits, ty))
            }
            operation if self.is_by_lane(vector) && self.is_cheap_lane(vector, lane, MAX_DEPTH) => {
                operands.iter_mut().for_each(|operand| *operand = self.make_lane(*operand, lane));
                Some(self.make(operation, self.function.flags(vector), ty, &operands))
            }
            _ => self.widen_lane_operand(it, 1, lane),
        }
    }

    fn is_by_lane(&self, value: Value) -> bool {
        match self.function.operation(value) {
            Operation::Cast(op) => op != CastOp::BitCast,
            operation => {
                matches!(operation, Operation::Binary(_) | Operation::FNeg | Operation::ICmp(_) | Operation::FCmp(_))
            }
        }
    }

    /// Whether one lane can be computed alone with no more instructions.
    fn is_cheap_lane(&self, vector: Value, lane: u32, depth: u32) -> bool {
        match self.function.operands(vector) {
            _ if self.function.is_constant(vector) => true,
            _ if self.function.operation(vector) == Operation::InsertElement => {
                self.lane_operand(vector, 2) == Some(lane)
            }
            _ if depth == 0 || !self.is_by_lane(vector) || !self.function.has_one_use(vector) => false,
            [_] => true,
            operands => operands.iter().any(|&operand| self.is_cheap_lane(operand, lane, depth - 1)),
        }
    }

    pub(super) fn insert_element(&mut self, it: Value) -> Option<Value> {
        let (inner, lane) = (self.function.operand(it, 0), self.lane_operand(it, 2)?);
        if self.function.operation(inner) == Operation::InsertElement && self.lane_operand(inner, 2) == Some(lane) {
            return self.with_operand(it, 0, self.function.operand(inner, 0));
        }
        let is_last = self.only_user(it).is_none_or(|user| self.function.operation(user) != Operation::InsertElement);
        self.widen_lane_operand(it, 2, lane).or_else(|| is_last.then(|| self.shuffle_for_chain(it))?)
    }

    /// A chain of insertions is a shuffle if it repeats one scalar, or takes its lanes from two vectors.
    fn shuffle_for_chain(&mut self, last: Value) -> Option<Value> {
        let ty = Some(self.function.ty(last)).filter(|ty| (2..=MAX_LANES).contains(&ty.lanes()))?;
        let (mut elements, mut base) = (SmallVec::<[Option<Value>; 16]>::from_elem(None, ty.lanes() as usize), last);
        for _ in 0..ty.lanes() {
            let is_link = self.function.operation(base) == Operation::InsertElement
                && (base == last || self.function.has_one_use(base));
            let Some(lane) = is_link.then(|| self.lane_operand(base, 2)).flatten() else { break };
            elements[lane as usize].get_or_insert(self.function.operand(base, 1));
            base = self.function.operand(base, 0);
        }
        let poison = self.function.poison(ty);
        if let Some(scalar) = elements[0].filter(|_| elements.iter().all(|&element| element == elements[0])) {
            return Some(self.build(|builder| {
                let single = builder.insert_element(poison, scalar, 0);
                builder.shuffle(single, poison, &Mask::from_elem(Some(0), elements.len()))
            }));
        }
        let mut sources = SmallVec::<[Value; 2]>::new();
        let origins = (0..).zip(elements).map(|(lane, element)| {
            let (vector, lane) = match element {
                None if base == poison => return Some(None),
                None => (base, lane),
                Some(element) if self.function.operation(element) == Operation::ExtractElement => {
                    (self.function.operand(element, 0), self.lane_operand(element, 1)?)
                }
                Some(_) => return None,
            };
            sources.extend((!sources.contains(&vector)).then_some(vector));
            let (place, shape) =
                (sources.iter().position(|&source| source == vector)? as u32, self.function.ty(vector));
            (place < 2 && shape == self.function.ty(sources[0])).then(|| Some(place * shape.lanes() + lane))
        });
        let mask: Mask = origins.collect::<Option<_>>()?;
        let second = sources.get(1).copied().unwrap_or_else(|| self.function.poison(self.function.ty(sources[0])));
        Some(self.build(|builder| builder.shuffle(sources[0], second, &mask)))
    }

    /// A shuffle of one vector has that first, and poison second.
    pub(super) fn shuffle(&mut self, it: Value) -> Option<Value> {
        let [first, second] = self.operands(it);
        let count = Some(self.function.ty(first).lanes())
            .filter(|&count| count.max(self.function.ty(it).lanes()) <= MAX_LANES)?;
        let (poison, old) = (self.function.poison(self.function.ty(first)), self.mask_of(it));
        let mask: Mask =
            old.iter().map(|&lane| lane.filter(|lane| [first, second][(lane / count) as usize] != poison)).collect();
        let reads = |side| mask.iter().flatten().any(|lane| lane / count == side);
        let only = match (reads(0), reads(1)) {
            (false, false) => return Some(self.function.poison(self.function.ty(it))),
            (true, true) if first != second => return self.skip_unread_insertion(it, &mask),
            (true, _) => first,
            (false, true) => second,
        };
        let mask: Mask = mask.iter().map(|lane| lane.map(|lane| lane % count)).collect();
        if (only, second) != (first, poison) || mask != old {
            return Some(self.build(|builder| builder.shuffle(only, poison, &mask)));
        }
        self.skip_unread_insertion(it, &mask).or_else(|| self.compose_shuffles(first, &mask))
    }

    fn skip_unread_insertion(&mut self, it: Value, mask: &Mask) -> Option<Value> {
        let side = (0..2).find(|&side| {
            let source = self.function.operand(it, side);
            let lane = (self.function.operation(source) == Operation::InsertElement)
                .then(|| self.lane_operand(source, 2))
                .flatten();
            lane.is_some_and(|lane| !mask.contains(&Some(side as u32 * self.function.ty(source).lanes() + lane)))
        })?;
        self.with_operand(it, side, self.function.operand(self.function.operand(it, side), 0))
    }

    /// If the two give a splat, or a run of lanes in their order.
    fn compose_shuffles(&mut self, inner: Value, outer: &Mask) -> Option<Value> {
        (self.function.operation(inner) == Operation::ShuffleVector).then_some(())?;
        let (lanes, [first, second]) = (self.mask_of(inner), self.operands(inner));
        let mask: Mask = outer.iter().map(|&lane| lanes[lane? as usize]).collect();
        let start = mask[0]?;
        let has_step =
            |step: u32| (0..).zip(&mask).all(|(place, lane)| lane.is_none_or(|lane| lane == start + step * place));
        (has_step(0) || has_step(1)).then(|| self.build(|builder| builder.shuffle(first, second, &mask)))
    }

    /// An operation on two vectors that are shuffled alike comes before the shuffle.
    #[inline]
    pub(super) fn out_of_shuffles(&mut self, it: Value) -> Option<Value> {
        self.function.ty(it).is_vector().then_some(())?;
        let shuffles = self.operands::<2>(it);
        let [left, right] = shuffles.map(|shuffle| {
            (self.function.operation(shuffle) == Operation::ShuffleVector).then(|| self.operands::<3>(shuffle))
        });
        let ([first, poison, mask], [second, other, other_mask]) = (left?, right?);
        let are_alike =
            (poison, mask) == (other, other_mask) && self.function.as_constant(poison) == Some(&Constant::Poison);
        let pays = shuffles.iter().any(|&shuffle| self.function.has_one_use(shuffle))
            && self.function.ty(first).lanes() <= self.function.ty(it).lanes();
        (are_alike && pays && self.view().is_speculatable(it)).then_some(())?;
        let result = self.make_like(it, self.function.flags(it), self.function.ty(first), &[first, second]);
        Some(self.make(Operation::ShuffleVector, Flags::empty(), self.function.ty(it), &[result, poison, mask]))
    }
}
