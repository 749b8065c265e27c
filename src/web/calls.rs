//! How a call's errors and progress reach JavaScript.

use js_sys::{Function, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::base::control::Control;
use crate::base::error::Error;
use crate::base::progress::Watcher;

pub type JsResult<T = JsValue> = Result<T, JsValue>;

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        let js_error = js_sys::Error::new(&error.to_string());
        if matches!(error, Error::OutOfMemory(_)) {
            js_error.set_name("OutOfMemoryError");
        }
        js_error.into()
    }
}

/// Wraps a function that takes the share done and promises whether to go on.
pub fn control(watch: Function) -> Control<'static> {
    let watcher: Box<Watcher> = Box::new(move |done| {
        let answer = watch.call1(&JsValue::NULL, &done.into()).unwrap_or_default();
        Box::pin(async move {
            let goes_on = JsFuture::from(Promise::resolve(&answer))
                .await
                .is_ok_and(|answer| answer.is_truthy());
            if goes_on { Ok(()) } else { Err(Error::Cancelled) }
        })
    });
    Control { watcher: Some(watcher), ..Control::default() }
}
