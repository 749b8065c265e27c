//! One definition of each option serves both to read it from JSON and to declare it in TypeScript.
//!
//! Serde is not used for the reading, because it cannot refuse unknown keys in a flattened struct,
//! has no default for an enum's tag, and does not name the key whose value is wrong.

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned};
use serde_json::{Map, Value};

use crate::base::error::{Error, Result};

/// A type that an option can have.
pub trait Field: Sized {
    /// Set if a complaint about one of several in a list should say which it is.
    const NOUN: Option<&str> = None;

    /// `key` names the value in a complaint.
    fn read(key: &str, value: Value) -> Result<Self>;

    fn typescript() -> String;

    /// What stands for a key that is left out or null, if it may be.
    fn absent() -> Option<Self> {
        None
    }
}

/// A type that takes some of an object's keys.
pub trait Record: Sized {
    fn take(fields: &mut Fields) -> Result<Self>;

    /// The record's members in TypeScript.
    fn members() -> String;
}

pub fn parse<T: Field>(name: &str, json: &str) -> Result<T> {
    let value = serde_json::from_str(json);
    T::read(
        name,
        value.map_err(|error| Error::Invalid(format!("The {name} could not be read: {error}.")))?,
    )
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

/// The keys of an object that have not been read yet.
pub struct Fields {
    pub name: String,
    rest: Map<String, Value>,
    /// The keys that were asked for.
    known: Vec<&'static str>,
}

impl Fields {
    /// Reads a whole object as one record, and refuses any key that is left.
    pub fn read<T: Record>(name: &str, value: Value) -> Result<T> {
        let Value::Object(rest) = value else { return Err(refuse(name, "an object", &value)) };
        let mut fields = Self { name: name.into(), rest, known: Vec::new() };
        let record = T::take(&mut fields)?;
        fields.finish().map(|()| record)
    }

    fn finish(self) -> Result<()> {
        let Some(key) = self.rest.keys().next() else { return Ok(()) };
        let (name, known) = (self.name, self.known.join(", "));
        Err(Error::Invalid(format!(
            "Unknown key {key:?} in the {name}. It may be one of: {known}."
        )))
    }

    fn value(&mut self, key: &'static str) -> Option<Value> {
        self.known.push(key);
        self.rest.remove(key).filter(|value| !value.is_null())
    }

    pub fn take<T: Field>(&mut self, key: &'static str) -> Result<T> {
        match self.value(key) {
            Some(value) => T::read(key, value),
            None => T::absent().ok_or_else(|| self.missing(key)),
        }
    }

    fn missing(&self, key: &str) -> Error {
        Error::Invalid(format!("The key {key} is missing from the {}.", self.name))
    }

    /// Reads a tag that picks one of `cases`, each a name and its keys. Keys that belong only
    /// to other cases are refused. Returns the name.
    pub fn pick(
        &mut self,
        tag: &'static str,
        has_default: bool,
        cases: &[(&'static str, &[&str])],
    ) -> Result<&'static str> {
        let (name, keys) = match self.value(tag) {
            Some(value) => *cases.iter().find(|(name, _)| value == *name).ok_or_else(|| {
                let names: Vec<_> = cases.iter().map(|(name, _)| *name).collect();
                refuse(&format!("{}'s {tag}", self.name), &one_of(&names), &value)
            })?,
            None if has_default => cases[0],
            None => return Err(self.missing(tag)),
        };
        for (other, other_keys) in cases {
            let is_given = |key: &str| self.rest.get(key).is_some_and(|value| !value.is_null());
            if let Some(key) = other_keys.iter().find(|key| !keys.contains(key) && is_given(key)) {
                return Err(Error::Invalid(format!(
                    "The {}'s {key} needs the {tag} {other}.",
                    self.name
                )));
            }
        }
        Ok(name)
    }
}

fn one_of(names: &[&str]) -> String {
    format!("one of {}", names.join(", "))
}

/// One member of a TypeScript interface.
pub fn member<T: Field>(key: &str, doc: &str) -> String {
    let comment = if doc.is_empty() { String::new() } else { format!("  /**{doc} */\n") };
    format!(
        "{comment}  {key}{}: {};\n",
        if T::absent().is_some() { "?" } else { "" },
        T::typescript()
    )
}

/// A TypeScript union of cases, each a name and its members.
pub fn declare_union(tag: &str, has_default: bool, cases: &[(&str, String)]) -> String {
    // Cases that are alike share one type, or an object that may be either would fit neither.
    let alike = cases.chunk_by(|a, b| a.1 == b.1).enumerate().map(|(number, alike)| {
        let names: Vec<_> = alike.iter().map(|(name, _)| format!("\"{name}\"")).collect();
        let mark = if has_default && number == 0 { "?" } else { "" };
        format!("{{\n  {tag}{mark}: {};\n{}}}", names.join(" | "), alike[0].1)
    });
    alike.collect::<Vec<_>>().join(" | ")
}

/// Defines a struct whose fields are an object's keys. A field after `..` brings the keys of
/// another record.
macro_rules! record {
    (
        $name:ident { $($(#[doc = $doc:literal])* $key:ident: $type:ty,)* $(..$base:ident: $base_type:ty,)* }
    ) => {
        #[allow(non_snake_case, reason = "the fields are named as in JavaScript")]
        pub struct $name { $(pub $key: $type,)* $(pub $base: $base_type,)* }

        impl $name {
            #[allow(dead_code, reason = "only the cases of a union need it")]
            const KEYS: &[&str] = &[$(stringify!($key)),*];
        }

        impl Record for $name {
            fn take(fields: &mut Fields) -> Result<Self> {
                Ok(Self { $($base: Record::take(fields)?,)* $($key: fields.take(stringify!($key))?,)* })
            }

            fn members() -> String {
                [$(<$base_type>::members(),)* $(member::<$type>(stringify!($key), concat!($($doc),*)),)*].concat()
            }
        }

        impl Field for $name {
            fn read(key: &str, value: Value) -> Result<Self> {
                Fields::read(key, value)
            }

            fn typescript() -> String {
                stringify!($name).into()
            }
        }
    };
}
pub(super) use record;

/// Defines an enum of records, one of which a tag picks. With `default`, the first needs no tag.
macro_rules! union {
    ($name:ident by $tag:literal, default: $default:literal { $($case:literal => $variant:ident($record:ty),)+ }) => {
        #[allow(clippy::large_enum_variant, reason = "it lives only while options are read")]
        pub enum $name { $($variant($record),)+ }

        impl $name {
            pub fn take(fields: &mut Fields) -> Result<Self> {
                match fields.pick($tag, $default, &[$(($case, <$record>::KEYS)),+])? {
                    $($case => Record::take(fields).map(Self::$variant),)+
                    _ => unreachable!("the name is one of the cases"),
                }
            }

            pub fn typescript() -> String {
                declare_union($tag, $default, &[$(($case, <$record>::members())),+])
            }
        }
    };
}
pub(super) use union;

/// Catches the names that serde expects of an enum.
#[derive(Debug, thiserror::Error)]
#[error("expected one of {0:?}")]
struct Expected(&'static [&'static str]);

impl de::Error for Expected {
    fn custom<T>(_: T) -> Self {
        Self(&[])
    }

    fn unknown_variant(_: &str, expected: &'static [&'static str]) -> Self {
        Self(expected)
    }
}

/// Reads a plain enum by its serde name.
pub fn read_name<T: DeserializeOwned>(key: &str, value: &Value) -> Result<T> {
    T::deserialize(StrDeserializer::new(value.as_str().unwrap_or_default()))
        .map_err(|Expected(names)| refuse(key, &one_of(names), value))
}

/// A plain enum's names, as a TypeScript union.
pub fn names_of<T: DeserializeOwned>() -> String {
    let names =
        T::deserialize(StrDeserializer::new("")).map_or_else(|Expected(names)| names, |_| &[]);
    names.iter().map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(" | ")
}
