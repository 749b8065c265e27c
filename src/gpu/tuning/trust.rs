//! Which of a device's shaders have passed their check, and which its driver refuses or
//! miscomputes.

use std::cell::RefCell;
use std::mem::discriminant;

use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::base::warning::{Warning, WarningCode, add_new};
use crate::gpu::runtime::Device;
use crate::gpu::shader::Shader;

/// After this many failures among the unrolled shaders of one kind, no more of that kind are tried.
const MOST_FAILURES: usize = 6;

#[derive(Default)]
pub struct Trust {
    passed: RefCell<Vec<Shader>>,
    failed: RefCell<Vec<Shader>>,
    /// Warnings about failures that no report has named yet.
    pub warnings: RefCell<Vec<Warning>>,
}

impl Trust {
    pub fn has_passed(&self, shader: Shader) -> bool {
        self.passed.borrow().contains(&shader)
    }

    pub fn has_failed(&self, shader: Shader) -> bool {
        let failed = self.failed.borrow();
        let of_its_kind = failed.iter().filter(|it| discriminant(*it) == discriminant(&shader));
        failed.contains(&shader) || of_its_kind.count() >= MOST_FAILURES && !self.has_passed(shader)
    }

    /// Compiles shaders, and tells whether all of them may still be used.
    pub async fn compile(
        &self,
        device: &Device,
        shaders: &[Shader],
        progress: Progress<'_>,
    ) -> Result<bool> {
        for (&shader, is_taken) in shaders.iter().zip(device.compile(shaders, progress).await?) {
            if !is_taken {
                self.fail(shader, "refuses");
            }
        }
        Ok(!shaders.iter().any(|&shader| self.has_failed(shader)))
    }

    /// Compiles the shaders not seen before and checks them in order, and fails unless all are sound.
    pub async fn require(
        &self,
        device: &Device,
        shaders: &[Shader],
        progress: Progress<'_>,
        is_right: impl AsyncFn(Shader) -> Result<bool>,
    ) -> Result<()> {
        let progress = progress.silent();
        self.compile(device, shaders, progress).await?;
        for &shader in shaders {
            if !self.has_passed(shader) && !self.has_failed(shader) {
                match Box::pin(device.guard(progress, is_right(shader))).await? {
                    true => self.pass(shader),
                    false => self.blame(&[shader]),
                }
            }
            if self.has_failed(shader) {
                return Err(Error::NoGpu(format!(
                    "This job needs the shader “{}”.",
                    shader.name()
                )));
            }
        }
        Ok(())
    }

    pub fn pass(&self, shader: Shader) {
        if !self.has_passed(shader) {
            self.passed.borrow_mut().push(shader);
        }
    }

    /// Gives up on shaders that went wrong together, but spares the shaders that were right before.
    pub fn blame(&self, suspects: &[Shader]) {
        let has_new = !suspects.iter().all(|&shader| self.has_passed(shader));
        for &shader in suspects.iter().filter(|&&it| !(has_new && self.has_passed(it))) {
            self.fail(shader, "miscomputes");
        }
    }

    fn fail(&self, shader: Shader, verb: &str) {
        if self.has_failed(shader) {
            return;
        }
        self.failed.borrow_mut().push(shader);
        let name = shader.name();
        let warning = WarningCode::Recovered
            .with(format!("This GPU's driver {verb} the shader “{name}”, so it is not used."));
        add_new(&mut self.warnings.borrow_mut(), [warning]);
    }
}
