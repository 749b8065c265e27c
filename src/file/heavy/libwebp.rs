//! Google's encoder of lossy WebP. It is C, so a native program links it and JavaScript loads it as
//! a wasm of its own. The encoders in Rust are under the AGPL, or write files that do not decode.

#[cfg(any(bindings, heavy))]
pub use in_javascript::*;
#[cfg(all(feature = "lossy-webp", not(target_arch = "wasm32")))]
pub use linked::*;
#[cfg(not(any(bindings, heavy, all(feature = "lossy-webp", not(target_arch = "wasm32")))))]
pub use missing::*;

#[cfg(all(feature = "lossy-webp", not(target_arch = "wasm32")))]
mod linked {
    use crate::base::error::Result;

    /// Fails unless the encoder is at hand.
    pub fn check_lossy_webp() -> Result<()> {
        Ok(())
    }

    /// A file of these pixels, with no profile. `None` if the encoder fails.
    pub fn lossy_webp(rgba: &[u8], width: u32, height: u32, quality: u8) -> Option<Vec<u8>> {
        let encoder = webp::Encoder::from_rgba(rgba, width, height);
        Some(encoder.encode_simple(false, quality.into()).ok()?.to_vec())
    }
}

/// Twin: `hooks` in `js/codec.js`.
#[cfg(any(bindings, heavy))]
mod in_javascript {
    use wasm_bindgen::prelude::*;

    use crate::base::error::Result;

    #[wasm_bindgen]
    extern "C" {
        /// Ends this run, to begin it again once libwebp is loaded, unless it is.
        fn codecNeedLibwebp();
        /// Answers the file's length, or 0.
        fn codecEncodeWebp(rgba: &[u8], width: u32, height: u32, quality: u8) -> usize;
        fn codecTakeWebp(file: &mut [u8]);
    }

    pub fn check_lossy_webp() -> Result<()> {
        codecNeedLibwebp();
        Ok(())
    }

    pub fn lossy_webp(rgba: &[u8], width: u32, height: u32, quality: u8) -> Option<Vec<u8>> {
        let length = std::num::NonZero::new(codecEncodeWebp(rgba, width, height, quality))?;
        let mut file = vec![0; length.get()];
        codecTakeWebp(&mut file);
        Some(file)
    }
}

#[cfg(not(any(bindings, heavy, all(feature = "lossy-webp", not(target_arch = "wasm32")))))]
mod missing {
    use crate::base::error::{Error, Result};

    pub fn check_lossy_webp() -> Result<()> {
        Err(Error::Invalid(
            "Writing lossy WebP needs a native build with the feature lossy-webp.".into(),
        ))
    }

    pub fn lossy_webp(_: &[u8], _: u32, _: u32, _: u8) -> Option<Vec<u8>> {
        None
    }
}
