//! Dumps, bisection, remarks and the HTML page, under the banners of `opt`. A run with any of them has one thread.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use llc_inspect::difference;
use llc_inspect::page::{Page, Picture};
use llc_ir::{Body, GlobalId, Module, Statistics, print};
use llc_opt_core::{Function, Program};

use super::plan::Pass;
use super::table::Row;
use crate::failure::Failure;
use crate::options::{ChangeStyle, Inspection, PassFilter};
use crate::output;
use crate::reports::Listener;
use crate::watch::Findings;
use crate::watch::remarks::{Place, Remark};

/// No function joins the page once it holds so much text.
const PAGE_BYTES: usize = 256 << 20;

/// What a pass works on.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Program(&'a Program),
    Component(&'a Module, &'a [Box<Function>]),
    Function(&'a Module, &'a Function),
}

impl<'a> Subject<'a> {
    fn module(self) -> &'a Module {
        match self {
            Subject::Program(program) => &program.module,
            Subject::Component(module, _) | Subject::Function(module, _) => module,
        }
    }

    fn functions(self) -> Vec<&'a Function> {
        match self {
            Subject::Program(program) => program.functions.iter().collect(),
            Subject::Component(_, members) => members.iter().map(|member| &**member).collect(),
            Subject::Function(_, function) => vec![function],
        }
    }

    fn name_of(self, function: &Function) -> String {
        self.module().globals[function.function()].display_name().into()
    }

    fn label(self) -> String {
        let names = || self.functions().iter().map(|it| self.name_of(it)).collect::<Vec<_>>().join(", ");
        match self {
            Subject::Program(_) => "[module]".into(),
            Subject::Component(..) => format!("({})", names()),
            Subject::Function(..) => names(),
        }
    }
}

pub struct Watcher<'a> {
    options: &'a Inspection,
    listener: &'a dyn Listener,
    state: Mutex<State>,
}

/// A function as a pass left it, with the pass and its time. The input has none.
type Version = (Option<(Row, Duration)>, Option<Picture>);

#[derive(Default)]
struct State {
    optional_passes: i64,
    /// For `-print-module-scope`: each function as a pass last left it.
    bodies: BTreeMap<GlobalId, Body>,
    /// What held when the present pass began.
    start: Option<Instant>,
    text: String,
    sizes: BTreeMap<String, (u64, usize)>,
    remarks: String,
    /// For the page, by the name of the function: its input, and what each pass changed it to.
    histories: BTreeMap<String, Vec<Version>>,
    page_bytes: usize,
}

impl<'a> Watcher<'a> {
    pub fn new(options: &'a Inspection, listener: &'a dyn Listener) -> Option<Watcher<'a>> {
        options.is_wanted().then(|| Watcher { options, listener, state: Mutex::default() })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn begin(&self, program: &Program) {
        let (subject, state) = (Subject::Program(program), &mut self.state());
        if self.options.changes.is_some_and(|changes| !changes.is_quiet) {
            self.listener.report(&format!("*** IR Dump At Start ***\n{}", self.text(subject, state)));
        }
        self.add_to_page(None, subject, state);
    }

    /// Called before functions are taken out of the program.
    pub fn remember(&self, program: &Program) {
        if self.options.prints_module {
            self.state().bodies = program.functions.iter().map(|it| (it.function(), Body::clone(it))).collect();
        }
    }

    /// Whether the pass is to run.
    pub fn before(&self, Pass { row, .. }: &Pass, subject: Subject) -> bool {
        let state = &mut self.state();
        if let Some(limit) = self.options.bisect_limit.filter(|_| row.is_optional()) {
            state.optional_passes += 1;
            let (number, runs) = (state.optional_passes, limit < 0 || state.optional_passes <= limit);
            let not = if runs { "" } else { "NOT " };
            self.listener.report(&format!(
                "BISECT: {not}running pass ({number}) {} on {}\n",
                row.name(),
                subject.label()
            ));
            if !runs {
                return false;
            }
        }
        if self.options.announces_passes {
            self.listener.report(&format!("Running pass: {} on {}\n", row.title, subject.label()));
        }
        self.dump(&self.options.print_before, "Before", row, subject, state);
        if self.options.changes.is_some() {
            state.text = self.text(subject, state);
        }
        if self.options.remarks.are_wanted() {
            let size = |it: &Function| (subject.name_of(it), (it.revision(), it.instruction_count()));
            state.sizes = subject.functions().into_iter().map(size).collect();
        }
        state.start = Some(Instant::now());
        true
    }

    pub fn after(&self, Pass { row, .. }: &Pass, subject: Subject, statistics: &Statistics) {
        let state = &mut self.state();
        let time = state.start.map_or(Duration::ZERO, |start| start.elapsed());
        if self.options.prints_module {
            state.bodies.extend(subject.functions().iter().map(|it| (it.function(), Body::clone(it))));
        }
        self.dump(&self.options.print_after, "After", row, subject, state);
        self.print_change(row, subject, state);
        self.add_to_page(Some((*row, time)), subject, state);
        if self.options.remarks.are_wanted() {
            self.remark(row, subject, statistics, state);
        }
    }

