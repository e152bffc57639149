//! Multiplies the picture by the light.

use bevy::prelude::*;
use glyphstage_tilemap::{Fog, Lighting};

use crate::Pass;

/// A place between two samples: the first, and how far it is to the next, in 256ths.
fn between(along: f32, count: u32) -> (usize, u32) {
    let along = (along - 0.5).clamp(0.0, count as f32 - 1.001);
    (along as usize, (along.fract() * 256.0) as u32)
}

impl Pass<'_> {
    pub(crate) fn light(&mut self, lighting: &Lighting, fog: Option<&Fog>) {
        let (frame, projection) = (&mut self.raster.frame, self.projection);
        let clip = frame.clip;
        if clip.is_empty() {
            return;
        }
        let area = Rect::from_corners(
            projection.center_of(clip.min),
            projection.center_of(clip.max),
        );
        let map = lighting.smooth_map(area, fog, self.fraction);
        let along = |pixel: i32| {
            let point = projection.center_of(IVec2::splat(pixel));
            (point - map.corner) / map.pitch * vec2(1.0, -1.0)
        };
        let columns: Vec<_> = (clip.min.x..clip.max.x)
            .map(|x| between(along(x).x, map.size.x))
            .collect();
        let width = map.size.x as usize;
        let mut row = vec![[0_u32; 3]; width];
        for y in clip.min.y..clip.max.y {
            let (above, down) = between(along(y).y, map.size.y);
            let [upper, lower] = [above, above + 1].map(|at| &map.colors[at * width..]);
            for (sample, (upper, lower)) in row.iter_mut().zip(upper.iter().zip(lower)) {
                for at in 0..3 {
                    sample[at] = u32::from(upper[at]) * (256 - down) + u32::from(lower[at]) * down;
                }
            }
            let pixels = frame.span(y, clip.min.x, clip.max.x);
            for (pixel, &(left, across)) in pixels.iter_mut().zip(&columns) {
                let (left, right) = (row[left], row[left + 1]);
                for at in 0..3 {
                    let light = (left[at] * (256 - across) + right[at] * across) >> 16;
                    pixel[at] = ((u32::from(pixel[at]) * (light + 1)) >> 8) as u8;
                }
            }
        }
    }
}
