//! CPU jobs on web workers. `js/pool.js` posts them, and `js/cpu-worker.js` answers.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Mutex;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use js_sys::{Promise, Uint8Array, Uint32Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::calls::JsResult;
use super::transfer::{Layout, Numbers, crop_to_numbers, reply};
use crate::base::error::{Error, Result};
use crate::base::progress::{Progress, run_now};
use crate::cpu::errand::{Errand, Scanning};
use crate::cpu::{Batch, Job, Pool, run_on_workers};
use crate::data::content::Content;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "object")]
    pub type WorkerPool;

    #[wasm_bindgen(method, getter, js_name = concurrency)]
    fn most_workers(this: &WorkerPool) -> usize;

    /// Promises the output, or `null` if the worker failed. The promise rejects if the call is cancelled.
    #[wasm_bindgen(method, js_name = run)]
    fn post(this: &WorkerPool, job: Vec<u8>, input: JsValue) -> Promise;

    /// Like `run`, for a detector's tiles.
    #[wasm_bindgen(method, js_name = scan)]
    fn post_scan(
        this: &WorkerPool,
        errand: Vec<u8>,
        weights: &[f32],
        pixels: Uint8Array,
    ) -> Promise;

    #[wasm_bindgen(method)]
    fn allocate(this: &WorkerPool, bytes: usize) -> Uint8Array;

    #[wasm_bindgen(method)]
    fn recycle(this: &WorkerPool, bytes: Uint8Array);
}

impl Pool for WorkerPool {
    fn concurrency(&self) -> usize {
        self.most_workers()
    }

    /// A tile is copied out of wasm, and its output back in.
    fn cost_per_byte(&self) -> f64 {
        1.5
    }

    /// The pool itself listens for a cancel, so a job reports no progress on its way.
    fn run<'a>(
        &'a self,
        batch: Batch<'a>,
        target: &'a mut Content,
    ) -> LocalBoxFuture<'a, Result<Vec<usize>>> {
        Box::pin(async move {
            let target = &RefCell::new(target);
            let start = async |number: usize| {
                let job = &batch.jobs[number];
                let input = crop_to_numbers(
                    batch.source,
                    job.tile.input,
                    |bytes| self.allocate(bytes),
                    batch.progress,
                )
                .await?;
                let posted = postcard::to_allocvec(job).expect("a job is plain data");
                let (answer, block) = (JsFuture::from(self.post(posted, input)), job.tile.output);
                Ok(answer.map(move |answer| {
                    let output = answer.map_err(|_| Error::Cancelled)?;
                    if output.is_null() {
                        return Ok(false);
                    }
                    let output = output.unchecked_into::<Numbers>();
                    output.paste_into(&mut target.borrow_mut(), block);
                    self.recycle(output.bytes());
                    Ok(true)
                }))
            };
            run_on_workers(&batch, start).await
        })
    }

    fn scan<'a>(
        &'a self,
        batch: Batch<'a, Range<usize>, Scanning<'a>>,
        outputs: &'a Mutex<Vec<Vec<u32>>>,
    ) -> LocalBoxFuture<'a, Result<Vec<usize>>> {
        Box::pin(async move {
            let weights = batch.source.weights.as_flattened();
            let start = async |number: usize| {
                let (errand, samples) = batch.source.errand(&batch.jobs[number]);
                let pixels = self.allocate(3 * samples.len());
                pixels.copy_from(samples.as_flattened());
                let errand = postcard::to_allocvec(&errand).expect("an errand is plain data");
                Ok(JsFuture::from(self.post_scan(errand, weights, pixels)).map(move |answer| {
                    let words = answer.map_err(|_| Error::Cancelled)?.dyn_into::<Uint32Array>();
                    let mut outputs = outputs.lock().expect("a store cannot panic");
                    Ok(words.map(|it| outputs[number] = it.to_vec()).is_ok())
                }))
            };
            run_on_workers(&batch, start).await
        })
    }
}

/// Runs, on a worker, a job that the pool has posted.
#[wasm_bindgen(js_name = runJob)]
pub fn run_job(job: &[u8], input: &Numbers) -> JsResult {
    let job: Job = postcard::from_bytes(job).expect("the same wasm wrote the job");
    let output =
        run_now(job.run(&input.to_content(2)?, job.tile.input.start, Progress::default()))?;
    // The output goes back in the memory that the input came in, which is at least as large.
    let bytes = input.bytes().subarray(0, output.bytes().len() as u32);
    bytes.copy_from(output.bytes());
    Ok(reply(&Layout::of(&output), bytes))
}

/// Runs, on a worker, a detector on tiles that the pool has posted.
#[wasm_bindgen(js_name = runScan)]
pub fn run_scan(errand: &[u8], weights: &[f32], pixels: &[u8]) -> Vec<u32> {
    let errand: Errand = postcard::from_bytes(errand).expect("the same wasm wrote the errand");
    errand.run(weights.as_chunks().0, pixels.as_chunks().0)
}
