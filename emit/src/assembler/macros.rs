//! Macros and repetitions, which are expanded as text.

use llc_ir::{Error, Result};

use super::Parser;
use super::lexer::{self, Token, is_name_byte};

#[derive(Default)]
struct Parameter {
    name: Vec<u8>,
    default: Vec<u8>,
    is_required: bool,
    takes_the_rest: bool,
}

pub(super) struct Macro {
    parameters: Vec<Parameter>,
    pub body: Vec<u8>,
}

impl Macro {
    /// Reads what follows the name in `.macro name first, second=1, third:req, rest:vararg`.
    pub fn with_parameters(parser: &mut Parser) -> Result<Macro> {
        let mut parameters = Vec::new();
        let mut rest = skip_separator(parser.remainder());
        while !rest.is_empty() {
            let (text, after) = split_argument(rest);
            let (declaration, default) = split_at_byte(text, b'=');
            let (name, qualifier) = split_at_byte(declaration, b':');
            if name.is_empty()
                || !name.iter().copied().all(is_name_byte)
                || !matches!(qualifier, b"" | b"req" | b"vararg")
            {
                return Err(Error::new(format!("'{}' is not a parameter", String::from_utf8_lossy(text))));
            }
            let (is_required, takes_the_rest) = (qualifier == b"req", qualifier == b"vararg");
            parameters.push(Parameter {
                name: name.into(),
                default: unquoted(default).into(),
                is_required,
                takes_the_rest,
            });
            rest = after;
        }
        Ok(Macro { parameters, body: Vec::new() })
    }

    /// A macro of one parameter, as `.irp` makes of its body.
    pub fn of_one(name: &str, body: Vec<u8>) -> Macro {
        Macro { parameters: vec![Parameter { name: name.into(), ..Parameter::default() }], body }
    }

    /// The value of each parameter, given the arguments of a call.
    pub fn bind<'a>(&'a self, mut arguments: &'a [u8]) -> Result<Vec<&'a [u8]>> {
        let mut values: Vec<&[u8]> = self.parameters.iter().map(|parameter| &*parameter.default).collect();
        let mut position = 0;
        while !arguments.is_empty() {
            let (mut value, mut rest) = split_argument(arguments);
            let (keyword, stated) = split_at_byte(value, b'=');
            if let Some(named) =
                self.position_of(keyword).filter(|_| keyword.len() < value.len() && !stated.starts_with(b"="))
            {
                (position, value) = (named, stated);
            } else if self
                .parameters
                .get(position)
                .ok_or_else(|| Error::new("the macro has too many arguments"))?
                .takes_the_rest
            {
                (value, rest) = (arguments, &[]);
            }
            if !value.is_empty() {
                values[position] = if self.parameters[position].takes_the_rest { value } else { unquoted(value) };
            }
            (position, arguments) = (position + 1, rest);
        }
        match self.parameters.iter().zip(&values).find(|(parameter, value)| parameter.is_required && value.is_empty()) {
            Some((missing, _)) => {
                Err(Error::new(format!("the macro needs '{}'", String::from_utf8_lossy(&missing.name))))
            }
            None => Ok(values),
        }
    }

    fn position_of(&self, name: &[u8]) -> Option<usize> {
        self.parameters.iter().position(|parameter| parameter.name == name)
    }

    /// Appends the body with `values` for the parameters and `number` for `\@`, but stops once `text` is over `limit`.
    pub fn expand(&self, values: &[&[u8]], number: u64, limit: usize, text: &mut Vec<u8>) {
        let mut rest = &*self.body;
        while let Some(escape) = rest.iter().position(|&byte| byte == b'\\').filter(|_| text.len() <= limit) {
            text.extend_from_slice(&rest[..escape]);
            rest = &rest[escape + 1..];
            let name = &rest[..rest.iter().take_while(|&&byte| is_name_byte(byte)).count()];
            let (value, length) = match (rest, self.position_of(name)) {
                ([b'@', ..], _) => (&*number.to_string().into_bytes(), 1),
                ([b'(', b')', ..], _) => (&b""[..], 2),
                (_, Some(position)) => (values[position], name.len()),
                _ => (&b"\\"[..], 0),
            };
            text.extend_from_slice(value);
            rest = &rest[length..];
        }
        text.extend_from_slice(rest);
    }
}

/// The arguments of `.irp`. An empty list counts as one empty argument.
pub(super) fn arguments(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let splits =
        std::iter::successors(Some(split_argument(text)), |(_, rest)| (!rest.is_empty()).then(|| split_argument(rest)));
    splits.map(|(argument, _)| unquoted(argument))
}

/// The first argument and those after it. A space separates them too, unless it is in brackets or beside an operator.
fn split_argument(text: &[u8]) -> (&[u8], &[u8]) {
    let is_operator = |token| {
        matches!(
            token,
            Token::Operator(_) | Token::Punct(b'+' | b'-' | b'*' | b'/' | b'|' | b'&' | b'^' | b'<' | b'>' | b'=')
        )
    };
    let (mut rest, mut depth, mut end, mut is_joined) = (text, 0usize, 0, true);
    loop {
        let (token, length) = lexer::token(rest);
        let start = text.len() - rest.len();
        let is_separate = token == Token::Punct(b',') || start > end && !is_joined && !is_operator(token);
        match token {
            Token::End => break,
            _ if depth == 0 && is_separate => break,
            Token::Punct(b'(' | b'[') => depth += 1,
            Token::Punct(b')' | b']') => depth = depth.saturating_sub(1),
            _ => {}
        }
        (rest, end, is_joined) = (rest[length..].trim_ascii_start(), start + length, is_operator(token));
    }
    (&text[..end], skip_separator(rest))
}

fn skip_separator(text: &[u8]) -> &[u8] {
    text.strip_prefix(b",").unwrap_or(text).trim_ascii_start()
}

/// What comes before and after the first `separator`, without spaces.
pub(super) fn split_at_byte(text: &[u8], separator: u8) -> (&[u8], &[u8]) {
    let mut halves = text.splitn(2, move |&byte| byte == separator).map(<[u8]>::trim_ascii);
    (halves.next().unwrap_or_default(), halves.next().unwrap_or_default())
}

pub(super) fn unquoted(text: &[u8]) -> &[u8] {
    if let [b'"', inside @ .., b'"'] = text { inside } else { text }
}