    pub fn deliver(&self, remark: &Remark, place: Place) {
        remark.deliver(&self.options.remarks, place, &mut self.state().remarks);
    }

    /// Also after a failure, since they then show what led up to it.
    pub fn write_files(self) -> Result<Findings, Failure> {
        let (state, mut page) = (self.state(), Page::default());
        for (name, history) in &state.histories {
            let Some(mut before) = history[0].1.as_ref().filter(|_| !page.is_full()) else {
                self.listener.warn("the page is full, and lacks some functions; choose with -filter-print-funcs");
                break;
            };
            page.begin_function(name, before);
            for (row, time, picture) in history.iter().filter_map(|(pass, it)| pass.map(|(row, time)| (row, time, it)))
            {
                let after = picture.as_ref().unwrap_or(before);
                page.add_pass([row.name(), row.title], Some(time), Some(before), after);
                before = after;
            }
        }
        let files = [(&self.options.remarks.file, state.remarks.clone()), (&self.options.page, page.html())];
        let write = |(path, text): (&Option<std::path::PathBuf>, String)| {
            path.as_ref().map_or(Ok(()), |path| output::write(output::named(path), text.as_bytes()))
        };
        files.into_iter().try_for_each(write)?;
        Ok(Findings { optional_passes: state.optional_passes, remarks: state.remarks.clone(), page })
    }

    fn shown<'s>(&self, subject: Subject<'s>) -> Vec<&'s Function> {
        let names = &self.options.functions;
        subject.functions().into_iter().filter(|it| names.is_empty() || names.contains(&subject.name_of(it))).collect()
    }

    /// Empty if none of its functions is shown.
    fn text(&self, subject: Subject, state: &State) -> String {
        let (module, shown) = (subject.module(), self.shown(subject));
        let is_whole = self.options.functions.is_empty();
        let bodies: Vec<&Body> = match subject {
            Subject::Program(program) if is_whole || self.options.prints_module => {
                program.functions.iter().map(|function| &**function).collect()
            }
            _ if self.options.prints_module && !shown.is_empty() => state.bodies.values().collect(),
            _ => return shown.iter().map(|function| print::function(module, function)).collect(),
        };
        let text = print::sorted_module_with(module, &bodies).expect("all bodies are at hand");
        format!("; ModuleID = '{}'\n{text}", module.source_name.escape_ascii())
    }

    fn dump(&self, filter: &PassFilter, when: &str, row: &Row, subject: Subject, state: &State) {
        let is_chosen = filter.has_all || filter.names.iter().any(|name| row.is_named(name));
        if let Some(text) = is_chosen.then(|| self.text(subject, state)).filter(|text| !text.is_empty()) {
            self.listener.report(&format!("; *** IR Dump {when} {} on {} ***\n{text}", row.title, subject.label()));
        }
    }

    fn print_change(&self, row: &Row, subject: Subject, state: &State) {
        let Some(changes) = self.options.changes else { return };
        let (before, after) = (&state.text, self.text(subject, state));
        let banner = format!("*** IR Dump After {} on {}", row.title, subject.label());
        self.listener.report(&match changes.style {
            _ if *before == after && (changes.is_quiet || after.is_empty()) => return,
            _ if *before == after => format!("{banner} omitted because no change ***\n"),
            ChangeStyle::Whole => format!("{banner} ***\n{after}"),
            style => format!("{banner} ***\n{}", difference::text(before, &after, style == ChangeStyle::Coloured)),
        });
    }

    fn add_to_page(&self, pass: Option<(Row, Duration)>, subject: Subject, state: &mut State) {
        for function in self.options.page.iter().flat_map(|_| self.shown(subject)) {
            let history = state.histories.entry(subject.name_of(function)).or_default();
            let text = (state.page_bytes < PAGE_BYTES).then(|| print::function(subject.module(), function));
            let last = history.iter().rev().find_map(|(_, picture)| picture.as_ref());
            let text = text.filter(|text| last.is_none_or(|last| last.text != *text));
            state.page_bytes += text.as_ref().map_or(0, String::len);
            history.push((pass, text.map(|text| Picture::of_ir(function, text))));
        }
    }

    fn remark(&self, row: &Row, subject: Subject, statistics: &Statistics, state: &mut State) {
        let functions = subject.functions();
        for (index, function) in functions.iter().enumerate() {
            let place = Place { module: subject.module(), body: function, listener: self.listener };
            let before = state.sizes.get(&subject.name_of(function)).filter(|it| it.0 != function.revision());
            let change = before.map(|it| Remark::of_change(row.name(), place, [it.1, function.instruction_count()]));
            let counts = statistics.iter().filter(|_| index == 0 && functions.len() == 1);
            for remark in
                change.into_iter().chain(counts.map(|(it, count)| Remark::of_count(row.name(), place, it, count)))
            {
                remark.deliver(&self.options.remarks, place, &mut state.remarks);
            }
        }
    }
}
