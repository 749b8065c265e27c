//! The measured speeds of each adapter. They outlast a device, and can be stored as text.

use std::cell::RefCell;

use serde_json::{Map, Value};

/// The version of the stored text. A new version starts the timing afresh, so a change to a shader
/// or to its cost needs a new version if it moves the shader's figure by more than [`MODEL_SLACK`].
#[cfg(any(bindings, test))]
const VERSION: u64 = 1;
/// The cost model stands unless it is off by more than this factor. A brief timing can be off by
/// less.
const MODEL_SLACK: f64 = 1.5;
/// The name of an adapter's speed among its figures. The others are slowdowns, by shader.
const SPEED: &str = "speed";

/// Figures by adapter, and then by name.
pub struct Rankings(RefCell<Value>);

impl Default for Rankings {
    fn default() -> Self {
        Self(Value::Object(Map::new()).into())
    }
}

impl Rankings {
    /// Text that is not understood gives no rankings, so everything is timed again.
    #[cfg(any(bindings, test))]
    pub fn from_text(text: &str) -> Self {
        let mut stored: Value = serde_json::from_str(text).unwrap_or_default();
        let is_whole = stored["v"] == VERSION
            && stored["adapters"].as_object().is_some_and(|all| all.values().all(Value::is_object));
        if is_whole { Self(stored["adapters"].take().into()) } else { Self::default() }
    }

    #[cfg(any(bindings, test))]
    pub fn to_text(&self) -> String {
        format!(r#"{{"v":{VERSION},"adapters":{}}}"#, self.0.borrow())
    }

    /// The cost that an adapter gets through in a second.
    pub fn speed(&self, adapter: &str) -> Option<f64> {
        self.figure(adapter, SPEED)
    }

    pub fn set_speed(&self, adapter: &str, speed: f64) {
        self.set(adapter, SPEED, speed.round());
    }

    /// How many times as long as the model says a shader takes.
    pub fn slowdown(&self, adapter: &str, shader: &str) -> Option<f64> {
        let is_close = |slowdown| (MODEL_SLACK.recip()..=MODEL_SLACK).contains(&slowdown);
        self.figure(adapter, shader).map(|it| if is_close(it) { 1.0 } else { it })
    }

    pub fn set_slowdown(&self, adapter: &str, shader: &str, slowdown: f64) {
        self.set(adapter, shader, (100.0 * slowdown).ceil() / 100.0);
    }

    fn figure(&self, adapter: &str, name: &str) -> Option<f64> {
        self.0.borrow()[adapter][name].as_f64().filter(|&figure| figure > 0.0)
    }

    fn set(&self, adapter: &str, name: &str, figure: f64) {
        // A clock that stood still gives 0, infinity or NaN.
        let figure = if figure.is_normal() { figure } else { 1.0 };
        self.0.borrow_mut()[adapter][name] = figure.into();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STORED: &str = r#"{"v":1,"adapters":{"a":{"fft":1.2,"speed":5.0,"strips":7.0}}}"#;

    #[test]
    fn a_ranking_comes_back_from_its_text() {
        let rankings = Rankings::from_text(STORED);
        let slowdowns = ["strips", "fft", "column"].map(|name| rankings.slowdown("a", name));
        assert_eq!(slowdowns, [Some(7.0), Some(1.0), None]);
        assert_eq!([rankings.speed("a"), rankings.speed("b")], [Some(5.0), None]);
        assert_eq!(rankings.to_text(), STORED);
    }

    #[test]
    fn what_is_damaged_or_of_another_version_is_timed_again() {
        let figures = |figures| format!(r#"{{"v":1,"adapters":{{"a":{figures}}}}}"#);
        let odd = ["[1]", r#"{"speed":-1}"#, r#"{"speed":"x"}"#].map(figures);
        for text in ["", "[]", &STORED.replace(":1,", ":2,"), &odd[0], &odd[1], &odd[2]] {
            let rankings = Rankings::from_text(text);
            assert_eq!(rankings.speed("a"), None, "{text}");
            rankings.set_speed("a", 3.0);
            assert_eq!(rankings.speed("a"), Some(3.0), "{text}");
        }
    }
}
