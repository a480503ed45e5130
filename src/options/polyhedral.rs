//! The flags of the polyhedral optimizer, which are Polly's.

use llc_polly::{Generation, Position};

use super::Options;
use super::flags::{number, switch, value};
use super::parse::Action::{File, Text};
use super::parse::{Flag, one_of};

type Parsed = Result<(), String>;

/// Larger tiles would serve no cache, and bounds must stay within 64 bits.
const MAX_TILE_SIZE: i64 = 1 << 20;

#[rustfmt::skip]
pub(super) fn flags() -> Vec<Flag<Options>> {
    vec![
        switch("polly", "A level also tiles, interchanges and fuses loop nests",
            |o, on| o.optimizer.polly.is_enabled = on),
        switch("polly-parallel", "And shares them among threads; link with -lgomp",
            |o, on| o.optimizer.polly.parallelizes = on),
    ]
}

#[rustfmt::skip]
pub(super) fn rare_flags() -> Vec<Flag<Options>> {
    vec![
        value("polly-position", "early|before-vectorizer", "Where it runs (default: at both)", Text(position)),
        switch("polly-only-scop-detection", "Only find the nests", |o, on| o.optimizer.polly.only_detects = on),
        switch("polly-process-unprofitable", "Transform all that can be",
            |o, on| o.optimizer.polly.processes_unprofitable = on),
        value("polly-max-operations", "N", "isl's budget for a region; 0 is none",
            Text(|o, text| number(text).map(|budget| o.optimizer.polly.budget = budget))),
        switch("polly-enable-simplify", "Remove statements without effect (default)",
            |o, on| o.optimizer.polly.simplifies = on),
        switch("polly-enable-optree", "Forward operand trees (default)", |o, on| o.optimizer.polly.forwards_trees = on),
        switch("polly-enable-delicm", "Map variables to array elements (default)",
            |o, on| o.optimizer.polly.maps_scalars = on),
        switch("polly-run-dce", "Remove dead iterations", |o, on| o.optimizer.polly.removes_dead_iterations = on),
        switch("polly-enable-mse", "Expand arrays and variables fully",
            |o, on| o.optimizer.polly.expands_maximally = on),
        switch("polly-enable-prune-unprofitable", "Give up flat and small nests (default)",
            |o, on| o.optimizer.polly.prunes = on),
        value("polly-optimizer", "none|isl", "Whether a new schedule is sought (default isl)",
            Text(|o, text| one_of(text, &[("none", false), ("isl", true)]).map(|on| o.optimizer.polly.schedules = on))),
        switch("polly-tiling", "Tile for the caches (default)", |o, on| o.optimizer.polly.tiles = on),
        value("polly-tile-sizes", "N,...", "Tile each band so, outermost loop first", Text(tile_sizes)),
        value("polly-vectorizer", "none|stripmine", "Cut parallel loops for the vectorizer (default none)",
            Text(|o, text| one_of(text, &[("none", false), ("stripmine",
                true)]).map(|on| o.optimizer.polly.strip_mines = on))),
        value("polly-code-generation", "full|ast|none", "How far it goes (default full)", Text(generation)),
        switch("polly-export", "Write each model as JSCoP", |o, on| o.optimizer.polly.exports = on),
        switch("polly-import", "Take each schedule from such a file", |o, on| o.optimizer.polly.imports = on),
        value("polly-import-jscop-dir", "FOLDER", "Where those files are",
            File(|o, path| o.optimizer.polly.jscop_folder = path.into())),
        value("polly-import-jscop-postfix", "TEXT", "Import NAME.jscop.TEXT", Text(import_suffix)),
        switch("polly-dot", "Write the regions to scops.NAME.dot", |o, on| picture(o, "dot-scops", on)),
        switch("polly-dot-only", "The same without the instructions", |o, on| picture(o, "dot-scops-only", on)),
        switch("polly-show", "Also open that picture", |o, on| picture(o, "view-scops", on)),
        switch("polly-show-only", "The same without the instructions", |o, on| picture(o, "view-scops-only", on)),
        switch("polly-view-cfg", "Open a picture of the result", |o, on| o.optimizer.polly.views_result = on),
        switch("polly-dump-before", "Write the module to SOURCE-before.ll first",
            |o, on| o.optimizer.polly.dumps[0].0 = on),
        switch("polly-dump-after", "Write it to SOURCE-after.ll afterwards", |o, on| o.optimizer.polly.dumps[1].0 = on),
        value("polly-dump-before-file", "FILE", "Or to this file",
            File(|o, path| o.optimizer.polly.dumps[0].1.push(path.into()))),
        value("polly-dump-after-file", "FILE", "Or to this file",
            File(|o, path| o.optimizer.polly.dumps[1].1.push(path.into()))),
    ]
}

fn position(options: &mut Options, text: &str) -> Parsed {
    let position = one_of(text, &[("early", Position::Early), ("before-vectorizer", Position::BeforeVectorizer)])?;
    options.optimizer.polly.position = Some(position);
    Ok(())
}

fn generation(options: &mut Options, text: &str) -> Parsed {
    let choices = [("full", Generation::Full), ("ast", Generation::Ast), ("none", Generation::None)];
    one_of(text, &choices).map(|generation| options.optimizer.polly.generation = generation)
}

fn tile_sizes(options: &mut Options, text: &str) -> Parsed {
    let size = |word| match number(word)? {
        size @ 1..=MAX_TILE_SIZE => Ok(size),
        _ => Err(format!("a tile has 1 to {MAX_TILE_SIZE} iterations")),
    };
    options.optimizer.polly.tile_sizes = text.split(',').map(size).collect::<Result<_, _>>()?;
    Ok(())
}

fn import_suffix(options: &mut Options, text: &str) -> Parsed {
    options.optimizer.polly.import_suffix = text.into();
    Ok(())
}

fn picture(options: &mut Options, pass: &'static str, is_wanted: bool) {
    let pictures = &mut options.optimizer.polly.pictures;
    pictures.retain(|known| *known != pass);
    pictures.extend(is_wanted.then_some(pass));
}
