//! The JavaScript API's options. Their twins are the types in `js/gpublur.d.ts`.

use serde::Deserialize;
use serde_json::Value;

use super::fields::{self, Fields, number, refuse, whole};
use crate::base::error::{Error, Result, require};
use crate::file::Format;
use crate::gpu::AdapterId;
use crate::plan::Forced;
use crate::spec::stencil::PerAxis;
use crate::{Backend, Effect, Options, Region, Shape, Stencil};

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Filter {
    Manhattan,
    Gaussian,
    Box,
    Disc,
    Custom,
}

pub fn engine(json: &str) -> Result<(Option<Backend>, Vec<AdapterId>, Forced)> {
    let mut fields = Fields::parse("engine's options", json)?;
    let backend =
        fields.read("backend", |key, value| match serde_json::from_value(value.clone()) {
            Ok(backend) => Ok(Some(backend)),
            Err(_) if value == "auto" => Ok(None),
            Err(_) => Err(refuse(key, "auto, gpu, cpu or serial", value)),
        })?;
    let adapters = fields.get("adapters")?.unwrap_or_default();
    fields.read("workers", whole)?;
    let forced = if cfg!(feature = "testing") { fields.get("forced")? } else { None };
    fields.finish()?;
    Ok((backend.flatten(), adapters, forced.unwrap_or_default()))
}

pub fn filter(json: &str) -> Result<Options> {
    let mut fields = Fields::parse("options", json)?;
    let grey = fields.get("grey")?.unwrap_or_default();
    let light = fields.get("light")?.unwrap_or_default();
    let regions = fields.read("regions", regions)?.unwrap_or_default();
    Ok(Options { stencil: stencil(fields)?, grey, light, regions })
}

pub fn save(json: &str) -> Result<(Option<Format>, Option<u8>)> {
    let mut fields = Fields::parse("options", json)?;
    let format = fields.get("format")?;
    let quality = fields.read("quality", |key, value| match whole(key, value) {
        Ok(quality @ 1..=100) => Ok(quality as u8),
        _ => Err(refuse(key, "a whole number from 1 to 100", value)),
    })?;
    fields.finish()?;
    Ok((format, quality))
}

fn per_axis<T>(
    key: &str,
    value: &Value,
    size: fn(&str, &Value) -> Result<T>,
) -> Result<PerAxis<T>> {
    match value {
        Value::Array(_) => Ok(fields::list(key, value, |value| size(key, value))?.into()),
        _ => Ok(size(key, value)?.into()),
    }
}

/// Reads a stencil from the keys that are left.
fn stencil(mut fields: Fields) -> Result<Stencil> {
    let filter = fields.get("filter")?;
    let radius = fields.read("radius", |key, value| per_axis(key, value, whole))?;
    let sigma = fields.read("sigma", |key, value| per_axis(key, value, number))?;
    let kernel = fields.value("kernel");
    let (edge, steps) = (fields.get("edge")?, fields.read("steps", whole)?);
    fields.finish()?;

    let filter =
        filter.unwrap_or(if kernel.is_some() { Filter::Custom } else { Filter::Manhattan });
    require!(
        sigma.is_none() || filter == Filter::Gaussian,
        "The option sigma needs the filter gaussian."
    );
    require!(
        kernel.is_none() || filter == Filter::Custom,
        "The option kernel needs the filter custom."
    );
    require!(
        radius.is_none() || filter != Filter::Custom,
        "The filter custom takes no radius: its size is the kernel's."
    );
    let or_default =
        |radius: Option<PerAxis<usize>>| radius.unwrap_or(Stencil::DEFAULT_RADIUS.into());
    let missing = |filter: &str, key: &str| {
        Error::Invalid(format!("The filter {filter} needs the option {key}."))
    };
    let stencil = match filter {
        Filter::Manhattan => Stencil::manhattan(or_default(radius)),
        Filter::Box => Stencil::mean(or_default(radius)),
        Filter::Disc => Stencil::disc(or_default(radius)),
        Filter::Gaussian => match (sigma.ok_or_else(|| missing("gaussian", "sigma"))?, radius) {
            (sigma, Some(radius)) => Stencil::gaussian_with_radius(sigma, radius),
            (sigma, None) => Stencil::gaussian(sigma),
        },
        Filter::Custom => match kernel.ok_or_else(|| missing("custom", "kernel"))? {
            Value::String(text) => Stencil::parse_custom(&text),
            rows => Stencil::custom(kernel_rows(&rows)?),
        },
    }?;
    match edge {
        Some(edge) => stencil.with_edge(edge)?,
        None => stencil,
    }
    .with_steps(steps.unwrap_or(1))
}

