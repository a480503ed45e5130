//! Watches functions on their way through the pipeline: dumps, bisection, remarks, graphs, the HTML page and the
//! library's callback.
//!
//! No pass knows of any of it. A run without these flags has no [`Watcher`], and one with them has one thread, so that
//! reports and bisection numbers follow the order of the functions.

mod dumps;
pub mod graphs;
pub mod remarks;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use llc_inspect::page::{Page, Picture};
use llc_ir::Body;

use self::remarks::Tally;
use crate::AfterPass;
use crate::failure::Failure;
use crate::manager::Unit;
use crate::options::Inspection;
use crate::output;
use crate::passes::{Form, Pass};

/// What a user of the library wants done after each pass.
pub type Callback<'a> = &'a (dyn Fn(&AfterPass) + Sync);

pub struct Watcher<'a> {
    options: &'a Inspection,
    callback: Option<Callback<'a>>,
    state: Mutex<State>,
}

/// What the optimizer has seen, for the code generator to go on from.
#[derive(Default)]
pub struct Findings {
    pub optional_passes: i64,
    pub remarks: String,
    pub page: Page,
}

/// What lasts from one function to the next.
#[derive(Default)]
struct State {
    optional_passes: i64,
    /// For `-print-module-scope`: the functions that are done, as the passes left their IR.
    bodies: Vec<Body>,
    remarks: String,
    page: Page,
    has_warned_of_page: bool,
}

/// The watch over one function.
pub struct Watch<'a> {
    options: &'a Inspection,
    callback: Option<Callback<'a>>,
    state: MutexGuard<'a, State>,
    is_shown: bool,
    is_on_page: bool,
    /// What the last pass left, if changes are looked for.
    picture: Option<Picture>,
    tally: Option<Tally>,
    pass_start: Instant,
}

impl<'a> Watcher<'a> {
    pub fn new(options: &'a Inspection, callback: Option<Callback<'a>>, earlier: Findings) -> Option<Watcher<'a>> {
        let Findings { optional_passes, remarks, page } = earlier;
        let state = Mutex::new(State { optional_passes, remarks, page, ..State::default() });
        (options.is_wanted() || callback.is_some()).then_some(Watcher { options, callback, state })
    }

    /// A pass that panics poisons the lock, and leaves the state as good as ever.
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn watch(&self, unit: &Unit, form: Form) -> Watch<'_> {
        let (options, mut state) = (self.options, self.state());
        let is_shown = options.functions.is_empty() || options.functions.iter().any(|name| *name == unit.name());
        let mut is_on_page = is_shown && options.page.is_some();
        if is_on_page && state.page.is_full() {
            is_on_page = false;
            if !std::mem::replace(&mut state.has_warned_of_page, true) {
                unit.listener.warn("the page is full, and lacks some functions; choose with -filter-print-funcs");
            }
        }
        let picture = (is_on_page || is_shown && options.changes.is_some()).then(|| dumps::picture(unit, form));
        if let Some(picture) = &picture {
            if is_on_page {
                state.page.begin_function(&unit.name(), picture);
            }
            options.changes.inspect(|&changes| dumps::print_input(unit, changes, picture));
        }
        let tally = options.remarks.are_wanted().then(|| Tally::of(unit, form));
        Watch {
            options,
            callback: self.callback,
            state,
            is_shown,
            is_on_page,
            picture,
            tally,
            pass_start: Instant::now(),
        }
    }

    /// Also after a failure, since they then show what led up to it.
    pub fn write_files(&self) -> Result<(), Failure> {
        let state = self.state();
        if let Some(path) = &self.options.remarks.file {
            output::write(output::named(path), state.remarks.as_bytes())?;
        }
        self.options
            .page
            .as_ref()
            .map_or(Ok(()), |path| output::write(output::named(path), state.page.html().as_bytes()))
    }
}

impl Watch<'_> {
    /// Whether the pass is to run.
    pub fn before(&mut self, pass: &Pass, unit: &Unit, form: Form) -> bool {
        if let Some(limit) = self.options.bisect_limit.filter(|_| pass.is_optional()) {
            self.state.optional_passes += 1;
            let (number, name, function) = (self.state.optional_passes, pass.name(), unit.name());
            let runs = limit < 0 || number <= limit;
            let not = if runs { "" } else { "NOT " };
            unit.listener.report(&format!("BISECT: {not}running pass ({number}) {name} on function ({function})\n"));
            if !runs {
                return false;
            }
        }
        self.dump(&self.options.print_before, "Before", pass, unit, form);
        self.pass_start = Instant::now();
        true
    }

    pub fn after(&mut self, pass: &Pass, unit: &Unit, form: Form, has_changed: bool) {
        let time = self.pass_start.elapsed();
        self.dump(&self.options.print_after, "After", pass, unit, form);
        if let Some(callback) = self.callback {
            callback(&AfterPass {
                pass: pass.name(),
                function: &unit.name(),
                text: &|| dumps::picture(unit, form).text,
            });
        }
        if let Some(before) = self.picture.take() {
            let after = dumps::picture(unit, form);
            self.options.changes.inspect(|&changes| dumps::print_change(unit, changes, pass, [&before, &after]));
            if self.is_on_page {
                self.state.page.add_pass([pass.name(), pass.title], Some(time), Some(&before), &after);
            }
            self.picture = Some(after);
        }
        if let Some(before) = self.tally.take() {
            let after = Tally::of(unit, form);
            for remark in remarks::of_pass(pass, has_changed, [&before, &after], unit) {
                remark.deliver(&self.options.remarks, unit.into(), &mut self.state.remarks);
            }
            self.tally = Some(after);
        }
    }

    /// For a function that waits at a barrier. Another watch takes it from there.
    pub fn pause(&mut self, unit: &Unit) {
        if self.options.prints_module {
            self.state.bodies.push(unit.body.clone());
        }
    }

    pub fn end(mut self, unit: &Unit, form: Form) -> llc_ir::Result<()> {
        self.pause(unit);
        if self.options.graphs.are_wanted && self.is_shown && form != Form::Ir { graphs::write(unit) } else { Ok(()) }
    }
}
