//! Stages on arrays.

use numpy::{PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use super::session::{self, Warnings};
use crate::base::error::{Error, Result, require};
use crate::chain::{self, Layout, NumberType, Overflow, Source, Target};
use crate::job::Job;
use crate::options::StencilOptions;
use crate::options::fields::{Field, read_name};
use crate::spec::chain::{Link, Stage};

/// A stage as the Python package writes it.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Given {
    /// Each link is its axes and a stencil's options. The value outside is text, since it may be NaN.
    Terms { terms: Vec<Vec<(Vec<usize>, Value)>>, is_magnitude: bool, cval: String },
    /// The options of `filter`, which name their own axes.
    Filter(Value),
}

/// A stencil's axes are chosen by the whole array's `shape`, also where only a chunk is filtered.
fn stages_of(json: &str, shape: &[usize]) -> Result<Vec<Stage>> {
    let given: Vec<Given> = serde_json::from_str(json)
        .map_err(|error| Error::Invalid(format!("The filter could not be read: {error}.")))?;
    let stage = |given| match given {
        Given::Filter(options) => Ok(Stage::of(vec![Job::for_arrays(options)?.link_for(shape)?])),
        Given::Terms { terms, is_magnitude, cval } => {
            let cval = cval.parse().map_err(|_| Error::Invalid("The cval is no number.".into()))?;
            let link = |(axes, options)| {
                let stencil = StencilOptions::read("options", options)?.into_stencil()?;
                Link::new(axes, &stencil, shape).map(|link| link.with_cval(cval))
            };
            let terms = terms.into_iter().map(|term| term.into_iter().map(link).collect());
            Ok(Stage { terms: terms.collect::<Result<_>>()?, is_magnitude })
        }
    };
    given.into_iter().map(stage).collect()
}

/// Checks the stages, and gives each axis's halo and whether that wraps.
#[pyfunction]
pub fn reach(stages: &str, shape: Vec<usize>) -> PyResult<Vec<(usize, bool)>> {
    let reach = crate::spec::chain::reach(&stages_of(stages, &shape)?, &shape);
    Ok(reach.into_iter().map(|it| (it.halo, it.wraps)).collect())
}

/// What the options of `filter` make of an array: a `picture`, `floats`, or an `array` of its own type.
#[pyfunction]
pub fn result_of(options: &str, shape: Vec<usize>, kind: &str) -> PyResult<&'static str> {
    let options = serde_json::from_str(options).map_err(|it| Error::Invalid(it.to_string()))?;
    let job = Job::for_arrays(options)?;
    Ok(match kind == "u1" {
        are_bytes if job.takes_as_picture(&shape, are_bytes) => "picture",
        are_bytes if job.needs_floats(are_bytes) => "floats",
        _ => "array",
    })
}

/// An array's type, and the order of its axes in memory, slowest first.
type Described = (String, Vec<usize>);

fn layout_of((kind, order): Described, shape: &[usize], bytes: &[u8]) -> Result<Layout> {
    let layout = Layout::in_order(read_name::<NumberType>("type", &kind.into())?, shape, &order);
    require!(
        bytes.len() == layout.cells() * layout.kind.bytes() && !bytes.is_empty(),
        "The array's bytes do not suit its shape."
    );
    Ok(layout)
}

/// Fills `output`, and tells how many trips to a GPU that took. `shapes` are those of the whole array and of this part.
#[pyfunction]
pub fn run(
    py: Python,
    stages: &str,
    shapes: [Vec<usize>; 2],
    input: (PyReadonlyArray1<u8>, Described),
    mut output: (PyReadwriteArray1<u8>, Described),
    wraps: bool,
    backend: Option<&str>,
) -> PyResult<(usize, Warnings)> {
    let ([whole, shape], bytes, out) = (&shapes, input.0.as_slice()?, output.0.as_slice_mut()?);
    let source = Source { layout: layout_of(input.1, shape, bytes)?, bytes };
    let overflow = if wraps { Overflow::Wrap } else { Overflow::Clamp };
    let target = Target::new(layout_of(output.1, shape, out)?, out, overflow);
    session::call(py, backend, |call| {
        let (stages, ends) = (&stages_of(stages, whole)?, (&source, &target));
        let report = chain::run(call.engines, stages, ends, call.threads, call.control)?;
        Ok((report.trips, report.warnings))
    })
}
