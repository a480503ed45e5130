//! Completion scripts for bash, zsh and fish. Each offers flags, their literal values, subcommands, and otherwise files.

use std::fmt::Write;

use crate::{Manual, Prominence, Value};

/// One word that can be completed. Its value is never `Joined`: `-O0` to `-O3` are four words.
struct Word {
    text: String,
    value: Value,
    help: &'static str,
}

impl Word {
    fn is_flag(&self) -> bool {
        self.text.starts_with('-')
    }
}

fn words(manual: &Manual) -> Vec<Word> {
    let mut words = Vec::new();
    for entry in manual.groups.iter().filter(|it| it.prominence != Prominence::Refused).flat_map(|it| &it.entries) {
        for spelling in &entry.spellings {
            let word = |ending, value| Word { text: format!("{spelling}{ending}"), value, help: entry.help };
            match (entry.value, choices(entry.value)) {
                (Value::Joined(_), choices) if choices.is_empty() => words.push(word("", Value::None)),
                (Value::Joined(_), choices) => words.extend(choices.into_iter().map(|it| word(it, Value::None))),
                (value, _) => words.push(word("", value)),
            }
        }
    }
    words
}

/// The alternatives that stand for themselves.
fn choices(value: Value) -> Vec<&'static str> {
    let (Value::Assigned(shown) | Value::Optional(shown) | Value::Next(shown) | Value::Joined(shown)) = value else {
        return Vec::new();
    };
    let is_literal = |choice: &&str| choice.contains(|it: char| it.is_ascii_lowercase() || it.is_ascii_digit());
    shown.split('|').filter(is_literal).collect()
}

/// Works with and without the bash-completion package.
pub fn bash(manual: &Manual) -> String {
    let words = words(manual);
    let mut values = String::new();
    for word in &words {
        let choices = choices(word.value).join(" ");
        if !choices.is_empty() {
            let separator = if matches!(word.value, Value::Next(_)) { " " } else { "=" };
            _ = writeln!(values, "        '{}{separator}') offers='{choices}' ;;", word.text);
        }
    }
    let list = |are_flags: bool| {
        let spell = |word: &Word| word.text.clone() + if matches!(word.value, Value::Assigned(_)) { "=" } else { "" };
        words.iter().filter(|word| word.is_flag() == are_flags).map(spell).collect::<Vec<_>>().join(" ")
    };
    let (flags, commands, name) = (list(true), list(false), manual.name);
    let function = format!("_{}", name.replace('-', "_").replace('+', "p"));
    // COMP_WORDS is split at `=`, so the line is read instead.
    format!(
        r#"{function}() {{
    local line=${{COMP_LINE:0:COMP_POINT}} offers=
    local word=${{line##* }} before=${{line% *}}
    local context="${{before##* }} "
    case $word in
        -*=*) context=${{word%%=*}}= word=${{word#*=}} ;;
        -*) context= offers='{flags}' ;;
        *) [[ $before == *' '* ]] || offers='{commands}' ;;
    esac
    case $context in
{values}    esac
    mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$word")
    if [[ ${{COMPREPLY[0]-}} == *= ]]; then compopt -o nospace 2>/dev/null; fi
}}
complete -o default -F {function} {name}
"#
    )
}

pub fn zsh(manual: &Manual) -> String {
    let (flags, commands): (Vec<Word>, Vec<Word>) = words(manual).into_iter().partition(Word::is_flag);
    let mut text = format!("#compdef {}\n\n_arguments \\\n", manual.name);
    for flag in flags {
        let choices = choices(flag.value).join(" ");
        let action = if choices.is_empty() { "_files".into() } else { format!("({choices})") };
        let (form, value) = match flag.value {
            Value::None | Value::Joined(_) => ("", String::new()),
            Value::Assigned(_) => ("=-", format!(":value:{action}")),
            Value::Optional(_) => ("=-", format!("::value:{action}")),
            Value::Next(_) => ("", format!(":value:{action}")),
        };
        let help = flag.help.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]").replace('\'', r"'\''");
        _ = writeln!(text, "    '*{}{form}[{help}]{value}' \\", flag.text);
    }
    if !commands.is_empty() {
        let names: Vec<String> = commands.into_iter().map(|command| command.text).collect();
        _ = writeln!(text, "    '1:command:({})' \\", names.join(" "));
    }
    text + "    '*:file:_files'\n"
}

pub fn fish(manual: &Manual) -> String {
    let mut text = String::new();
    for word in words(manual) {
        let what = match (word.text.strip_prefix("--"), word.text.strip_prefix('-')) {
            (Some(name), _) => format!("-l '{name}'"),
            (_, Some(name)) => format!("-o '{name}'"),
            _ => format!("-n __fish_use_subcommand -f -a '{}'", word.text),
        };
        let value = match (word.value, choices(word.value).join(" ")) {
            (Value::None, _) => String::new(),
            (Value::Optional(_), choices) => format!(" -a '{choices}'"),
            (_, choices) if choices.is_empty() => " -r".into(),
            (_, choices) => format!(" -x -a '{choices}'"),
        };
        let help = word.help.replace('\\', r"\\").replace('\'', r"\'");
        _ = writeln!(text, "complete -c {} {what}{value} -d '{help}'", manual.name);
    }
    text
}
