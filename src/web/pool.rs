//! CPU jobs on web workers. Twins: `js/pool.js` and `js/cpu-worker.js`.

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::calls::JsResult;
use super::transfer::{Numbers, crop_to_numbers, to_numbers};
use crate::base::error::{Error, Result};
use crate::base::progress::{Progress, run_now};
use crate::cpu::{Job, Pool, Running};
use crate::data::content::Content;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "object")]
    pub type WorkerPool;

    #[wasm_bindgen(method, getter, js_name = lanes)]
    fn lane_count(this: &WorkerPool) -> usize;

    /// Promises the output, or `null` if the worker failed. It rejects if the call is cancelled.
    #[wasm_bindgen(method, js_name = run)]
    fn post(this: &WorkerPool, job: Vec<u8>, input: JsValue) -> Promise;
}

impl Pool for WorkerPool {
    fn lanes(&self) -> usize {
        self.lane_count()
    }

    /// A tile leaves and enters a wasm memory each way, and is then pasted into the result.
    fn cost_per_byte(&self) -> f64 {
        4.0
    }

    /// The pool itself listens for a cancel, so a job reports no progress on its way.
    fn start<'a>(
        &'a self,
        job: &'a Job,
        source: &'a Content,
        progress: Progress<'a>,
    ) -> LocalBoxFuture<'a, Result<Running<'a>>> {
        Box::pin(async move {
            let input = crop_to_numbers(source, job.tile.input, progress).await?;
            let job = postcard::to_allocvec(job).expect("a job is plain data");
            Ok(output_of(JsFuture::from(self.post(job, input))).boxed_local())
        })
    }
}

async fn output_of(answer: JsFuture) -> Result<Option<Content>> {
    let output = answer.await.map_err(|_| Error::Cancelled)?;
    (!output.is_null()).then(|| output.unchecked_into::<Numbers>().to_content(2)).transpose()
}

/// Runs, on a worker, a job that the pool has posted.
#[wasm_bindgen(js_name = runJob)]
pub fn run_job(job: &[u8], input: &Numbers) -> JsResult {
    let job: Job = postcard::from_bytes(job).expect("the same wasm wrote the job");
    Ok(to_numbers(&run_now(job.run_on_crop(&input.to_content(2)?, Progress::default()))?))
}
