//! Frames that are on the GPU already. `js/textures.js` fills and empties the buffers.

use js_sys::{Array, Function};
use wasm_bindgen::prelude::*;

use super::calls::{JsResult, control};
use super::engine::{Core, report_to_js};
use super::request::Request;
use crate::detect::person::{Detail, find_person};
use crate::engine::{Held, Searched, Stream};
use crate::job::Finds;

#[wasm_bindgen]
impl Core {
    /// The `GPUDevice` that frames are filtered on, if there is one.
    pub fn device(&self) -> JsValue {
        self.engine.devices.gpus.first().map_or(JsValue::UNDEFINED, |gpu| gpu.as_webgpu())
    }

    /// Notes that the caller has been given that device.
    #[wasm_bindgen(js_name = shareDevice)]
    pub fn share_device(&self) {
        self.engine.devices.gpus.first().inspect(|gpu| gpu.share());
    }

    /// The `GPUBuffer`s for the packed pixels of a frame of this size, and of its result.
    #[wasm_bindgen(js_name = frameBuffers)]
    pub fn frame_buffers(&mut self, width: usize, height: usize) -> JsResult<Array> {
        let stream = Stream::ensure(&mut self.stream, &self.engine.devices, [width, height])?;
        Ok(stream.buffers().into_iter().collect())
    }

    /// Submits the work that takes the first buffer to the second, and does not wait for it.
    #[wasm_bindgen(js_name = filterFrame)]
    pub async fn filter_frame(
        &mut self,
        options: Request,
        is_opaque: bool,
        watch: Function,
    ) -> JsResult {
        let stream = self.stream.as_mut().expect("the frame's buffers were asked for");
        let (job, control) = (options.to_job()?, control(watch));
        let edit = match job.searches_for_person() && !job.searches_ahead() {
            true => {
                let network = self.models.person()?;
                let detector = async |held: Held<'_>| {
                    find_person(&held, network, Detail::MOVING, control.progress().silent()).await
                };
                let Searched { found, warnings, .. } = stream.detect(detector).await?;
                job.edit_with(
                    Finds { person: Some(found), warnings, ..Finds::default() },
                    stream.size(),
                )?
            }
            false => job.edit_without_search(stream.size())?,
        };
        let (devices, options) = (&self.engine.devices, edit.options.clone());
        let report = stream.filter(devices, options, is_opaque, control.progress()).await?;
        Ok(report_to_js(&edit, report))
    }

    /// Frees the buffers.
    #[wasm_bindgen(js_name = endFrames)]
    pub fn end_frames(&mut self) {
        self.stream = None;
    }
}
