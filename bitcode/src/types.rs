//! The type block.

use llc_ir::bitcode::codes::ty as code;
use llc_ir::{Compound, FloatKind, Type, TypeTable};

use crate::stream::Stream;
use crate::tables::Tables;
use crate::{FirstUses, abbreviations};

/// The types that are `used` and all that they are made of, each after its parts.
pub fn with_parts(table: &TypeTable, used: FirstUses<Type>) -> FirstUses<Type> {
    // Those without parts come first. Most records name one of them, and small numbers are short.
    let mut ordered: FirstUses<Type> = used.iter().copied().filter(|&ty| parts(table, ty).next().is_none()).collect();
    let mut path = Vec::new();
    for root in used {
        path.push((root, parts(table, root)));
        while let Some((ty, rest)) = path.last_mut() {
            match rest.find(|part| !ordered.contains(part)) {
                Some(part) => path.push((part, parts(table, part))),
                None => {
                    ordered.insert(*ty);
                    path.pop();
                }
            }
        }
    }
    ordered
}

/// In the order of the type's record.
fn parts(table: &TypeTable, ty: Type) -> impl Iterator<Item = Type> {
    let (first, rest): (_, &[Type]) = match table.get(ty) {
        None | Some(Compound::Opaque | Compound::MatrixTile) => (ty.is_vector().then(|| ty.element()), &[]),
        Some(&Compound::Array { element, .. } | &Compound::ScalableVector { element, .. }) => (Some(element), &[]),
        Some(Compound::Struct(structure)) => (None, &structure.fields),
        Some(Compound::Function(function)) => (Some(function.result), &function.parameters),
        Some(Compound::TargetExtension { types, .. }) => (None, types),
    };
    first.into_iter().chain(rest.iter().copied())
}

pub fn write(tables: &Tables, stream: &mut Stream) {
    stream.block(&abbreviations::TYPES, |stream| {
        stream.record(code::COUNT, [tables.types.len() as u64]);
        for &ty in &tables.types {
            match tables.module.types.get(ty) {
                Some(compound) => write_compound(tables, ty, compound, stream),
                None => write_simple(tables, ty, stream),
            }
        }
    });
}

fn write_simple(tables: &Tables, ty: Type, stream: &mut Stream) {
    match ty {
        Type::VOID => stream.end(code::VOID),
        Type::LABEL => stream.end(code::LABEL),
        Type::METADATA => stream.end(code::METADATA),
        Type::TOKEN => stream.end(code::TOKEN),
        _ if ty.is_vector() => stream.record(code::VECTOR, [ty.lanes(), tables.ty(ty.element())]),
        _ if let Some(space) = ty.address_space() => stream.record(code::POINTER, [space]),
        _ if let Some(kind) = ty.float_kind() => stream.end(match kind {
            FloatKind::Half => code::HALF,
            FloatKind::BFloat => code::BFLOAT,
            FloatKind::Single => code::FLOAT,
            FloatKind::Double => code::DOUBLE,
            FloatKind::X87 => code::X86_FP80,
            FloatKind::Quad => code::FP128,
            FloatKind::DoubleDouble => code::PPC_FP128,
        }),
        _ => stream.record(code::INTEGER, [ty.bits()]),
    }
}

fn write_compound(tables: &Tables, ty: Type, compound: &Compound, stream: &mut Stream) {
    let table = &tables.module.types;
    let name = if let Compound::TargetExtension { name, .. } = compound { Some(&**name) } else { table.name(ty) };
    if let Some(name) = name.filter(|name| !name.is_empty()) {
        stream.record(code::NAME, name.iter().copied());
    }
    let (code, first) = match compound {
        Compound::MatrixTile => return stream.end(code::X86_AMX),
        Compound::Opaque => (code::OPAQUE, 0),
        Compound::Array { length, .. } => (code::ARRAY, *length),
        Compound::ScalableVector { lanes, .. } => (code::VECTOR, (*lanes).into()),
        Compound::Struct(structure) if name.is_some() => (code::NAMED_STRUCT, structure.is_packed.into()),
        Compound::Struct(structure) => (code::LITERAL_STRUCT, structure.is_packed.into()),
        Compound::Function(function) => (code::FUNCTION, function.is_variadic.into()),
        Compound::TargetExtension { types, .. } => (code::TARGET_EXTENSION, types.len() as u64),
    };
    stream.push(first);
    stream.extend(parts(table, ty).map(|part| tables.ty(part)));
    match compound {
        Compound::ScalableVector { .. } => stream.push(true),
        Compound::TargetExtension { integers, .. } => stream.extend(integers.iter().copied()),
        _ => {}
    }
    stream.end(code);
}
