//! `interleaved-access`: finds the loads and stores of records that vectorized loops make, for targets that have
//! instructions for them.
//!
//! A vectorizer reads the fields of consecutive records with one long load, and a shuffle with a stride for each field.
//! It writes them with one shuffle and a long store. This runs before the legalizer, which would cut both into pieces.

use llc_ir::Statistic;
use llc_machine_ir::{
    Analyses, Changed, Inst, MachineFunction, Opcode, Operand, Properties, Renames, Type, UseCounts, VReg, op,
};
use smallvec::SmallVec;

use crate::call::parts::concatenate;
use crate::intrinsic::{self, Arguments};
use crate::{Builder, Results, Selection};

static REPLACED: Statistic = Statistic { pass: "interleaved-access", description: "loads and stores replaced" };

const REGISTER_BITS: u32 = 128;

/// How an access to records is done.
#[derive(Clone, Copy)]
struct Plan {
    opcode: Opcode,
    fields: u32,
    /// What one instruction moves of each field.
    piece: Type,
    instructions: u32,
}

/// A shuffle that takes one field from a load.
struct Field {
    load: Inst,
    shuffle: Inst,
    number: usize,
}

pub fn run(function: &mut MachineFunction, _: &mut Analyses, target: &dyn Selection) -> Changed {
    if !target.has_interleaved_access(function.options.features) {
        return Changed::Nothing;
    }
    let (mut fields, mut stores, mut replaced) = (Vec::new(), Vec::new(), 0);
    function.edit_all(|function, inst| match function[inst].opcode() {
        op::SHUFFLE => fields.extend(loaded_field(function, inst)),
        op::STORE if function.ty(function.vreg(inst, 0)).is_vector() => stores.push(inst),
        _ => {}
    });
    if !fields.is_empty() {
        let (uses, mut renames) = (UseCounts::of(function), Renames::default());
        fields.sort_by_key(|field| field.load);
        for fields in fields.chunk_by(|one, other| one.load == other.load) {
            if uses.count(function.vreg(fields[0].load, 0)) as usize == fields.len() {
                replaced += usize::from(replace_load(function, target, fields, &mut renames).is_some());
            }
        }
        renames.finish(function);
    }
    // Stores come last, since they would reach behind the shuffles of a load.
    replaced += stores.into_iter().filter_map(|store| replace_store(function, target, store)).count();
    function.statistics.add(&REPLACED, replaced);
    Changed::instructions_if(replaced > 0)
}

impl Plan {
    fn new(target: &dyn Selection, access: Opcode, whole: Type, fields: u32) -> Option<Plan> {
        let lanes = Some(whole.lanes() / fields).filter(|&lanes| lanes > 1 && lanes * fields == whole.lanes())?;
        if !lanes.is_power_of_two() || !matches!(whole.element_bits(), 8 | 16 | 32 | 64) {
            return None;
        }
        let piece = Type::vector(whole.element(), lanes.min(REGISTER_BITS / whole.element_bits()));
        let opcode = target.interleaved_access(access, piece, fields)?;
        Some(Plan { opcode, fields, piece, instructions: lanes / piece.lanes() })
    }

    /// Emits one of the instructions that stand for `original`: a store of `values` or, without any, a load.
    fn emit(self, builder: &mut Builder, original: Inst, index: u32, mut values: Arguments) -> Results {
        let bytes = self.fields * self.piece.bytes();
        let types = std::iter::repeat_n(self.piece, self.fields as usize - values.len());
        values.push(builder.offset(builder.function.vreg(original, 1), (index * bytes).into()));
        let (inst, results) = intrinsic::emit(builder, self.opcode, Operand::None, types, &values);
        if let Some(whole) = builder.function.access(original).copied() {
            builder.function.set_access(inst, whole.part(index * bytes, bytes));
        }
        results
    }
}

fn is_plain(function: &MachineFunction, access: Inst) -> bool {
    !function[access].has(Properties::SIDE_EFFECTS) && function.access(access).is_some_and(|access| access.is_plain())
}

/// These instructions access memory a lane at a time.
fn is_aligned_enough(function: &MachineFunction, target: &dyn Selection, access: Inst) -> bool {
    let lane_bytes = function.ty(function.vreg(access, 0)).element().bytes();
    target.allows_unaligned(function.options.features)
        || function.access(access).is_some_and(|access| access.align.bytes() >= lane_bytes.into())
}

fn made_by(function: &MachineFunction, opcode: Opcode, value: VReg) -> Option<Inst> {
    function.def(value).filter(|&def| function[def].opcode() == opcode)
}

