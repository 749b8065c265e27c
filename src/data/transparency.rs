//! Facts about an image's alpha.

use std::cell::OnceCell;

use super::image::Image;

/// Cached facts about one image's alpha. Finding each fact takes a look at every pixel.
#[derive(Default)]
pub struct Transparency {
    is_opaque: OnceCell<bool>,
    has_invisible_picture: OnceCell<bool>,
}

impl Transparency {
    /// For pixels that cannot be read. Taking opaque pixels for transparent only costs time.
    pub fn of_unseen(is_opaque: bool) -> Self {
        Self { is_opaque: is_opaque.into(), has_invisible_picture: false.into() }
    }

    pub fn is_opaque(&self, image: &Image) -> bool {
        *self.is_opaque.get_or_init(|| image.is_opaque())
    }

    /// Whether the pixels of alpha 0 differ in colour. An eraser that only clears alpha leaves the
    /// picture in them, for anyone to bring back.
    pub fn has_invisible_picture(&self, image: &Image) -> bool {
        let find = || {
            let pixels = (0..image.width * image.height).map(|pixel| image.rgba(pixel));
            let mut invisible = pixels.filter(|rgba| rgba[3] == 0);
            invisible.next().is_some_and(|first| invisible.any(|other| other != first))
        };
        !self.is_opaque(image) && *self.has_invisible_picture.get_or_init(find)
    }
}
