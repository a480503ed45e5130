//! A file as a whole: a document with the module, and then one for each machine function.

use llc_ir::{Error, GlobalId, Position, Result};
use llc_machine_ir::spell_name;
use rustc_hash::FxHashMap;

use crate::Links;
use crate::yaml::{self, Node, Value};

pub struct File {
    module: Vec<u8>,
    documents: Vec<Node>,
    /// The place of each function's document, once the module is known.
    places: FxHashMap<GlobalId, usize>,
}

impl File {
    pub fn parse(source: &[u8]) -> Result<File> {
        if u32::try_from(source.len()).is_err() {
            return Err(Error::unsupported("a MIR file of 4 GiB"));
        }
        llc_ir::refuse_foreign_format(source, "MIR")?;
        let not_text = |error: std::str::Utf8Error| {
            Error::new("a MIR file must be UTF-8 text").at(Position(error.valid_up_to() as u32))
        };
        let mut documents = yaml::documents(str::from_utf8(source).map_err(not_text)?)?;
        documents.retain(|document| !matches!(&document.value, Value::Scalar(text) if text.is_empty()));
        let module = match documents.first() {
            Some(Node { position, value: Value::Lines(text) }) => {
                let padded = [" ".repeat(position.0 as usize).as_bytes(), text.as_bytes()].concat();
                documents.remove(0);
                padded
            }
            _ => documents.iter().map(stand_in).collect::<Result<String>>()?.into(),
        };
        Ok(File { module, documents, places: FxHashMap::default() })
    }

    /// The text of the module. Each byte has the offset that it has in the file.
    pub fn take_module(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.module)
    }

    /// Finds the function that each document is for.
    pub fn link(&mut self, links: &Links) -> Result<()> {
        for (place, document) in self.documents.iter().enumerate() {
            let name = name_of(document)?;
            let id = name.scalar(|cursor| links.read_global_name(cursor))?;
            let global = &links.module.globals[id];
            if global.as_function().is_none() || global.is_declaration_for_linker() {
                return Err(name.error("the module does not define this function"));
            }
            if self.places.insert(id, place).is_some() {
                return Err(name.error("the file has this function twice"));
            }
        }
        Ok(())
    }

    /// Whether the file has machine code for the function, and not only IR.
    pub fn has(&self, function: GlobalId) -> bool {
        self.places.contains_key(&function)
    }

    /// The function's document as it stands in `source`, which this was parsed from.
    pub fn text_of<'a>(&self, function: GlobalId, source: &'a [u8]) -> Option<&'a [u8]> {
        let place = *self.places.get(&function)?;
        let start = |document: &Node| {
            let before = &source[..source.len().min(document.position.0 as usize)];
            before.windows(4).rposition(|bytes| bytes == b"\n---").map_or(0, |end_of_line| end_of_line + 1)
        };
        source.get(start(&self.documents[place])..self.documents.get(place + 1).map_or(source.len(), start))
    }

    pub(crate) fn document(&self, function: GlobalId) -> &Node {
        &self.documents[self.places[&function]]
    }
}

fn name_of(document: &Node) -> Result<&Node> {
    document.get("name").ok_or_else(|| document.error("expected a machine function, with the key 'name'"))
}

/// A file may do without a module, if its functions need only their names.
fn stand_in(document: &Node) -> Result<String> {
    let name = name_of(document)?.scalar(|cursor| cursor.name())?;
    Ok(format!("define void @{}() {{ unreachable }}\n", spell_name(&name)))
}

/// A file, from the text of a module and the documents of its functions.
pub fn join(module: &str, functions: &str) -> String {
    let mut text = String::from("--- |\n");
    for line in module.lines() {
        text.extend([if line.is_empty() { "" } else { "  " }, line, "\n"]);
    }
    text + "...\n" + functions
}
