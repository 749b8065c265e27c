//! Reading an object of options key by key, so that each complaint names its key and value.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::base::error::{Error, Result};

fn complaint(name: &str, error: &serde_json::Error) -> Error {
    let reason = error
        .to_string()
        .replace("unknown variant", "there is no")
        .replace("unknown field", "there is no key");
    let reason = reason.split(" at line ").next().unwrap_or_default();
    Error::Invalid(format!("The {name} is not valid: {reason}."))
}

pub fn parse<T: DeserializeOwned>(name: &str, json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| complaint(name, &error))
}

/// The error for a value that is not what its key needs.
pub fn refuse(key: &str, needed: &str, value: &Value) -> Error {
    // Numbers that JSON lacks arrive as text.
    let text = match value.as_str() {
        Some(number @ ("NaN" | "Infinity" | "-Infinity")) => number.to_owned(),
        _ => value.to_string().chars().take(60).collect(),
    };
    Error::Invalid(format!("The {key} must be {needed}, not {text}."))
}

pub fn number(key: &str, value: &Value) -> Result<f64> {
    value.as_f64().ok_or_else(|| refuse(key, "a finite number", value))
}

pub fn whole(key: &str, value: &Value) -> Result<usize> {
    match value.as_f64() {
        Some(number) if number < 0.0 => {
            Err(refuse(key, "a whole number that is not negative", value))
        }
        Some(number) if number > u32::MAX.into() => Err(refuse(key, "within its limit", value)),
        Some(number) if number.fract() == 0.0 => Ok(number as usize),
        _ => Err(refuse(key, "a whole number", value)),
    }
}

pub fn list<T>(key: &str, value: &Value, item: impl Fn(&Value) -> Result<T>) -> Result<Vec<T>> {
    value.as_array().ok_or_else(|| refuse(key, "a list", value))?.iter().map(item).collect()
}

/// The keys of an object that have not been read yet. A null counts as left out.
pub struct Fields {
    name: &'static str,
    rest: Map<String, Value>,
    /// The keys that were asked for.
    known: Vec<&'static str>,
}

impl Fields {
    pub fn new(name: &'static str, value: Value) -> Result<Self> {
        match value {
            Value::Object(rest) => Ok(Self { name, rest, known: Vec::new() }),
            other => Err(refuse(name, "an object", &other)),
        }
    }

    pub fn parse(name: &'static str, json: &str) -> Result<Self> {
        Self::new(name, parse(name, json)?)
    }

    pub fn value(&mut self, key: &'static str) -> Option<Value> {
        self.known.push(key);
        self.rest.remove(key).filter(|value| !value.is_null())
    }

    /// Whether a key is there, and has not been read.
    pub fn has(&self, key: &str) -> bool {
        self.rest.get(key).is_some_and(|value| !value.is_null())
    }

    pub fn read<T>(
        &mut self,
        key: &'static str,
        reader: impl Fn(&str, &Value) -> Result<T>,
    ) -> Result<Option<T>> {
        self.value(key).map(|value| reader(key, &value)).transpose()
    }

    pub fn get<T: DeserializeOwned>(&mut self, key: &'static str) -> Result<Option<T>> {
        self.value(key)
            .map(|value| {
                serde_json::from_value(value)
                    .map_err(|error| complaint(&format!("option {key}"), &error))
            })
            .transpose()
    }

    /// Like [`Fields::read`], for a key that must be there.
    pub fn need<T>(
        &mut self,
        key: &'static str,
        reader: impl Fn(&str, &Value) -> Result<T>,
    ) -> Result<T> {
        self.read(key, reader)?.ok_or_else(|| {
            Error::Invalid(format!("The key {key} is missing from the {}.", self.name))
        })
    }

    /// Refuses any key that is left.
    pub fn finish(self) -> Result<()> {
        match self.rest.keys().next() {
            Some(key) => Err(Error::Invalid(format!(
                "Unknown key {key:?} in the {}. It may be one of: {}.",
                self.name,
                self.known.join(", ")
            ))),
            None => Ok(()),
        }
    }
}
