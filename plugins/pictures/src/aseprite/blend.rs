//! The editor's blend modes. All but its last three are those of W3C's "Compositing and Blending".

use bevy::prelude::*;

type Pixel = [u8; 4];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Normal,
    Multiply,
    Screen,
    Overlay,
    Darken,
    Lighten,
    ColorDodge,
    ColorBurn,
    HardLight,
    SoftLight,
    Difference,
    Exclusion,
    Hue,
    Saturation,
    Color,
    Luminosity,
    Addition,
    Subtract,
    Divide,
}

/// `value` times a fraction of 255, rounded as the editor does.
pub(super) fn scale(value: i32, fraction: u8) -> i32 {
    let product = value * i32::from(fraction) + 128;
    (product + (product >> 8)) >> 8
}

impl Mode {
    /// The mode that a file means by a number.
    pub(super) fn numbered(number: u16) -> Option<Self> {
        let all = [
            Self::Normal,
            Self::Multiply,
            Self::Screen,
            Self::Overlay,
            Self::Darken,
            Self::Lighten,
            Self::ColorDodge,
            Self::ColorBurn,
            Self::HardLight,
            Self::SoftLight,
            Self::Difference,
            Self::Exclusion,
            Self::Hue,
            Self::Saturation,
            Self::Color,
            Self::Luminosity,
            Self::Addition,
            Self::Subtract,
            Self::Divide,
        ];
        all.get(usize::from(number)).copied()
    }

    pub(super) fn blend(self, under: Pixel, over: Pixel, opacity: u8) -> Pixel {
        let alpha = scale(over[3].into(), opacity) as u8;
        let plain = cover(under, over, alpha);
        if self == Self::Normal || under[3] == 0 {
            return plain;
        }
        let [back, front] = [under, over].map(|pixel| Srgba::from_u8_array(pixel).to_vec3());
        let mixed = cover(
            under,
            Srgba::from_vec3(self.mix(back, front)).to_u8_array(),
            alpha,
        );
        // The mode takes effect as far as there is something under it.
        let towards_mixed = |from: Pixel, share| {
            std::array::from_fn(|at| {
                (i32::from(from[at]) + scale(i32::from(mixed[at]) - i32::from(from[at]), share))
                    as u8
            })
        };
        towards_mixed(
            towards_mixed(plain, under[3]),
            scale(under[3].into(), alpha) as u8,
        )
    }

    fn mix(self, back: Vec3, front: Vec3) -> Vec3 {
        let each = |mix: fn(f32, f32) -> f32| {
            vec3(
                mix(back.x, front.x),
                mix(back.y, front.y),
                mix(back.z, front.z),
            )
        };
        match self {
            Self::Normal => front,
            Self::Multiply => back * front,
            Self::Screen => back + front - back * front,
            Self::Overlay => Self::HardLight.mix(front, back),
            Self::Darken => back.min(front),
            Self::Lighten => back.max(front),
            Self::ColorDodge => each(|back, front| ratio(back, 1.0 - front)),
            Self::ColorBurn => each(|back, front| 1.0 - ratio(1.0 - back, front)),
            Self::HardLight => Vec3::select(
                front.cmplt(Vec3::splat(0.5)),
                back * front * 2.0,
                Self::Screen.mix(back, front * 2.0 - 1.0),
            ),
            Self::SoftLight => each(|back, front| {
                let lifted = if back <= 0.25 {
                    ((16.0 * back - 12.0) * back + 4.0) * back
                } else {
                    back.sqrt()
                };
                back + (2.0 * front - 1.0)
                    * if front <= 0.5 {
                        back * (1.0 - back)
                    } else {
                        lifted - back
                    }
            }),
            Self::Difference => (back - front).abs(),
            Self::Exclusion => back + front - 2.0 * back * front,
            Self::Hue => with_luminosity(with_saturation(front, back), back),
            Self::Saturation => with_luminosity(with_saturation(back, front), back),
            Self::Color => with_luminosity(front, back),
            Self::Luminosity => with_luminosity(back, front),
            Self::Addition => (back + front).min(Vec3::ONE),
            Self::Subtract => (back - front).max(Vec3::ZERO),
            Self::Divide => each(ratio),
        }
    }
}

/// The colour of `over`, with this opacity, laid on `under`.
fn cover(under: Pixel, over: Pixel, alpha: u8) -> Pixel {
    let total = i32::from(alpha) + i32::from(under[3]) - scale(under[3].into(), alpha);
    std::array::from_fn(|at| match (i32::from(under[at]), i32::from(over[at])) {
        _ if at == 3 || total == 0 => total as u8,
        (back, front) => (back + (front - back) * i32::from(alpha) / total) as u8,
    })
}

fn ratio(part: f32, whole: f32) -> f32 {
    if part == 0.0 {
        0.0
    } else {
        (part / whole).min(1.0)
    }
}

fn with_saturation(color: Vec3, like: Vec3) -> Vec3 {
    let spread = |color: Vec3| color.max_element() - color.min_element();
    (color - color.min_element()) * spread(like) / spread(color).max(f32::EPSILON)
}

fn with_luminosity(color: Vec3, like: Vec3) -> Vec3 {
    const WEIGHTS: Vec3 = vec3(0.3, 0.59, 0.11);
    let (level, chroma) = (like.dot(WEIGHTS), color - color.dot(WEIGHTS));
    // The chroma shrinks until every channel is in range.
    let room = ratio(level, chroma.min_element().abs())
        .min(ratio((1.0 - level).max(0.0), chroma.max_element().abs()));
    level + chroma * room
}
