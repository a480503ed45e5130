//! Types, and the definitions of named structures.

use super::Printer;
use crate::{Compound, Type};

impl Printer<'_> {
    pub fn ty(&mut self, ty: Type) {
        let Some(name) = self.module.types.name(ty) else { return self.definition(ty) };
        self.state.structures.number(ty);
        if name.is_empty() {
            put!(self, "%{}", self.state.unnamed_structures.number(ty));
        } else {
            self.name("%", name);
        }
    }

    fn definition(&mut self, ty: Type) {
        match self.module.types.get(ty) {
            _ if self.state.most_bytes.is_some_and(|most| self.out.len() > most) => {}
            None => put!(self, "{ty}"),
            Some(Compound::Opaque) => self.put("opaque"),
            Some(Compound::MatrixTile) => self.put("x86_amx"),
            Some(&Compound::Array { element, length }) => {
                put!(self, "[{length} x ");
                self.ty(element);
                self.put("]");
            }
            Some(Compound::ScalableVector { element, lanes }) => put!(self, "<vscale x {lanes} x {element}>"),
            Some(Compound::Struct(structure)) => {
                let brackets = struct_brackets(structure.is_packed, structure.fields.is_empty());
                self.enclosed(brackets, structure.fields.iter().copied(), Self::ty);
            }
            Some(Compound::Function(function)) => {
                self.ty(function.result);
                self.put(" (");
                self.list(function.parameters.iter().copied(), Self::ty);
                self.end_parameters(function.is_variadic, function.parameters.len());
            }
            Some(Compound::TargetExtension { name, types, integers }) => {
                self.string("target(", name);
                for &parameter in types {
                    self.put(", ");
                    self.ty(parameter);
                }
                integers.iter().for_each(|integer| put!(self, ", {integer}"));
                self.put(")");
            }
        }
    }

    pub fn end_parameters(&mut self, is_variadic: bool, count: usize) {
        self.put_if(is_variadic, if count == 0 { "..." } else { ", ..." });
        self.put(")");
    }

    /// Defines the structures that have been mentioned, and those that they mention.
    pub fn structures(&mut self) {
        while let Some((_, ty)) = self.state.structures.next_undefined() {
            self.ty(ty);
            self.put(" = type ");
            self.definition(ty);
            self.put("\n");
        }
    }

    /// An address space, after `prefix`, unless it is the one that goes without saying.
    pub fn address_space(&mut self, prefix: &str, space: u32, implied: u32) {
        if space != 0 || implied != 0 {
            put!(self, "{prefix}addrspace({space})");
        }
    }
}

pub fn struct_brackets(is_packed: bool, is_empty: bool) -> [&'static str; 2] {
    match (is_packed, is_empty) {
        (false, false) => ["{ ", " }"],
        (false, true) => ["{", "}"],
        (true, false) => ["<{ ", " }>"],
        (true, true) => ["<{", "}>"],
    }
}
