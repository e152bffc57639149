//! Turns pixels into Bevy textures.

use bevy::asset::RenderAssetUsages;
use bevy::image::{ImageFilterMode, ImageSampler, ImageSamplerDescriptor};
use bevy::prelude::*;
use image::RgbaImage;

/// The longest side of a texture that every GPU which Bevy runs on supports.
pub(crate) const MAX_TEXTURE_SIDE: u32 = 8192;

pub(crate) fn texture(pixels: RgbaImage, sampler: ImageSamplerDescriptor) -> Image {
    let mut image = Image::from_dynamic(pixels.into(), true, RenderAssetUsages::default());
    image.sampler = ImageSampler::Descriptor(sampler);
    image
}

/// A sampler that keeps pixels square when they are enlarged, and drops no stroke when they are
/// shrunk.
pub(crate) fn pixel_art() -> ImageSamplerDescriptor {
    ImageSamplerDescriptor {
        min_filter: ImageFilterMode::Linear,
        ..ImageSamplerDescriptor::nearest()
    }
}
