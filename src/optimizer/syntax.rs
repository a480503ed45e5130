//! The syntax of `-passes`: a list of `name<parameters>(list)`, separated by commas.

/// Deeper than any pipeline, and shallow enough for the stack.
const MAX_DEPTH: usize = 32;

#[derive(Debug, PartialEq, Eq)]
pub struct Element<'a> {
    /// With the parameters.
    pub text: &'a str,
    pub inner: Option<Vec<Element<'a>>>,
}

impl<'a> Element<'a> {
    pub fn name(&self) -> &'a str {
        self.text.split_once('<').map_or(self.text, |(name, _)| name)
    }

    pub fn parameters(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let list = self.text.split_once('<').map_or("", |(_, rest)| rest.strip_suffix('>').unwrap_or(rest));
        list.split(';').filter(|word| !word.is_empty())
    }
}

pub fn parse(text: &str) -> Result<Vec<Element<'_>>, String> {
    let mut rest = text;
    list(&mut rest, 0).filter(|_| rest.is_empty()).ok_or_else(|| format!("invalid pipeline '{text}'"))
}

fn list<'a>(rest: &mut &'a str, depth: usize) -> Option<Vec<Element<'a>>> {
    let mut elements = Vec::new();
    if rest.is_empty() || rest.starts_with(')') {
        return Some(elements);
    }
    loop {
        let text;
        (text, *rest) = rest.split_at(rest.find([',', '(', ')']).unwrap_or(rest.len()));
        (!text.is_empty() && text.contains('<') == text.ends_with('>') && depth < MAX_DEPTH).then_some(())?;
        let inner = if eat(rest, '(') { Some(list(rest, depth + 1).filter(|_| eat(rest, ')'))?) } else { None };
        elements.push(Element { text, inner });
        if !eat(rest, ',') {
            return Some(elements);
        }
    }
}

fn eat(rest: &mut &str, character: char) -> bool {
    rest.strip_prefix(character).map(|after| *rest = after).is_some()
}
