//! Lowers a `switch` to jump tables, bit tests and a search tree over them.
//!
//! The sorted cases are first gathered into clusters, greedily from the left, which is linear and in practice finds the
//! tables that an optimal partition would. The tree then halves the clusters by weight, and a few are tried in turn.

use llc_ir::graph::Probability;
use llc_ir::{IntPredicate, Operation, Result, Value};
use llc_machine_ir::{Block, FunctionAttributes, JumpTable, Operand, Symbol, SymbolRef, Type, VReg, op};

use super::Translator;
use super::branches::Fork;

/// Neighbouring values with one destination.
#[derive(Clone, Copy)]
struct Range {
    low: i64,
    high: i64,
    destination: Block,
    weight: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    Compare,
    BitTests,
    Table,
}

#[derive(Clone, Copy)]
struct Cluster<'r> {
    ranges: &'r [Range],
    method: Method,
    weight: u64,
}

impl Cluster<'_> {
    fn low(&self) -> i64 {
        self.ranges[0].low
    }

    fn high(&self) -> i64 {
        self.ranges[self.ranges.len() - 1].high
    }
}

/// Clusters that are still to be told apart in `block`, where the value is known to lie within `bounds`.
struct Subtree<'c, 'r> {
    block: Block,
    clusters: &'c [Cluster<'r>],
    bounds: (i64, i64),
    default_weight: u64,
}

/// What all parts of one switch share.
#[derive(Clone, Copy)]
struct Switch {
    value: VReg,
    default: Block,
    is_default_reachable: bool,
}

const FEWEST_RANGES_FOR_TABLE: usize = 4;
const MOST_CLUSTERS_IN_TURN: usize = 3;
/// How many ranges past the last dense one are tried.
const LOOKAHEAD: usize = 64;

