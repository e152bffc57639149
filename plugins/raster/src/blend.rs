//! Blends colours in sRGB, as image editors do, and tints them in linear light, as a GPU does.

use std::sync::LazyLock;

use bevy::prelude::*;
use glyphstage_cells::CellColor;
use glyphstage_tilemap::Seen;

/// Red, green and blue in sRGB, and opacity.
pub(crate) type Pixel = [u8; 4];

/// The steps of linear light, which are enough to keep the darkest colours apart.
const STEPS: usize = 1 << 13;

pub(crate) struct Gamma {
    to_linear: [u32; 256],
    to_srgb: Vec<u8>,
}

pub(crate) static GAMMA: LazyLock<Gamma> = LazyLock::new(|| {
    let most = (STEPS - 1) as f32;
    Gamma {
        to_linear: std::array::from_fn(|level| {
            (Srgba::gamma_function(level as f32 / 255.0) * most).round() as u32
        }),
        to_srgb: (0..STEPS)
            .map(|step| (Srgba::gamma_function_inverse(step as f32 / most) * 255.0).round() as u8)
            .collect(),
    }
});

#[inline]
pub(crate) fn blend(under: &mut Pixel, over: Pixel) {
    match u32::from(over[3]) {
        0 => {}
        255 => *under = over,
        alpha => {
            for (under, over) in under[..3].iter_mut().zip(over) {
                *under = ((u32::from(over) * alpha + u32::from(*under) * (255 - alpha) + 127) / 255)
                    as u8;
            }
        }
    }
}

impl Gamma {
    #[inline]
    pub(crate) fn tint(&self, mut pixel: Pixel, tint: LinearRgba) -> Pixel {
        for (level, factor) in pixel[..3].iter_mut().zip(tint.to_f32_array_no_alpha()) {
            let light = self.to_linear[usize::from(*level)] as f32 * factor + 0.5;
            *level = self.to_srgb[(light as usize).min(STEPS - 1)];
        }
        pixel[3] = (f32::from(pixel[3]) * tint.alpha + 0.5) as u8;
        pixel
    }
}

pub(crate) fn opaque([red, green, blue]: [u8; 3]) -> Pixel {
    [red, green, blue, u8::MAX]
}

/// The colour and the opacity of the fog over a cell, for blending in sRGB or else in linear light.
pub fn fog_color(seen: Seen, is_srgb: bool) -> [u8; 4] {
    // The gamma curve makes the fog equally dark in both.
    let opacity = if is_srgb {
        seen.dimming()
    } else {
        1.0 - Srgba::gamma_function(1.0 - seen.dimming())
    };
    let [red, green, blue] = CellColor::DEFAULT_BACKGROUND;
    [red, green, blue, (opacity * 255.0).round() as u8]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_colour_blended_with_itself_stays_and_half_of_white_is_mid_grey() {
        for level in 0..=255 {
            let mut pixel = opaque([level; 3]);
            blend(&mut pixel, [level, level, level, 100]);
            assert_eq!(pixel, opaque([level; 3]));
        }
        let mut pixel = opaque([0; 3]);
        blend(&mut pixel, [255, 255, 255, 128]);
        assert_eq!(pixel, opaque([128; 3]));
    }
}
