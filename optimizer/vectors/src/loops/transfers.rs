//! Writes the loads and stores of a vector loop.
//!
//! An address that advances evenly is reckoned from the start of its stream, without flags, and not as the old loop did
//! it: that may give poison in an iteration that leaves the access out.

use llc_ir::{Align, AttachmentKind, Attribute, AttributeKind, AttributeListId, Intrinsic, Type, Value};
use llc_opt_core::attributes::{self, SetEdits};
use smallvec::SmallVec;

use super::accesses::{Access, Pattern, Position};
use super::groups::Group;
use super::recipes::RecipeId;
use super::widen::{Parts, Widener};
use crate::lanewise::widened;
use crate::vectors::{Mask, concatenate, inherit_memory_attachments, mask_of, permute, reverse};

impl Widener<'_, '_> {
    fn step(&self, position: Position) -> i64 {
        self.plan.accesses.streams[position.stream].step
    }

    /// In the iteration so many after that of the first lane.
    fn address(&mut self, position: Position, iteration: u32) -> Value {
        let (step, start) = (self.step(position), self.inputs.streams[position.stream]);
        let first = match self.stream_addresses[position.stream] {
            _ if step == 0 => start,
            Some(known) => known,
            None => {
                let distance = self.builder.binary_immediate(llc_ir::BinaryOp::Mul, self.index, step);
                *self.stream_addresses[position.stream].insert(self.builder.gep(Type::I8, start, &[distance]))
            }
        };
        self.builder.offset(first, position.offset + step * i64::from(iteration))
    }

    /// The lowest address of a part.
    fn part_address(&mut self, position: Position, part: usize) -> Value {
        let first = part as u32 * self.stage.lanes;
        self.address(position, if self.step(position) < 0 { first + self.stage.lanes - 1 } else { first })
    }

    fn annotate(&mut self, instruction: Value, members: &[usize]) -> Value {
        let accesses = || members.iter().map(|&member| &self.plan.accesses.list[member]);
        if !accesses().any(|access| access.is_speculated) {
            let scalars: SmallVec<[Value; 4]> = accesses().map(|access| access.instruction).collect();
            inherit_memory_attachments(self.builder.body, instruction, &scalars);
        }
        if self.plan.declares_scopes {
            [AttachmentKind::ALIAS_SCOPE, AttachmentKind::NOALIAS]
                .into_iter()
                .for_each(|kind| self.builder.body.detach(instruction, kind));
        }
        instruction
    }

    /// `operands` are the value of a store, and then the address unless the access has a stream.
    pub fn scalar_access(&mut self, index: usize, operands: &[Value], iteration: u32) -> Value {
        let access = &self.plan.accesses.list[index];
        let address =
            access.position.map_or_else(|| operands[operands.len() - 1], |position| self.address(position, iteration));
        let how = llc_ir::Access::plain(access.align);
        let result = if access.is_store {
            self.builder.store(operands[0], address, how)
        } else {
            self.builder.load(access.ty, address, how)
        };
        self.annotate(result, &[index])
    }

    /// A call of a masked intrinsic, whose argument `pointer` has the address.
    fn masked(
        &mut self,
        intrinsic: Intrinsic,
        result: Type,
        arguments: &[Value],
        pointer: usize,
        align: Align,
    ) -> Value {
        let call = self.builder.call_intrinsic(intrinsic, result, arguments);
        self.builder.body.call_site_mut(call).attributes =
            attributes::edited(self.builder.module, AttributeListId::EMPTY, |list| {
                let set = attributes::parameter_mut(list, pointer);
                *set = set.with([Attribute::integer(AttributeKind::Align, align.bytes())]);
            });
        call
    }

    /// The operands of one part, in the order of memory, and its address or its vector of addresses.
    fn part_operands(&mut self, id: RecipeId, access: &Access, part: usize) -> (SmallVec<[Value; 3]>, Value) {
        let mut operands: SmallVec<[Value; 3]> =
            self.plan.recipes[id].operands.iter().map(|&it| self.vectors[it][part]).collect();
        let (Pattern::Consecutive { is_reversed }, Some(position)) = (access.pattern, access.position) else {
            let addresses = operands.remove(access.is_store.into());
            return (operands, addresses);
        };
        operands.iter_mut().filter(|_| is_reversed).for_each(|operand| *operand = reverse(self.builder, *operand));
        (operands, self.part_address(position, part))
    }