fn kernel_rows(rows: &Value) -> Result<Vec<Vec<f64>>> {
    let rows = rows.as_array().ok_or_else(|| refuse("kernel", "rows of numbers", rows))?;
    let row = |(index, row): (usize, &Value)| {
        let name = format!("kernel's row {}", index + 1);
        fields::list(&name, row, |weight| number(&format!("weight in the {name}"), weight))
    };
    rows.iter().enumerate().map(row).collect()
}

/// Where there are several, a complaint says which one it is about.
fn regions(key: &str, value: &Value) -> Result<Vec<Region>> {
    let all = value.as_array().ok_or_else(|| refuse(key, "a list", value))?;
    let numbered = |(number, value): (usize, &Value)| match region(value) {
        Err(error) if all.len() > 1 => Err(Error::Invalid(format!("Region {number}: {error}"))),
        outcome => outcome,
    };
    (1..).zip(all).map(numbered).collect()
}

fn region(value: &Value) -> Result<Region> {
    let mut fields = Fields::new("region", value.clone())?;
    let kind = fields.need("shape", |_, value| Ok(value.clone()))?;
    let mut rectangle = || -> Result<[f64; 4]> {
        let [x, y, width, height] =
            ["x", "y", "width", "height"].map(|key| fields.need(key, number));
        Ok([x?, y?, width?, height?])
    };
    let shape = match kind.as_str() {
        Some("rectangle") => Shape::Rectangle(rectangle()?),
        Some("ellipse") => Shape::Ellipse(rectangle()?),
        Some("brush") => Shape::Brush {
            points: fields.get("points")?.unwrap_or_default(),
            width: fields.need("width", number)?,
        },
        _ => return Err(refuse("region's shape", "rectangle, ellipse or brush", &kind)),
    };
    let kind = fields.value("effect").unwrap_or("blur".into());
    let effect = match kind.as_str() {
        Some("blur") => Effect::Blur(
            fields
                .read("blur", |_, value| stencil(Fields::new("region's blur", value.clone())?))?,
        ),
        Some("pixelate") => Effect::Pixelate(fields.read("block", whole)?),
        Some("fill") => Effect::Fill(fields.read("color", colour)?.unwrap_or_default()),
        _ => return Err(refuse("region's effect", "blur, pixelate or fill", &kind)),
    };
    for (key, needed) in [("blur", "blur"), ("block", "pixelate"), ("color", "fill")] {
        require!(!fields.has(key), "The region's {key} needs the effect {needed}.");
    }
    let region =
        Region::new(shape, effect)?.with_feather(fields.read("feather", number)?.unwrap_or(0.0))?;
    let region = if fields.get("invert")? == Some(true) { region.inverted() } else { region };
    fields.finish()?;
    Ok(region)
}

fn colour(key: &str, value: &Value) -> Result<[u8; 3]> {
    let digits = value.as_str().and_then(|text| text.strip_prefix('#'));
    let digits = digits.filter(|digits| {
        digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
    });
    let packed = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
    let [_, rgb @ ..] =
        packed.ok_or_else(|| refuse(key, "written as #rrggbb", value))?.to_be_bytes();
    Ok(rgb)
}
