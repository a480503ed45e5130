//! Where the elements of the arrays are, and the loads and stores of them.

use llc_ir::{
    Align, AttachmentKind, BinaryOp, CastOp, Constant, Flags, IntPredicate, Intrinsic, Metadata, NodeId, NodeKind,
    Type, Value,
};
use llc_isl::ast::Expression;
use llc_opt_core::Library;
use llc_opt_core::address::Base;
use llc_polly_model::{Access, Affine, ArrayId, Storage};

use super::Emitter;

/// No element lies further from the base of its array, so that no offset in bytes overflows.
const MAX_INDEX: i64 = 1 << 42;
/// For more, the original runs.
const MAX_HEAP_BYTES: i64 = 1 << 28;
const HEAP_ALIGN: i64 = 16;

#[derive(Clone)]
pub(super) struct Layout {
    base: Value,
    /// In elements, for each subscript.
    strides: Vec<Value>,
    /// The index of the element whose subscripts are zero.
    origin: Value,
    is_in_bounds: bool,
    /// `!alias.scope` and `!noalias`.
    scopes: Option<[NodeId; 2]>,
}

impl Emitter<'_> {
    pub fn lay_out_memory(&mut self) {
        let (scop, checks) = (self.scop, &self.ast.checks);
        let used = || scop.arrays.iter().filter(|(id, _)| !checks.extents[*id].is_empty());
        let mut spans = Vec::new();
        for (id, array) in used() {
            if let Storage::Memory { base, row_lengths, is_in_bounds, .. } = &array.storage {
                spans.push((id, self.lay_out(id, *base, row_lengths, *is_in_bounds)));
            }
        }
        // Addresses are compared by their distances, which are right even if a span wraps around.
        for pair in &checks.pairs {
            let [first, second] = pair.map(|id| spans.iter().find(|span| span.0 == id).expect("it is accessed").1);
            for ([start, length], [other, _]) in [(first, second), (second, first)] {
                let distance = self.builder.binary(BinaryOp::Sub, other, start);
                let is_beyond = self.builder.icmp(IntPredicate::Uge, distance, length);
                self.requirements.push(is_beyond);
            }
        }
        self.allocate(&used().filter(|(_, array)| !array.is_memory()).map(|(id, _)| id).collect::<Vec<_>>());
        self.test_requirements();
        self.declare_scopes(&used().map(|(id, _)| id).collect::<Vec<_>>());
    }

    /// Outermost first.
    fn strides(&mut self, row_lengths: &[Value]) -> Vec<Value> {
        let mut strides = vec![self.number(1)];
        for &length in row_lengths.iter().rev() {
            let stride = self.checked_product(length, strides[0]);
            strides.insert(0, stride);
        }
        strides
    }

    fn wrapping(&mut self, op: BinaryOp, left: Value, right: i64) -> Value {
        let right = self.number(right);
        self.arithmetic(op, left, right, Flags::empty())
    }

    /// Returns the address of the first row that is accessed, and the bytes up to the end of the last.
    fn lay_out(&mut self, id: ArrayId, base: Base, row_lengths: &[Affine], is_in_bounds: bool) -> [Value; 2] {
        let base = match base {
            Base::Value(pointer) => self.invariant(pointer),
            Base::Constant(id) => self.builder.body.constant_value(id),
        };
        let row_lengths: Vec<Value> = row_lengths.iter().map(|length| self.sum(length, &[])).collect();
        let (strides, [least, greatest]) = (self.strides(&row_lengths), &self.ast.checks.extents[id][0]);
        let [low, high] = [(least, 0), (greatest, 1)].map(|(row, more)| {
            let row = self.integer(row);
            let row = self.offset(row, more);
            let index = self.checked_product(row, strides[0]);
            self.require_within(index, MAX_INDEX);
            self.wrapping(BinaryOp::Mul, index, self.scop.arrays[id].element_bytes as i64)
        });
        self.layouts[id] = Some(Layout { base, strides, origin: self.number(0), is_in_bounds, scopes: None });
        if !self.ast.checks.pairs.iter().any(|pair| pair.contains(&id)) {
            return [low, high];
        }
        let address = self.builder.cast(CastOp::PtrToInt, base, Type::I64);
        let address = self.builder.freeze(address);
        [(BinaryOp::Add, address, low), (BinaryOp::Sub, high, low)]
            .map(|it| self.arithmetic(it.0, it.1, it.2, Flags::empty()))
    }

    /// All expansions share one block, and asking for it is the last check.
    fn allocate(&mut self, expansions: &[ArrayId]) {
        if expansions.is_empty() {
            return;
        }
        let (mut total, mut parts) = (self.number(0), Vec::new());
        for &id in expansions {
            let (firsts, sizes): (Vec<Value>, Vec<Value>) =
                self.ast.checks.extents[id].iter().map(|it| self.side(it)).unzip();
            let mut strides = self.strides(&sizes);
            let count = strides.remove(0);
            self.require_within(count, MAX_HEAP_BYTES);
            let bytes = self.wrapping(BinaryOp::Mul, count, self.scop.arrays[id].element_bytes as i64);
            let bytes = self.wrapping(BinaryOp::Add, bytes, HEAP_ALIGN - 1);
            let bytes = self.builder.binary_immediate(BinaryOp::And, bytes, -HEAP_ALIGN);
            parts.push((id, total, firsts, strides));
            total = self.arithmetic(BinaryOp::Add, total, bytes, Flags::empty());
        }
        self.require_within(total, MAX_HEAP_BYTES);
        self.test_requirements();
        let (heap, null) = (Library::Malloc.call(&mut self.builder, &[total]), self.builder.body.zero(Type::PTR));
        self.requirements.push(self.builder.icmp(IntPredicate::Ne, heap, null));
        self.heap = Some(heap);
        for (id, offset, firsts, strides) in parts {
            let mut origin = self.number(0);
            for (&first, &stride) in firsts.iter().zip(&strides) {
                let skipped = self.multiply(first, stride);
                origin = self.arithmetic(BinaryOp::Sub, origin, skipped, Flags::NSW);
            }
            let base = self.builder.gep(Type::I8, heap, &[offset]);
            self.layouts[id] = Some(Layout { base, strides, origin, is_in_bounds: true, scopes: None });
        }
    }

    /// The first value of a subscript of an expansion, and how many there are.
    fn side(&mut self, [least, greatest]: &[Expression; 2]) -> (Value, Value) {
        let (least, greatest, zero) = (self.integer(least), self.integer(greatest), self.number(0));
        self.require_within(least, MAX_HEAP_BYTES);
        let span = self.arithmetic(BinaryOp::Sub, greatest, least, Flags::NSW);
        let span = self.extremum(Intrinsic::SMax, span, zero);
        (least, self.offset(span, 1))
    }

    /// They are declared, since the next run of the region may have other arrays.
    fn declare_scopes(&mut self, arrays: &[ArrayId]) {
        if arrays.len() < 2 {
            return;
        }
        let table = &mut self.builder.body.local_metadata;
        let mut distinct = |rest: Option<Metadata>| {
            let node = table.reserve_node();
            table.define_node(
                node,
                NodeKind::Tuple,
                true,
                &[Metadata::Node(node)].into_iter().chain(rest).collect::<Vec<_>>(),
            );
            Metadata::Node(node)
        };
        let domain = distinct(None);
        let scopes: Vec<Metadata> = arrays.iter().map(|_| distinct(Some(domain))).collect();
        for (&id, scope) in arrays.iter().zip(&scopes) {
            let (body, others) = (&mut *self.builder.body, scopes.iter().copied().filter(|other| other != scope));
            let lists = [vec![*scope], others.collect()]
                .map(|list| body.local_metadata.add_node(NodeKind::Tuple, false, &list));
            let operand = body.constant(Type::METADATA, Constant::Metadata(Metadata::Node(lists[0])));
            self.builder.call_intrinsic(Intrinsic::NoAliasScopeDecl, Type::VOID, &[operand]);
            self.layouts[id].as_mut().expect("it has been laid out").scopes = Some(lists);
        }
    }

    pub fn slot(&mut self, variable: ArrayId) -> Value {
        if let (None, Storage::Variable(ty)) = (&self.layouts[variable], &self.scop.arrays[variable].storage) {
            let (base, origin) = (self.builder.entry_alloca(*ty, self.builder.module.align_of(*ty)), self.number(0));
            self.layouts[variable] =
                Some(Layout { base, strides: Vec::new(), origin, is_in_bounds: true, scopes: None });
            self.slots.push(base);
        }
        self.layout(variable).base
    }

    fn layout(&self, array: ArrayId) -> &Layout {
        self.layouts[array].as_ref().expect("it has been laid out")
    }

    /// The sum of some subscripts, each times its stride.
    pub fn index(&mut self, array: ArrayId, subscripts: &[Value], mut index: Value) -> Value {
        for (&subscript, stride) in subscripts.iter().zip(self.layout(array).strides.clone()) {
            let term = self.multiply(subscript, stride);
            index = self.add(index, term);
        }
        index
    }

    pub fn address(&mut self, access: &Access, iterators: &[Value]) -> Value {
        let base = self.slot(access.array);
        let subscripts: Vec<Value> = access.subscripts.iter().map(|subscript| self.sum(subscript, iterators)).collect();
        let index = self.index(access.array, &subscripts, self.layout(access.array).origin);
        self.step(access, base, index)
    }

    /// From an element to another that is accessed.
    pub fn step(&mut self, access: &Access, pointer: Value, elements: Value) -> Value {
        if self.builder.body.is_zero(elements) {
            return pointer;
        }
        let address = self.builder.gep(access.ty, pointer, &[elements]);
        if self.layout(access.array).is_in_bounds {
            self.builder.body.set_flags(address, Flags::INBOUNDS | Flags::NUSW);
        }
        address
    }

    /// Of one element, or of a vector of them.
    pub fn load(&mut self, access: &Access, ty: Type, address: Value) -> Value {
        let load = self.builder.load(ty, address, self.manner(access));
        self.tag(load, access);
        load
    }

    pub fn store(&mut self, access: &Access, value: Value, address: Value) {
        let store = self.builder.store(value, address, self.manner(access));
        self.tag(store, access);
    }

    fn manner(&self, access: &Access) -> llc_ir::Access {
        let array = &self.scop.arrays[access.array];
        llc_ir::Access::plain(match array.storage {
            Storage::Expansion { .. } => Align::at_least(HEAP_ALIGN as u64).at_offset(array.element_bytes as i64),
            _ => access.align,
        })
    }

    fn tag(&mut self, instruction: Value, access: &Access) {
        let (scopes, body) = (self.layout(access.array).scopes, &mut *self.builder.body);
        let tags = [
            (AttachmentKind::TBAA, access.origin.and_then(|origin| body.attachment(origin, AttachmentKind::TBAA))),
            (AttachmentKind::ALIAS_SCOPE, scopes.map(|lists| lists[0])),
            (AttachmentKind::NOALIAS, scopes.map(|lists| lists[1])),
            (AttachmentKind::ACCESS_GROUP, self.access_group),
        ];
        for (kind, node) in tags {
            node.inspect(|&node| body.attach(instruction, kind, node));
        }
    }
}