/// The first of some lanes that are `stride` apart wherever they are defined.
fn start_of(lanes: impl Iterator<Item = Option<u32>>, stride: u32) -> Option<u32> {
    let mut starts = (0..).zip(lanes).filter_map(|(place, lane)| Some(lane?.checked_sub(place * stride)));
    let first = starts.next().unwrap_or(Some(0));
    first.filter(|_| starts.all(|start| start == first))
}

fn loaded_field(function: &MachineFunction, shuffle: Inst) -> Option<Field> {
    let [result, whole] = function.vregs_of(shuffle);
    let load = made_by(function, op::LOAD, whole).filter(|&load| is_plain(function, load))?;
    let fields = function.ty(whole).lanes() / function.ty(result).lanes();
    let number = start_of(function.shuffle_mask(shuffle), fields).filter(|&number| number < fields)?;
    Some(Field { load, shuffle, number: number as usize })
}

fn replace_load(
    function: &mut MachineFunction,
    target: &dyn Selection,
    fields: &[Field],
    renames: &mut Renames,
) -> Option<()> {
    let (load, result_of) = (fields[0].load, |inst| function.ty(function.vreg(inst, 0)));
    let (whole, ty) = (result_of(load), result_of(fields[0].shuffle));
    if whole.lanes() % ty.lanes() != 0 || fields.iter().any(|field| result_of(field.shuffle) != ty) {
        return None;
    }
    let plan = Plan::new(target, op::LOAD, whole, whole.lanes() / ty.lanes())
        .filter(|_| is_aligned_enough(function, target, load))?;
    let mut builder = Builder::before(function, load);
    let loaded: Vec<Results> =
        (0..plan.instructions).map(|index| plan.emit(&mut builder, load, index, Arguments::new())).collect();
    for field in fields {
        let pieces: Arguments = loaded.iter().map(|results| results[field.number]).collect();
        let joined = concatenate(&mut builder, &pieces);
        renames.add(builder.function.vreg(field.shuffle, 0), joined);
        builder.function.remove(field.shuffle);
    }
    function.remove(load);
    Some(())
}

fn replace_store(function: &mut MachineFunction, target: &dyn Selection, store: Inst) -> Option<()> {
    let value = function.vreg(store, 0);
    let shuffle = made_by(function, op::SHUFFLE, value)
        .filter(|_| is_plain(function, store) && is_aligned_enough(function, target, store))?;
    let [_, first, second] = function.vregs_of(shuffle);
    let mask: Vec<Option<u32>> = function.shuffle_mask(shuffle).collect();
    let column = |field: u32, fields: u32| mask.iter().copied().skip(field as usize).step_by(fields as usize);
    let is_interleaving = |&fields: &u32| (0..fields).all(|field| start_of(column(field, fields), 1).is_some());
    let plan =
        (2..=4).filter(is_interleaving).find_map(|fields| Plan::new(target, op::STORE, function.ty(value), fields))?;
    let (mut builder, lanes) = (Builder::before(function, store), plan.piece.lanes() as usize);
    for index in 0..plan.instructions {
        let piece = |field| {
            let picks: Picks = column(field, plan.fields).skip(index as usize * lanes).take(lanes).collect();
            gather(&mut builder, [first, second], picks)
        };
        let pieces = (0..plan.fields).map(piece).collect();
        plan.emit(&mut builder, store, index, pieces);
    }
    function.remove(store);
    Some(())
}

type Picks = SmallVec<[Option<u32>; 16]>;

/// Shuffles two vectors. It reaches behind the shuffles that have joined the fields, so that those are left unused.
fn gather(builder: &mut Builder, mut inputs: [VReg; 2], mut picks: Picks) -> VReg {
    const MOST_STEPS: usize = 3;
    for _ in 0..MOST_STEPS {
        let lanes = builder.ty(inputs[0]).lanes();
        let only = (0..2).find(|&input| picks.iter().flatten().all(|pick| pick / lanes == input));
        let Some(joining) = only.and_then(|only| made_by(builder.function, op::SHUFFLE, inputs[only as usize])) else {
            break;
        };
        for pick in &mut picks {
            *pick = pick.and_then(|pick| builder.function.shuffle_mask(joining).nth((pick % lanes) as usize)?);
        }
        inputs = [1, 2].map(|index| builder.function.vreg(joining, index));
    }
    builder.shuffle(inputs[0], inputs[1], picks)
}
