//! Dumps around passes, under the banners of `llc`, which tools such as Compiler Explorer match.

use llc_inspect::difference;
use llc_inspect::page::Picture;
use llc_ir::print;

use super::Watch;
use crate::manager::Unit;
use crate::options::{ChangeStyle, Changes, PassFilter};
use crate::passes::{Form, Pass};

pub(super) fn picture(unit: &Unit, form: Form) -> Picture {
    match form {
        Form::Ir => Picture::of_ir(&unit.body, print::function(unit.module, &unit.body)),
        Form::Machine(_) => Picture::of_machine_code(&unit.function, unit.text().to_string()),
    }
}

impl Watch<'_> {
    pub(super) fn dump(&self, filter: &PassFilter, when: &str, pass: &Pass, unit: &Unit, form: Form) {
        if !self.is_shown || !(filter.has_all || filter.names.iter().any(|name| pass.is_named(name))) {
            return;
        }
        let banner = format!("*** IR Dump {when} {} ({}) ***", pass.title, pass.name());
        unit.listener.report(&match form {
            Form::Machine(_) => format!("# {banner}:\n{}{}\n", unit.text(), unit.intervals_text()),
            Form::Ir if self.options.prints_module => {
                let bodies: Vec<_> = self.state.bodies.iter().chain([&unit.body]).collect();
                // A later body that cannot be read gets its error when its turn comes.
                let text = print::module_with(unit.module, &bodies).unwrap_or_else(|_| picture(unit, form).text);
                let source = unit.module.source_name.escape_ascii();
                format!("{banner} (function: {})\n; ModuleID = '{source}'\n{text}", unit.name())
            }
            Form::Ir => format!("{banner}\n{}", print::function(unit.module, &unit.body)),
        });
    }
}

pub(super) fn print_input(unit: &Unit, changes: Changes, input: &Picture) {
    if !changes.is_quiet {
        unit.listener.report(&format!("*** IR Dump At Start on {} ***\n{}", unit.name(), input.text));
    }
}

pub(super) fn print_change(unit: &Unit, changes: Changes, pass: &Pass, [before, after]: [&Picture; 2]) {
    let banner = format!("*** IR Dump After {} ({}) on {}", pass.title, pass.name(), unit.name());
    unit.listener.report(&match changes.style {
        _ if before.text == after.text && changes.is_quiet => return,
        _ if before.text == after.text => format!("{banner} omitted because no change ***\n"),
        ChangeStyle::Whole => format!("{banner} ***\n{}", after.text),
        style => {
            format!("{banner} ***\n{}", difference::text(&before.text, &after.text, style == ChangeStyle::Coloured))
        }
    });
}
