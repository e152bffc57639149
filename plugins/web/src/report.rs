//! What the page is told after each frame, besides the picture.

use bevy::prelude::*;
use glyphstage_audio::{Cue, Cues};
use glyphstage_core::{Clock, Off, SpawnKey, Stage};
use glyphstage_input::{ActionKind, Actions};
use glyphstage_text::LiveText;
use glyphstage_ui::{AccessNode, Toasts};
use glyphstage_visual::HudText;
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Report {
    pub(crate) cues: Vec<Cue>,
    /// Given only when it has changed.
    pub(crate) interface: Option<Interface>,
    pub(crate) lacks_glyphs: bool,
    pub(crate) has_quit: bool,
}

impl Report {
    pub(crate) fn take_cues(world: &mut World) -> Vec<Cue> {
        world.resource_mut::<Cues>().take()
    }
}

#[derive(Clone, PartialEq, Serialize)]
pub(crate) struct Interface {
    nodes: Vec<AccessNode>,
    toast: Option<String>,
    actions: Vec<(String, ActionKind)>,
    /// The keys that end a chord, which the browser must not take as its own shortcuts.
    chord_keys: Vec<KeyCode>,
    is_typing: bool,
    whole_scale: bool,
}

impl Interface {
    pub(crate) fn of(
        huds: Query<(&SpawnKey, Entity, &HudText), Without<Off<HudText>>>,
        world: &World,
    ) -> Self {
        let (texts, actions) = (LiveText::of(world), world.resource::<Actions>());
        let is_paused = world.resource::<Clock>().is_paused();
        let shown = huds
            .iter()
            .sort::<&SpawnKey>()
            .filter(|(.., hud)| is_paused || !hud.when_paused);
        let huds = shown.map(|(_, entity, hud)| {
            AccessNode::paragraph(
                format!("{entity}-hud"),
                &texts.on(entity).resolve(&hud.text),
            )
        });
        let toast = world.resource::<Toasts>().current().map(|toast| {
            let [title, text] = [&toast.title, &toast.text].map(|it| texts.resolve(it).to_plain());
            if title.is_empty() {
                text
            } else {
                format!("{title}: {text}")
            }
        });
        Self {
            nodes: huds.chain(AccessNode::of_ui(world)).collect(),
            toast,
            actions: actions
                .defined()
                .map(|(name, kind)| (name.to_owned(), kind))
                .collect(),
            chord_keys: world
                .resource::<glyphstage_input::Bindings>()
                .chord_keys()
                .collect(),
            is_typing: actions.typing().is_some(),
            whole_scale: world.resource::<Stage>().whole_scale,
        }
    }
}
