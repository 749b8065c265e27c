//! A filter's options on their way from JavaScript.

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::job::Job;
use crate::options::{EditOptions, fields};
use crate::spec::options::Options;

#[wasm_bindgen]
extern "C" {
    /// Options as JSON, with the bytes of their masks beside it. `toRequest` in `js/options.js` makes it.
    #[wasm_bindgen(typescript_type = "object")]
    pub type Request;

    #[wasm_bindgen(method, getter)]
    fn json(this: &Request) -> String;

    #[wasm_bindgen(method, getter)]
    fn attachments(this: &Request) -> js_sys::Array;
}

impl Request {
    /// The options for a call that has no picture.
    pub fn to_options(&self) -> Result<Options> {
        self.to_options_for([1; 2])
    }

    /// The options for a call that cannot search, on a picture of this width and height.
    pub fn to_options_for(&self, picture: [usize; 2]) -> Result<Options> {
        Ok(self.to_job()?.edit_without_search(picture)?.options)
    }

    pub fn to_job(&self) -> Result<Job> {
        Job::from_edit(fields::parse::<EditOptions>("options", &self.json())?, &|place| {
            let bytes = self.attachments().get(place as u32).dyn_into::<Uint8Array>();
            let bytes =
                bytes.map_err(|_| Error::Invalid("A mask's data must be a Uint8Array.".into()))?;
            memory::check_for::<u8>(bytes.length() as usize).map(|()| bytes.to_vec())
        })
    }
}
