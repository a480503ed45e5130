//! YAML documents as trees that know where in the file each part stands.

use llc_ir::{Error, Position, Result};
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::{Marker, TScalarStyle};

use crate::cursor::Cursor;

/// The format needs five levels.
const MAX_DEPTH: usize = 16;

pub struct Node {
    pub position: Position,
    pub value: Value,
}

pub enum Value {
    Scalar(String),
    /// The lines behind a `|`, with their indentation, so that offsets in them are offsets in the file.
    Lines(String),
    Sequence(Vec<Node>),
    Mapping(Vec<(Node, Node)>),
}

pub fn documents(source: &str) -> Result<Vec<Node>> {
    let text = source.strip_prefix('\u{feff}').unwrap_or(source);
    let line_starts =
        [source.len() - text.len()].into_iter().chain(source.match_indices('\n').map(|(index, _)| index + 1)).collect();
    let mut loader = Loader { source, line_starts, parser: Parser::new_from_str(text), previous_line: 0 };
    let mut documents = Vec::new();
    loop {
        match loader.next()? {
            (Event::StreamEnd, _) => return Ok(documents),
            (Event::DocumentStart, marker) => {
                loader.previous_line = marker.line();
                documents.extend(loader.node(0)?);
            }
            _ => {}
        }
    }
}

struct Loader<'a> {
    source: &'a str,
    line_starts: Vec<usize>,
    parser: Parser<std::str::Chars<'a>>,
    /// That of the last key or `---`, from 1.
    previous_line: usize,
}

impl Loader<'_> {
    fn next(&mut self) -> Result<(Event, Marker)> {
        let event = self.parser.next_token();
        event.map_err(|error| {
            Error::new(format!("ill-formed YAML: {}", error.info())).at(self.position(*error.marker()))
        })
    }

    fn line_start(&self, line: usize) -> usize {
        self.line_starts.get(line.saturating_sub(1)).copied().unwrap_or(self.source.len())
    }

    fn position(&self, marker: Marker) -> Position {
        Position((self.line_start(marker.line()) + marker.col()) as u32)
    }

    /// `None` at the end of a sequence or a mapping.
    fn node(&mut self, depth: usize) -> Result<Option<Node>> {
        let (event, marker) = self.next()?;
        let mut position = self.position(marker);
        let value = match event {
            Event::SequenceEnd | Event::MappingEnd => return Ok(None),
            _ if depth == MAX_DEPTH => return Err(Error::new("the YAML is nested too deeply").at(position)),
            Event::Scalar(text, TScalarStyle::Literal, ..) => {
                let first = self.previous_line + 1;
                let [start, end] = [first, first + text.lines().count()].map(|line| self.line_start(line));
                position = Position(start as u32);
                Value::Lines(self.source[start..end].to_owned())
            }
            Event::Scalar(text, style, ..) => {
                self.previous_line = marker.line();
                position.0 += u32::from(style != TScalarStyle::Plain);
                Value::Scalar(text)
            }
            Event::SequenceStart(..) => Value::Sequence(self.children(depth)?),
            Event::MappingStart(..) => {
                let mut children = self.children(depth)?.into_iter();
                let entries: Vec<_> = std::iter::from_fn(|| children.next().zip(children.next())).collect();
                position = entries.first().map_or(position, |(key, _)| key.position);
                Value::Mapping(entries)
            }
            _ => return Err(Error::unsupported("a YAML alias").at(position)),
        };
        Ok(Some(Node { position, value }))
    }

    fn children(&mut self, depth: usize) -> Result<Vec<Node>> {
        std::iter::from_fn(|| self.node(depth + 1).transpose()).collect()
    }
}

