//! JSCoP: a model as JSON, so that another tool can give it a new schedule.

use std::path::PathBuf;

use llc_isl::{Dimension, Map, Set, UnionMap};
use llc_opt_core::View;
use llc_polly_model::dependences::Dependence;
use llc_polly_model::print::{self, joined};
use llc_polly_model::{Access, Scop, assumptions};
use yaml_rust2::{Yaml, YamlLoader};

use crate::schedule::bands::name;
use crate::{Options, pictures};

/// No JSCoP nests deeper, and the reader recurses.
const MAX_NESTING: usize = 32;

fn region_name(view: View, scop: &Scop) -> String {
    let [_, after] = scop.region.neighbours(view);
    joined([scop.region.entry(), after].map(|block| print::block(view, block).replace("block ", "%")), "---")
}

pub fn path(view: View, scop: &Scop, options: &Options, suffix: &str) -> PathBuf {
    let region = region_name(view, scop).replace(|it: char| !it.is_ascii_alphanumeric() && !"%-._".contains(it), "_");
    let suffix = if suffix.is_empty() { String::new() } else { format!(".{suffix}") };
    options.jscop_folder.join(format!("{}___{region}.jscop{suffix}", pictures::file_name(view)))
}

/// Each with its kind, the write last.
fn accesses(scop: &Scop, index: usize) -> impl Iterator<Item = (&'static str, Map)> {
    let statement = &scop.statements[index];
    let relation = move |access: &Access| {
        let elements = scop.function(statement.depth(), &access.subscripts);
        elements.named(Dimension::In, &name(index)).named(Dimension::Out, &access.array.to_string())
    };
    statement
        .reads()
        .into_iter()
        .map(move |read| ("read", relation(read)))
        .chain([("write", relation(&statement.target))])
}

pub fn export(view: View, scop: &Scop) -> llc_isl::Result<String> {
    let statement = |index: usize| {
        let access = |(kind, relation)| format!("        {{ \"kind\": \"{kind}\", \"relation\": \"{relation}\" }}");
        let (name, own) = (name(index), &scop.statements[index]);
        let schedule = scop.function(own.depth(), &scop.original_time(index)).named(Dimension::In, &name);
        let (accesses, domain) = (joined(accesses(scop, index).map(access), ",\n"), own.domain.clone().named(&name));
        format!(
            "    {{\n      \"accesses\": [\n{accesses}\n      ],\n      \"domain\": \"{domain}\",\n      \
             \"name\": \"{name}\",\n      \"schedule\": \"{schedule}\"\n    }}"
        )
    };
    let (context, name) =
        (assumptions::ranges(scop), region_name(view, scop).replace('\\', "\\\\").replace('"', "\\\""));
    let statements = joined((0..scop.statements.len()).map(statement), ",\n");
    let text = format!(
        "{{\n  \"context\": \"{context}\",\n  \"name\": \"{name}\",\n  \"statements\": [\n{statements}\n  ]\n}}\n"
    );
    scop.space.context().check().map(|()| text)
}

/// The schedule of a file, if it keeps every dependence.
pub fn import(scop: &Scop, dependences: &[Dependence], text: &str) -> Result<UnionMap, String> {
    let depths = text.bytes().scan(0usize, |depth, byte| {
        *depth = (*depth + usize::from(b"[{(".contains(&byte))).saturating_sub(usize::from(b"]})".contains(&byte)));
        Some(*depth)
    });
    // JSON is a part of YAML.
    let is_object = text.trim_start().starts_with('{') && depths.max() <= Some(MAX_NESTING);
    let documents = is_object.then(|| YamlLoader::load_from_str(text)).ok_or("it is not JSON")?;
    let documents = documents.map_err(|error| format!("it is not JSON: {error}"))?;
    let entries =
        documents.first().and_then(|root| root["statements"].as_vec()).ok_or("it has no list of statements")?;
    if entries.len() != scop.statements.len() {
        return Err(format!("it has {} statements, and the region has {}", entries.len(), scop.statements.len()));
    }
    let read =
        |(index, entry)| read_statement(scop, index, entry).map_err(|reason| format!("for {}: {reason}", name(index)));
    let times: Vec<Map> = entries.iter().enumerate().map(read).collect::<Result<_, _>>()?;
    let lengths: Vec<usize> =
        times.iter().map(|it| it.count(Dimension::Out)).collect::<Result<_, _>>().map_err(text_of)?;
    if lengths.iter().any(|&length| length != lengths[0]) {
        return Err("its schedules differ in length".into());
    }
    for Dependence { source, sink, pairs, .. } in dependences.iter().filter(|it| !it.is_reduction) {
        let moments = times[*source].clone().reverse().then(pairs).then(&times[*sink]);
        if !moments.is_subset(&scop.space.of_sets(lengths[0]).lexicographic_order()).map_err(text_of)? {
            return Err(format!("its schedule breaks a dependence from {} to {}", name(*source), name(*sink)));
        }
    }
    let named = times.into_iter().enumerate().map(|(index, times)| times.named(Dimension::In, &name(index)));
    Ok(named.fold(scop.space.clone().empty_union(), |all, times| all.with(&times)))
}

fn text_of(error: llc_isl::Error) -> String {
    error.to_string()
}

fn relation(scop: &Scop, text: &Yaml) -> Result<Map, String> {
    let map = text.as_str().map(|text| Map::parse(scop.space.context(), text)).transpose().map_err(text_of)?;
    Ok(map.flatten().ok_or("a relation is missing or cannot be read")?.align(&scop.space))
}

/// All but the schedule may be left out, and must else be as it was exported. So a file for other code is refused.
fn check_unchanged(scop: &Scop, index: usize, entry: &Yaml) -> Result<(), String> {
    if let Some(other) = entry["name"].as_str().filter(|&given| given != name(index)) {
        return Err(format!("'{other}' stands in its place"));
    }
    if let Some(given) = entry["accesses"].as_vec() {
        let mut is_same = given.len() == accesses(scop, index).count();
        for (given, (kind, own)) in given.iter().zip(accesses(scop, index)) {
            is_same &= given["kind"].as_str().is_none_or(|given| given == kind);
            is_same &= relation(scop, &given["relation"])?.is_equal(&own).map_err(text_of)?;
        }
        is_same.then_some(()).ok_or("changing accesses is not supported")?;
    }
    if let Some(text) = entry["domain"].as_str() {
        let given = Set::parse(scop.space.context(), text).map_err(text_of)?.ok_or("the domain cannot be read")?;
        let own = scop.statements[index].domain.clone().named(&name(index));
        let is_same = given.align(&scop.space).is_equal(&own).map_err(text_of)?;
        is_same.then_some(()).ok_or("changing the domain is not supported")?;
    }
    Ok(())
}

/// From the statement's iterations to times.
fn read_statement(scop: &Scop, index: usize, entry: &Yaml) -> Result<Map, String> {
    check_unchanged(scop, index, entry)?;
    let (statement, times) = (&scop.statements[index], relation(scop, &entry["schedule"])?);
    let counts = [Dimension::Parameter, Dimension::In].map(|kind| times.count(kind));
    if counts != [Ok(scop.parameters.len()), Ok(statement.depth())] {
        return Err("the schedule has other parameters or iterators than the statement".into());
    }
    let times = times.unnamed(Dimension::In).unnamed(Dimension::Out).intersect_domain(&statement.domain);
    let is_function =
        statement.domain.is_subset(&times.clone().domain()).and_then(|it| Ok(it && times.is_single_valued()?));
    is_function.map_err(text_of)?.then_some(times).ok_or("the schedule does not give each iteration one time".into())
}
