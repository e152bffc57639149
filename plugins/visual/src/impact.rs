//! The flash and the squash of a hit.

use bevy::prelude::*;
use glyphstage_cells::{CellColor, Modifier, StyledText};
use glyphstage_core::{Clock, PlayerSettings};

/// Draws its actor in one colour for a moment, and then removes itself.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component)]
pub struct Flash {
    color: [u8; 3],
    seconds_left: f32,
    /// With reduced motion it only pales the actor.
    is_toned_down: bool,
}

impl Flash {
    /// A flash in a colour of sRGB.
    pub fn new(color: [u8; 3], seconds: f32) -> Self {
        Self {
            color,
            seconds_left: seconds,
            is_toned_down: false,
        }
    }

    /// The colour to fill the actor with, and what to multiply its opacity by.
    pub(crate) fn look(self) -> (Option<[u8; 3]>, f32) {
        if self.is_toned_down {
            (None, 0.6)
        } else {
            (Some(self.color), 1.0)
        }
    }
}

/// Fills a glyph's cells with a flash's colour. Reversing them shows where there are no colours too.
pub(crate) fn flash_text(text: &mut StyledText, color: [u8; 3]) {
    for cell in text.cells_mut().filter(|cell| cell.symbol() != " ") {
        cell.style.foreground = CellColor::Rgb(color);
        cell.style.modifiers |= Modifier::REVERSED;
    }
}

/// Makes its actor's art wider and lower, lets it spring back, and then removes itself.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[doc(alias = "stretch")]
pub struct Squash {
    amount: f32,
    seconds: f32,
    elapsed: f32,
}

impl Squash {
    /// A squash by a share of the art's size. A negative share stretches it.
    pub fn new(amount: f32, seconds: f32) -> Self {
        Self {
            amount,
            seconds,
            elapsed: 0.0,
        }
    }

    pub(crate) fn scale(self) -> Mat2 {
        let progress = (self.elapsed / self.seconds).min(1.0);
        let swing = ops::cos(1.5 * std::f32::consts::PI * progress) * (1.0 - progress);
        let share = (self.amount * swing).clamp(-0.9, 0.9);
        Mat2::from_diagonal(vec2(1.0 + share, 1.0 - share))
    }
}

/// These go on in a hit-stop and between manual steps, which is when they are looked at.
pub(crate) fn advance(
    (clock, settings): (Res<Clock>, Res<PlayerSettings>),
    mut flashes: Query<(Entity, &mut Flash)>,
    mut squashes: Query<(Entity, &mut Squash)>,
    mut commands: Commands,
) {
    let seconds = clock.delta().as_secs_f32();
    for (actor, mut flash) in &mut flashes {
        flash.is_toned_down = settings.reduced_motion;
        if flash.seconds_left > seconds / 2.0 {
            flash.seconds_left -= seconds;
        } else {
            commands.entity(actor).try_remove::<Flash>();
        }
    }
    for (actor, mut squash) in &mut squashes {
        squash.elapsed += seconds;
        if settings.reduced_motion || squash.elapsed >= squash.seconds {
            commands.entity(actor).try_remove::<Squash>();
        }
    }
}