impl Node {
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::new(message).at(self.position)
    }

    /// What `read` makes of a scalar, all of which it must take.
    pub fn scalar<T>(&self, read: impl FnOnce(&mut Cursor) -> Result<T>) -> Result<T> {
        let Value::Scalar(text) = &self.value else { return Err(self.error("expected a single value")) };
        let mut cursor = Cursor::new(text, self.position);
        let value = read(&mut cursor)?;
        cursor.expect_end().map(|()| value)
    }

    pub fn items(&self) -> Result<&[Node]> {
        if let Value::Sequence(items) = &self.value { Ok(items) } else { Err(self.error("expected a list")) }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        let Value::Mapping(entries) = &self.value else { return None };
        entries.iter().find(|(known, _)| known.is(key)).map(|(_, value)| value)
    }

    pub fn is(&self, text: &str) -> bool {
        matches!(&self.value, Value::Scalar(own) if own == text)
    }

    /// What `read` makes of a mapping. A key that it has not asked for is an error.
    pub fn fields<'a, T>(&'a self, read: impl FnOnce(&mut Fields<'a>) -> Result<T>) -> Result<T> {
        let Value::Mapping(entries) = &self.value else { return Err(self.error("expected keys with values")) };
        let mut fields = Fields { node: self, asked: Vec::new() };
        let value = read(&mut fields)?;
        for (key, _) in entries {
            match fields.asked.iter().position(|asked| key.is(asked)) {
                Some(index) => _ = fields.asked.remove(index),
                None => return Err(key.error("this key is unknown or repeated")),
            }
        }
        Ok(value)
    }
}

pub struct Fields<'a> {
    node: &'a Node,
    asked: Vec<&'static str>,
}

impl<'a> Fields<'a> {
    pub fn node(&mut self, key: &'static str) -> Option<&'a Node> {
        self.asked.push(key);
        self.node.get(key)
    }

    pub fn required_node(&mut self, key: &'static str) -> Result<&'a Node> {
        self.node(key).ok_or_else(|| self.node.error(format!("the key '{key}' is missing")))
    }

    pub fn required<T>(&mut self, key: &'static str, read: impl FnOnce(&mut Cursor) -> Result<T>) -> Result<T> {
        self.required_node(key)?.scalar(read)
    }

    pub fn optional<T>(&mut self, key: &'static str, read: impl FnOnce(&mut Cursor) -> Result<T>) -> Result<Option<T>> {
        self.node(key).map(|node| node.scalar(read)).transpose()
    }

    /// False if it is absent.
    pub fn switch(&mut self, key: &'static str) -> Result<bool> {
        Ok(self.optional(key, |cursor| cursor.keyword())?.unwrap_or(false))
    }

    /// Zero if it is absent.
    pub fn number<T: TryFrom<i128> + Default>(&mut self, key: &'static str) -> Result<T> {
        Ok(self.optional(key, |cursor| cursor.number())?.unwrap_or_default())
    }

    /// Empty if it is absent.
    pub fn items(&mut self, key: &'static str) -> Result<&'a [Node]> {
        self.node(key).map_or(Ok(&[]), Node::items)
    }

    /// The length of a list that is yet to be read.
    pub fn peek_count(&self, key: &str) -> usize {
        self.node.get(key).and_then(|node| node.items().ok()).map_or(0, <[Node]>::len)
    }

    pub fn scalars<T>(&mut self, key: &'static str, mut read: impl FnMut(&mut Cursor) -> Result<T>) -> Result<Vec<T>> {
        self.items(key)?.iter().map(|item| item.scalar(&mut read)).collect()
    }

    /// Reads a list of mappings whose `id`s count from 0.
    pub fn table(&mut self, key: &'static str, mut read: impl FnMut(&mut Fields) -> Result<()>) -> Result<()> {
        for (index, row) in self.items(key)?.iter().enumerate() {
            row.fields(|fields| {
                if fields.required("id", |cursor| cursor.number::<usize>())? != index {
                    return Err(row.error(format!("expected the id {index}")));
                }
                read(fields).map_err(|error| error.at(row.position))
            })?;
        }
        Ok(())
    }
}