impl Translator<'_> {
    pub(super) fn switch(&mut self, instruction: Value) -> Result<()> {
        let (value, default) = (self.operand(instruction, 0)?, self.body.block_operands(instruction)[0]);
        let bits = self.builder.ty(value).bits();
        if bits > 64 {
            return self.compare_each_case(instruction, value);
        }
        // Values are compared as signed words, to which narrower ones are zero-extended.
        let word = if bits <= 32 { Type::I32 } else { Type::I64 };
        let is_word = bits == word.bits();
        let bounds =
            if is_word { (i64::MIN >> (64 - bits), i64::MAX >> (64 - bits)) } else { (0, i64::MAX >> (63 - bits)) };
        let (mut ranges, default_weight) = self.ranges(instruction, is_word);
        let switch = Switch {
            value: self.builder.convert(op::ZEXT, word, value),
            default: self.head(default),
            is_default_reachable: self.body.operation(self.body.first_non_phi(default)) != Operation::Unreachable
                || self.builder.function.options.trap_unreachable,
        };
        let default_weight = if switch.is_default_reachable { default_weight } else { 0 };
        self.peel_dominant(switch, &mut ranges, default_weight, bounds);
        let clusters = self.clusters(switch, &ranges);
        let mut pending = vec![Subtree { block: self.machine_block(), clusters: &clusters, bounds, default_weight }];
        while let Some(subtree) = pending.pop() {
            if subtree.block != self.machine_block() {
                self.enter(subtree.block);
            }
            if subtree.clusters.len() <= MOST_CLUSTERS_IN_TURN {
                self.try_in_turn(switch, &subtree);
            } else {
                pending.extend(self.halve(switch, &subtree));
            }
        }
        Ok(())
    }

    /// Tests first for a case that is twice as likely as all the others together.
    fn peel_dominant(&mut self, switch: Switch, ranges: &mut Vec<Range>, default_weight: u64, bounds: (i64, i64)) {
        if ranges.len() <= MOST_CLUSTERS_IN_TURN || self.builder.function.optimizes_for_size() {
            return;
        }
        let total = ranges.iter().map(|range| range.weight).sum::<u64>() + default_weight;
        let Some(index) = ranges.iter().position(|range| range.weight / 2 >= total - range.weight) else { return };
        let Range { low, high, destination, weight } = ranges.remove(index);
        let (is_inside, other) = (self.is_within(switch.value, low, high, bounds), self.builder.function.new_block());
        self.fork(is_inside, Fork { taken: destination, other, probability: Probability::from_ratio(weight, total) });
        self.enter(other);
    }

    fn compare_each_case(&mut self, switch: Value, value: VReg) -> Result<()> {
        for (case, destination) in self.body.cases(switch) {
            let case = self.one(case)?;
            let is_equal = self.builder.compare(IntPredicate::Eq, value, case);
            let other = self.builder.function.new_block();
            self.fork(is_equal, Fork { taken: self.head(destination), other, probability: Probability::HALF });
            self.enter(other);
        }
        self.jump_to(self.body.block_operands(switch)[0]);
        Ok(())
    }

    /// The cases in order, and the weight of the default.
    fn ranges(&self, switch: Value, is_signed: bool) -> (Vec<Range>, u64) {
        let (body, destinations) = (self.body, self.body.block_operands(switch));
        let weights: Vec<u64> = match (body.branch_weights(self.module, switch), &self.heuristics) {
            (Some(weights), _) if weights.len() == destinations.len() => weights.map(|it| u64::from(it) + 1).collect(),
            (_, Some(heuristics)) => destinations.iter().map(|&to| heuristics.weight(self.current, to)).collect(),
            _ => vec![1; destinations.len()],
        };
        let range = |((case, destination), &weight): ((Value, Block), &u64)| {
            let value = if is_signed { body.as_signed(case) } else { body.as_integer(case).map(|it| it as i64) };
            let value = value.expect("a case is a constant");
            Range { low: value, high: value, destination: self.head(destination), weight }
        };
        let mut ranges: Vec<Range> = body.cases(switch).zip(&weights[1..]).map(range).collect();
        ranges.sort_unstable_by_key(|range| range.low);
        ranges.dedup_by(|next, kept| {
            let continues = next.destination == kept.destination && next.low - 1 == kept.high;
            if continues {
                (kept.high, kept.weight) = (next.high, kept.weight + next.weight);
            }
            continues
        });
        (ranges, weights[0])
    }

    fn clusters<'r>(&self, switch: Switch, mut ranges: &'r [Range]) -> Vec<Cluster<'r>> {
        let function = &*self.builder.function;
        // Without a default, the last case needs no compare.
        let compares = ranges.len().saturating_sub(usize::from(!switch.is_default_reachable));
        let allows_tables =
            compares >= FEWEST_RANGES_FOR_TABLE && !function.attributes.contains(FunctionAttributes::NO_JUMP_TABLES);
        let least_percent = if function.optimizes_for_size() { 40 } else { 10 };
        let mut clusters = Vec::new();
        while !ranges.is_empty() {
            let (tested, tabled) =
                (bit_test_length(ranges), if allows_tables { table_length(ranges, least_percent) } else { 0 });
            let (method, length) = match tested.max(tabled) {
                0 => (Method::Compare, 1),
                length if length == tested => (Method::BitTests, length),
                length => (Method::Table, length),
            };
            let own;
            (own, ranges) = ranges.split_at(length);
            clusters.push(Cluster { ranges: own, method, weight: own.iter().map(|range| range.weight).sum() });
        }
        clusters
    }

    /// Returns the upper half and then the lower. No half gets less than an eighth of the clusters, whatever the weights.
    fn halve<'c, 'r>(&mut self, switch: Switch, tree: &Subtree<'c, 'r>) -> [Subtree<'c, 'r>; 2] {
        let weight_of = |clusters: &[Cluster]| clusters.iter().map(|cluster| cluster.weight).sum::<u64>();
        let (total, count, mut sum) = (weight_of(tree.clusters), tree.clusters.len(), 0);
        let is_light = |cluster: &&Cluster| {
            sum += cluster.weight;
            2 * sum - cluster.weight < total
        };
        let middle =
            tree.clusters.iter().take_while(is_light).count().clamp(count.div_ceil(8), count - count.div_ceil(8));
        let (lower, upper) = tree.clusters.split_at(middle);
        let (pivot, default_weight) = (upper[0].low(), tree.default_weight / 2);
        let [below, above] = [(); 2].map(|()| self.builder.function.new_block());
        let probability = Probability::from_ratio(weight_of(lower) + default_weight, total + tree.default_weight);
        let is_below = self.builder.compare_constant(IntPredicate::Slt, switch.value, pivot);
        self.fork(is_below, Fork { taken: below, other: above, probability });
        [
            Subtree { block: above, clusters: upper, bounds: (pivot, tree.bounds.1), default_weight },
            Subtree { block: below, clusters: lower, bounds: (tree.bounds.0, pivot - 1), default_weight },
        ]
    }

    /// The heaviest cluster goes first.
    fn try_in_turn(&mut self, switch: Switch, tree: &Subtree) {
        let mut clusters = tree.clusters.to_vec();
        clusters.sort_by_key(|cluster| std::cmp::Reverse(cluster.weight));
        let mut rest = clusters.iter().map(|cluster| cluster.weight).sum::<u64>() + tree.default_weight;
        if clusters.is_empty() {
            self.jump(switch.default, Probability::ONE);
        }
        for (index, cluster) in clusters.iter().enumerate() {
            let is_last = index + 1 == clusters.len();
            let is_certain =
                (is_last && !switch.is_default_reachable) || (cluster.low(), cluster.high()) == tree.bounds;
            let miss = (!is_certain).then(|| if is_last { switch.default } else { self.builder.function.new_block() });
            let probability = Probability::from_ratio(cluster.weight, rest);
            self.cluster(switch, cluster, tree, miss.map(|block| (block, probability)));
            rest -= cluster.weight;
            if let Some(next) = miss.filter(|_| !is_last) {
                self.enter(next);
            }
        }
    }

    /// `miss` is where values outside the cluster go, if there can be any, with the chance that a value is inside.
    fn cluster(&mut self, switch: Switch, cluster: &Cluster, tree: &Subtree, miss: Option<(Block, Probability)>) {
        let (low, high) = (cluster.low(), cluster.high());
        if cluster.method == Method::Compare {
            let taken = cluster.ranges[0].destination;
            let Some((other, probability)) = miss else { return self.jump(taken, Probability::ONE) };
            let is_inside = self.is_within(switch.value, low, high, tree.bounds);
            return self.fork(is_inside, Fork { taken, other, probability });
        }
        // Starting at zero saves the subtraction. Other clusters may lie below, so only a lone one can.
        let limit = if cluster.method == Method::Table { high - low + 8 } else { 63 };
        let first = if low > 0 && high <= limit && tree.clusters.len() == 1 && tree.bounds.0 <= 0 { 0 } else { low };
        let index = self.builder.with_constant(op::ADD, switch.value, first.wrapping_neg());
        if let Some((other, probability)) = miss {
            let is_inside = self.builder.compare_constant(IntPredicate::Ule, index, high - first);
            let taken = self.builder.function.new_block();
            self.fork(is_inside, Fork { taken, other, probability });
            self.enter(taken);
        }
        match cluster.method {
            Method::Table => self.jump_through_table(switch, cluster, index, first),
            _ => self.test_bits(switch, cluster, index, first, tree.default_weight / 2),
        }
    }

    fn is_within(&mut self, value: VReg, low: i64, high: i64, bounds: (i64, i64)) -> VReg {
        if low == high {
            self.builder.compare_constant(IntPredicate::Eq, value, low)
        } else if low == bounds.0 {
            self.builder.compare_constant(IntPredicate::Sle, value, high)
        } else if high == bounds.1 {
            self.builder.compare_constant(IntPredicate::Sge, value, low)
        } else {
            let index = self.builder.with_constant(op::ADD, value, low.wrapping_neg());
            self.builder.compare_constant(IntPredicate::Ule, index, high - low)
        }
    }

    fn jump_through_table(&mut self, switch: Switch, cluster: &Cluster, index: VReg, first: i64) {
        let hole = if switch.is_default_reachable { switch.default } else { cluster.ranges[0].destination };
        let (from, mut targets) = (self.machine_block(), vec![hole; (cluster.high() - first) as usize + 1]);
        let mut filled = 0;
        for range in cluster.ranges {
            targets[(range.low - first) as usize..=(range.high - first) as usize].fill(range.destination);
            filled += (range.high - range.low) as usize + 1;
        }
        let hole_weight = if filled < targets.len() { (cluster.weight / filled as u64 / 2).max(1) } else { 0 };
        let weighted = cluster.ranges.iter().map(|range| (range.destination, range.weight));
        for (to, weight) in weighted.chain((hole_weight != 0).then_some((hole, hole_weight))) {
            self.builder.function.add_branch_edge(
                from,
                to,
                Probability::from_ratio(weight, cluster.weight + hole_weight),
            );
        }
        let table = SymbolRef::direct(Symbol::JumpTable(self.builder.function.jump_tables.push(JumpTable { targets })));
        let index = self.builder.convert(op::ZEXT, Type::I64, index);
        self.builder.emit(op::BRANCH_TABLE, &[index.into(), Operand::Symbol(table)]);
    }

    fn test_bits(&mut self, switch: Switch, cluster: &Cluster, index: VReg, first: i64, default_weight: u64) {
        let mut tests: Vec<(Block, u64, u64)> = Vec::new();
        for range in cluster.ranges {
            let mask = crate::bits::low_mask((range.high - range.low) as u32 + 1) << (range.low - first);
            match tests.iter_mut().find(|test| test.0 == range.destination) {
                Some(test) => (test.1, test.2) = (test.1 | mask, test.2 + range.weight),
                None => tests.push((range.destination, mask, range.weight)),
            }
        }
        tests.sort_by_key(|test| std::cmp::Reverse(test.2));
        let span = (cluster.high() - first) as u32 + 1;
        let has_holes = switch.is_default_reachable && tests.iter().map(|test| test.1.count_ones()).sum::<u32>() < span;
        let word = if span <= 32 { Type::I32 } else { Type::I64 };
        let index = self.builder.resize(op::ZEXT, word, index);
        let last = if has_holes { switch.default } else { tests.pop().expect("a cluster has a range").0 };
        let mut rest = cluster.weight + default_weight;
        for (position, &(taken, mask, weight)) in tests.iter().enumerate() {
            let is_set = self.is_bit_set(mask, index);
            let is_last = position + 1 == tests.len();
            let other = if is_last { last } else { self.builder.function.new_block() };
            self.fork(is_set, Fork { taken, other, probability: Probability::from_ratio(weight, rest) });
            rest -= weight;
            if is_last {
                return;
            }
            self.enter(other);
        }
        self.jump(last, Probability::ONE);
    }

    fn is_bit_set(&mut self, mask: u64, index: VReg) -> VReg {
        if mask.is_power_of_two() {
            return self.builder.compare_constant(IntPredicate::Eq, index, mask.trailing_zeros().into());
        }
        let mask = self.builder.constant(self.builder.ty(index), mask as i64);
        let shifted = self.builder.binary(op::LSHR, mask, index);
        let bit = self.builder.with_constant(op::AND, shifted, 1);
        self.builder.compare_constant(IntPredicate::Ne, bit, 0)
    }
}

