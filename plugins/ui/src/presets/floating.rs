//! Words and numbers that rise from a place in the world.

use bevy::prelude::*;
use glyphstage_cells::{Canvas, Layer};
use glyphstage_core::{
    CellPoint, PlayerSettings, SceneEnding, StateApp, StateDef, View, WorldPoint,
};
use glyphstage_text::LiveText;
use serde::{Deserialize, Serialize};

const MAX_TEXTS: usize = 256;
/// The rows that a text rises through.
const RISE: f32 = 2.0;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<FloatingTexts>()
        .register_resource_state(StateDef::<FloatingTexts>::look("kit.floating_texts"))
        .add_observer(|_: On<SceneEnding>, mut texts: ResMut<FloatingTexts>| texts.0.clear());
}

#[derive(Clone, Debug, Reflect, Serialize, Deserialize)]
struct Floating {
    markup: String,
    from: Vec2,
    age: f32,
    seconds: f32,
}

/// Texts that float up from places in the world, such as the damage of a hit. They are only a look.
#[derive(Resource, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Resource)]
pub struct FloatingTexts(Vec<Floating>);

impl FloatingTexts {
    /// Has some markup rise from a point for a time. Past 256 texts, the oldest goes.
    pub fn show(&mut self, markup: impl Into<String>, from: Vec2, seconds: f32) {
        if self.0.len() >= MAX_TEXTS {
            self.0.remove(0);
        }
        self.0.push(Floating {
            markup: markup.into(),
            from,
            age: 0.0,
            seconds,
        });
    }
}

pub(super) fn advance(time: Res<Time>, mut texts: ResMut<FloatingTexts>) {
    if !texts.0.is_empty() {
        texts.0.retain_mut(|text| {
            text.age += time.delta_secs();
            text.age < text.seconds
        });
    }
}

pub(super) fn draw(world: &mut World) {
    if world.resource::<FloatingTexts>().0.is_empty() {
        return;
    }
    world.resource_scope(|world, mut canvas: Mut<Canvas>| {
        let rise = if world.resource::<PlayerSettings>().reduced_motion {
            0.0
        } else {
            RISE
        };
        let (view, mut taken) = (world.resource::<View>(), Vec::new());
        for floating in &world.resource::<FloatingTexts>().0 {
            let text = LiveText::of(world).resolve(&floating.markup);
            let rows = 1 + (rise * floating.age / floating.seconds) as i32;
            let mut middle = view
                .world_to_cell(WorldPoint(floating.from))
                .0
                .saturating_sub(ivec2(0, rows));
            // Texts from one place stand on each other.
            while taken.contains(&middle) && view.cells().contains(middle) {
                middle.y -= 1;
            }
            taken.push(middle);
            if view.cells().contains(middle) {
                let corner = middle - ivec2(text.size().x / 2, text.size().y - 1);
                canvas
                    .layer(Layer::new("floating texts", Layer::UI.order() - 1))
                    .print(CellPoint(corner), &text);
            }
        }
    });
}
