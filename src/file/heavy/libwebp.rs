//! Google's encoder of lossy WebP. The library is C, so a native program links it and JavaScript loads it as
//! a wasm of its own. The encoders in Rust are under the AGPL, or write files that do not decode.

#[cfg(any(bindings, heavy))]
pub use in_javascript::*;
#[cfg(all(feature = "lossy-webp", not(target_arch = "wasm32")))]
pub use linked::*;
#[cfg(not(any(bindings, heavy, all(feature = "lossy-webp", not(target_arch = "wasm32")))))]
pub use missing::*;

pub const CAN_WRITE_LOSSY_WEBP: bool =
    cfg!(any(bindings, heavy, all(feature = "lossy-webp", not(target_arch = "wasm32"))));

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

#[cfg(any(bindings, heavy))]
mod in_javascript {
    use std::cell::RefCell;

    use wasm_bindgen::prelude::*;

    use crate::base::error::{Error, LazyCodec, Result};

    #[wasm_bindgen]
    extern "C" {
        /// What `loadLibwebp` in `js/codec.js` gives.
        #[wasm_bindgen(typescript_type = "object")]
        pub type Libwebp;

        #[wasm_bindgen(method)]
        fn encode(
            this: &Libwebp,
            rgba: &[u8],
            width: u32,
            height: u32,
            quality: u8,
        ) -> Option<Vec<u8>>;
    }

    thread_local!(static LIBWEBP: RefCell<Option<Libwebp>> = const { RefCell::new(None) });

    pub fn set_libwebp(libwebp: Option<Libwebp>) {
        LIBWEBP.set(libwebp);
    }

    pub fn check_lossy_webp() -> Result<()> {
        let is_loaded = LIBWEBP.with_borrow(Option::is_some);
        if is_loaded { Ok(()) } else { Err(Error::NeedsCodec(LazyCodec::Libwebp)) }
    }

    pub fn lossy_webp(rgba: &[u8], width: u32, height: u32, quality: u8) -> Option<Vec<u8>> {
        LIBWEBP.with_borrow(|libwebp| libwebp.as_ref()?.encode(rgba, width, height, quality))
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
