//! `scalarize-masked-mem-intrin`: turns masked, gathering and compressing accesses into one access for each lane.
//!
//! A lane that is masked off may lie on a page that cannot be touched, so each access sits behind its own branch.
//! Loads and stores for which the target has an instruction stay as they are.

use llc_ir::{Access, Align, BinaryOp, Body, Builder, CastOp, Changed, Contents, Error, IntPredicate, Intrinsic};
use llc_ir::{Module, Result, Statistic, TargetInfo, Type, Value};

use crate::Context;
use crate::expand::{called_intrinsic, expand_each, if_then};

static EXPANDED: Statistic = Statistic { pass: "scalarize-masked-mem-intrin", description: "Accesses scalarized" };

const MASKED: Contents = Contents::NONE.with_intrinsics(&[
    Intrinsic::MaskedLoad,
    Intrinsic::MaskedStore,
    Intrinsic::MaskedGather,
    Intrinsic::MaskedScatter,
    Intrinsic::MaskedExpandLoad,
    Intrinsic::MaskedCompressStore,
]);

/// Where the lanes are in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    /// Each at its place in a vector.
    Vector,
    /// Each behind its own pointer.
    Scattered,
    /// The chosen ones side by side.
    Packed,
}

#[derive(Clone, Copy)]
struct MaskedAccess {
    layout: Layout,
    is_store: bool,
    address: Value,
    align: Align,
    mask: Value,
    /// What is stored, or what the lanes that are not loaded hold.
    data: Value,
}

pub fn run(context: &mut Context) -> Result<Changed> {
    if !context.body.contents().intersects(&MASKED) {
        return Ok(Changed::Nothing);
    }
    let target = context.target;
    let lacking = |module: &Module, body: &Body, call| {
        MaskedAccess::of(module, body, call).filter(|access| !access.is_selected(body, target))
    };
    expand_each(context, &EXPANDED, lacking, |builder, _, access| {
        let data = access.expand(builder)?;
        Ok((!access.is_store).then_some(data))
    })
}

impl MaskedAccess {
    fn of(module: &Module, body: &Body, call: Value) -> Option<MaskedAccess> {
        let (layout, is_store) = match called_intrinsic(module, body, call)? {
            Intrinsic::MaskedLoad => (Layout::Vector, false),
            Intrinsic::MaskedStore => (Layout::Vector, true),
            Intrinsic::MaskedGather => (Layout::Scattered, false),
            Intrinsic::MaskedScatter => (Layout::Scattered, true),
            Intrinsic::MaskedExpandLoad => (Layout::Packed, false),
            Intrinsic::MaskedCompressStore => (Layout::Packed, true),
            _ => return None,
        };
        // Before LLVM 22, the alignment was an argument between the address and the mask.
        let (address, old_align, mask, data) = match (is_store, body.arguments_of(call)) {
            (false, &[address, ref align @ .., mask, data]) | (true, &[data, address, ref align @ .., mask]) => {
                (address, align.first(), mask, data)
            }
            _ => return None,
        };
        let align = match old_align {
            Some(&bytes) => body.as_integer(bytes).and_then(Align::from_bytes),
            None => body.call_attributes(module, call)[0].parameter(is_store.into()).align(),
        };
        let align = align.unwrap_or(Align::ONE);
        body.ty(data).is_vector().then_some(MaskedAccess { layout, is_store, address, align, mask, data })
    }

    /// A constant mask needs no branches, and plain accesses are faster than a masked one.
    fn is_selected(self, body: &Body, target: &dyn TargetInfo) -> bool {
        self.layout == Layout::Vector
            && body.ty(self.address) == Type::PTR
            && !body.is_constant(self.mask)
            && target.selects_masked_access(body.ty(self.data))
    }

    /// Returns the data, with the lanes that were loaded.
    fn expand(self, builder: &mut Builder) -> Result<Value> {
        let ty = builder.body.ty(self.data);
        let stride = match self.layout {
            Layout::Scattered => 0,
            Layout::Packed => builder.module.size_of(ty.element()) as i64,
            Layout::Vector => match builder.module.layout().bits_of(ty.element()) {
                bits if bits % 8 == 0 => bits as i64 / 8,
                _ => return Err(Error::unsupported(format!("a masked access to {ty}"))),
            },
        };
        let constant_mask = builder.body.constant_id(self.mask);
        let mut bits = None;
        let mut state = [self.data, self.address];
        for lane in 0..ty.lanes() {
            match constant_mask.and_then(|mask| builder.body.constants.lane_bits(mask, lane)) {
                Some(0) => {}
                Some(_) => state = self.access_lane(builder, state, lane, stride),
                None => {
                    let is_set = self.test_lane(builder, &mut bits, lane);
                    state = self.access_lane_if(builder, is_set, state, lane, stride);
                }
            }
        }
        Ok(state[0])
    }

    /// Testing the bits of an integer is cheaper than taking lanes out of a vector. `bits` keeps that integer.
    fn test_lane(self, builder: &mut Builder, bits: &mut Option<Value>, lane: u32) -> Value {
        let lanes = builder.body.ty(self.mask).lanes();
        if lanes > u64::BITS || builder.module.layout().is_big_endian {
            return builder.extract_element(self.mask, lane);
        }
        let bits = *bits.get_or_insert_with(|| builder.cast(CastOp::BitCast, self.mask, Type::integer(lanes)));
        let bit = builder.binary_immediate(BinaryOp::And, bits, 1 << lane);
        let zero = builder.body.zero(Type::integer(lanes));
        builder.icmp(IntPredicate::Ne, bit, zero)
    }

    /// Makes phis only for what an access changes.
    fn access_lane_if(
        self,
        builder: &mut Builder,
        is_set: Value,
        state: [Value; 2],
        lane: u32,
        stride: i64,
    ) -> [Value; 2] {
        let access = |builder: &mut Builder| self.access_lane(builder, state, lane, stride);
        let [data, address] = state;
        match (self.is_store, self.layout) {
            (false, Layout::Packed) => if_then(builder, is_set, state, access),
            (false, _) => [if_then(builder, is_set, [data], |builder| [access(builder)[0]])[0], address],
            (true, Layout::Packed) => [data, if_then(builder, is_set, [address], |builder| [access(builder)[1]])[0]],
            (true, _) => {
                if_then(builder, is_set, [], |builder| {
                    access(builder);
                    []
                });
                state
            }
        }
    }

    /// Returns the data and the address for the next lane.
    fn access_lane(self, builder: &mut Builder, [mut data, address]: [Value; 2], lane: u32, stride: i64) -> [Value; 2] {
        let pointer = match self.layout {
            Layout::Vector => builder.offset(address, stride * i64::from(lane)),
            Layout::Scattered => builder.extract_element(address, lane),
            Layout::Packed => address,
        };
        let access = Access::plain(self.align.at_offset(stride));
        if self.is_store {
            let element = builder.extract_element(data, lane);
            builder.store(element, pointer, access);
        } else {
            let element = builder.load(builder.body.ty(data).element(), pointer, access);
            data = builder.insert_element(data, element, lane);
        }
        [data, if self.layout == Layout::Packed { builder.offset(address, stride) } else { address }]
    }
}
