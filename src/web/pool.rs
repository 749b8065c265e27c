//! CPU jobs on web workers. Twins: `js/pool.js` and `js/cpu-worker.js`.

use futures_util::future::LocalBoxFuture;
use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::transfer::{Numbers, to_numbers};
use super::{JsResult, fields};
use crate::base::error::{Error, Result};
use crate::cpu::{Job, Pool};
use crate::data::content::Content;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "object")]
    pub type WorkerPool;

    #[wasm_bindgen(method, getter, js_name = lanes)]
    fn lane_count(this: &WorkerPool) -> usize;

    /// Promises the output, or `null` if the worker failed. It rejects if the call is cancelled.
    #[wasm_bindgen(method, js_name = run)]
    fn post(this: &WorkerPool, job: String, input: JsValue) -> Promise;
}

impl Pool for WorkerPool {
    fn lanes(&self) -> usize {
        self.lane_count()
    }

    /// A tile is cut out and pasted back, and leaves and enters a wasm memory each way.
    fn cost_per_byte(&self) -> f64 {
        4.0
    }

    fn run(&self, job: Job) -> LocalBoxFuture<'static, Result<Option<Content>>> {
        let json = serde_json::to_string(&(&job.recipe, job.window))
            .expect("a recipe has only string keys");
        let answer = JsFuture::from(self.post(json, to_numbers(&job.input)));
        Box::pin(async {
            let output = answer.await.map_err(|_| Error::Cancelled)?;
            (!output.is_null()).then(|| output.unchecked_into::<Numbers>().to_content()).transpose()
        })
    }
}

/// Runs, on a worker, a job that the pool has posted.
#[wasm_bindgen(js_name = runJob)]
pub fn run_job(job: &str, input: &Numbers) -> JsResult {
    let (recipe, window) = fields::parse("job", job)?;
    Ok(to_numbers(&Job { recipe, window, input: input.to_content()? }.run()?))
}