/// How many of the first ranges make a table that is dense enough; 0 if too few do.
fn table_length(ranges: &[Range], least_percent: u128) -> usize {
    let (mut cases, mut length) = (0, 0);
    for (index, range) in ranges.iter().enumerate() {
        cases += u128::from(range.high.abs_diff(range.low)) + 1;
        if cases * 100 >= (u128::from(range.high.abs_diff(ranges[0].low)) + 1) * least_percent {
            length = index + 1;
        } else if index >= length + LOOKAHEAD {
            break;
        }
    }
    if length >= FEWEST_RANGES_FOR_TABLE { length } else { 0 }
}

/// How many of the first ranges fit one word and have so few destinations that bit tests pay; 0 if they do not.
fn bit_test_length(ranges: &[Range]) -> usize {
    const COMPARES_TO_PAY: [usize; 3] = [3, 5, 6];
    let (mut destinations, mut compares, mut length) = (smallvec::SmallVec::<[Block; 4]>::new(), 0, 0);
    for (index, range) in ranges.iter().enumerate().take_while(|(_, range)| range.high.abs_diff(ranges[0].low) < 64) {
        if !destinations.contains(&range.destination) {
            destinations.push(range.destination);
        }
        compares += if range.low == range.high { 1 } else { 2 };
        match COMPARES_TO_PAY.get(destinations.len() - 1) {
            Some(&needed) if compares >= needed => length = index + 1,
            Some(_) => {}
            None => break,
        }
    }
    length
}