    pub fn load(&mut self, id: RecipeId, index: usize) -> Parts {
        let access = &self.plan.accesses.list[index];
        if let Pattern::Interleaved { group, .. } = access.pattern {
            if access.turn == index {
                self.load_group(&self.plan.accesses.groups[group]);
            }
            return self.vectors[id].clone();
        }
        let ty = widened(access.ty, self.stage.lanes);
        self.each_part(|widener, part| {
            let (operands, address) = widener.part_operands(id, access, part);
            let load = match operands[..] {
                [mask] => {
                    let intrinsic = if access.pattern == Pattern::Scattered {
                        Intrinsic::MaskedGather
                    } else {
                        Intrinsic::MaskedLoad
                    };
                    let unused = widener.builder.body.poison(ty);
                    widener.masked(intrinsic, ty, &[address, mask, unused], 0, access.align)
                }
                _ => widener.builder.load(ty, address, llc_ir::Access::plain(access.align)),
            };
            widener.annotate(load, &[index]);
            if access.pattern == (Pattern::Consecutive { is_reversed: true }) {
                reverse(widener.builder, load)
            } else {
                load
            }
        })
    }

    pub fn store(&mut self, id: RecipeId, index: usize) -> Parts {
        let access = &self.plan.accesses.list[index];
        match access.pattern {
            Pattern::Interleaved { .. } if access.turn != index => Parts::new(),
            Pattern::Interleaved { group, .. } => self.store_group(&self.plan.accesses.groups[group]),
            Pattern::Uniform => {
                let last = self.last_lane(self.plan.recipes[id].operands[0]);
                Parts::from_elem(self.scalar_access(index, &[last], 0), 1)
            }
            Pattern::Consecutive { .. } | Pattern::Scattered => self.each_part(|widener, part| {
                let (operands, address) = widener.part_operands(id, access, part);
                let store = match operands[..] {
                    [value, mask] => {
                        let intrinsic = if access.pattern == Pattern::Scattered {
                            Intrinsic::MaskedScatter
                        } else {
                            Intrinsic::MaskedStore
                        };
                        widener.masked(intrinsic, Type::VOID, &[value, address, mask], 1, access.align)
                    }
                    _ => widener.builder.store(operands[0], address, llc_ir::Access::plain(access.align)),
                };
                widener.annotate(store, &[index])
            }),
        }
    }

    /// The field and the recipe of each member, and how the group's first field is aligned.
    fn fields(&self, group: &Group) -> (SmallVec<[(u32, RecipeId); 4]>, llc_ir::Access) {
        let members = || group.members.iter().map(|&member| &self.plan.accesses.list[member]);
        let fields = members().filter_map(|access| access.field().zip(access.recipe)).collect();
        let first = members().find(|access| access.field() == Some(0));
        (fields, llc_ir::Access::plain(first.map_or(Align::ONE, |access| access.align)))
    }

    /// For each record in the order of memory, its lane. It is its own inverse.
    fn records(&self, group: &Group) -> impl Iterator<Item = u32> + use<> {
        let (lanes, is_reversed) = (self.stage.lanes, self.step(group.position) < 0);
        (0..lanes).map(move |record| if is_reversed { lanes - 1 - record } else { record })
    }

    fn load_group(&mut self, group: &Group) {
        let (fields, how) = self.fields(group);
        let ty = widened(self.plan.accesses.list[group.members[0]].ty, self.stage.lanes * group.fields);
        for part in 0..self.stage.parts as usize {
            let address = self.part_address(group.position, part);
            let whole = self.builder.load(ty, address, how);
            // What is promised of the members does not hold for the fields between them.
            if fields.len() == group.fields as usize
                && (0..group.fields).all(|field| fields.iter().any(|it| it.0 == field))
            {
                self.annotate(whole, &group.members);
            }
            for &(field, recipe) in &fields {
                let mask = mask_of(self.records(group).map(|record| record * group.fields + field));
                self.vectors[recipe].push(permute(self.builder, whole, &mask));
            }
        }
    }

    fn store_group(&mut self, group: &Group) -> Parts {
        let ((mut fields, how), lanes) = (self.fields(group), self.stage.lanes);
        fields.sort_by_key(|it| it.0);
        let mask: Mask = self
            .records(group)
            .flat_map(|lane| (0..group.fields).map(move |field| Some(field * lanes + lane)))
            .collect();
        self.each_part(|widener, part| {
            let values: Parts =
                fields.iter().map(|it| widener.vectors[widener.plan.recipes[it.1].operands[0]][part]).collect();
            let halves = values.split_at(values.len().next_power_of_two() / 2);
            let unused = widener.builder.body.poison(widener.builder.body.ty(values[0]));
            let padded: Parts =
                halves.1.iter().copied().chain(std::iter::repeat(unused)).take(halves.0.len()).collect();
            let (low, high) = (concatenate(widener.builder, halves.0), concatenate(widener.builder, &padded));
            let whole = widener.builder.shuffle(low, high, &mask);
            let address = widener.part_address(group.position, part);
            let store = widener.builder.store(whole, address, how);
            widener.annotate(store, &group.members)
        })
    }
}
