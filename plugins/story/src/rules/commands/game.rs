//! Commands for the game as a whole.

use bevy::prelude::*;
use glyphstage_core::Clock;
use glyphstage_scene::reading::NameKind;
use glyphstage_scene::{SceneChange, Scenes};
use glyphstage_ui::TransitionKind;

use crate::rules::call::{Call, Word};
use crate::rules::holds::Holds;
use crate::rules::scope::Scope;
use crate::{SaveSlot, Saves};

pub(super) const WORDS: &[Word<()>] = &[
    Word("Pause", |call| call.step(|scope| set_paused(scope, true))),
    Word("Resume", |call| call.step(|scope| set_paused(scope, false))),
    Word("GoTo(scene, at, transition)", |call| go_to(call, false)),
    Word("NewGame(scene, at, transition, keep)", |call| {
        go_to(call, true);
    }),
    Word("Save(slot)", |call| {
        let slot = call.slot();
        call.step(move |scope| scope.world.resource_mut::<Saves>().save(slot));
    }),
    Word("Load(slot)", |call| {
        let slot = call.slot();
        call.step(move |scope| scope.world.resource_mut::<Saves>().load(slot));
    }),
    Word("Quit", |call| {
        call.step(|scope| _ = scope.world.write_message(AppExit::Success));
    }),
];

impl Call<'_, '_, '_, '_> {
    /// The argument `slot`: a number or a name, and the latest by default.
    pub(crate) fn slot(&mut self) -> SaveSlot {
        let slot = match self.given("slot") {
            Some(piece) if !piece.0.starts_with(char::is_uppercase) => {
                self.optional("slot").map(SaveSlot::Numbered)
            }
            _ => self.optional("slot"),
        };
        slot.unwrap_or(SaveSlot::Latest)
    }
}

fn set_paused(scope: &mut Scope, is_paused: bool) {
    (
        scope.run.has_paused,
        scope.world.resource_mut::<Holds>().pause,
    ) = (is_paused, is_paused);
    let mut clock = scope.world.resource_mut::<Clock>();
    if is_paused {
        clock.pause();
    } else {
        clock.resume();
    }
}

fn go_to(call: &mut Call, is_new_game: bool) {
    let scene = call.checked("scene", |id: &String, context| context.require_scene(id));
    let mut change =
        SceneChange::to(&scene).behind(call.optional("transition").unwrap_or(TransitionKind::Cut));
    change.is_new_game = is_new_game;
    for piece in call.list(call.given("keep")) {
        change
            .keep
            .extend(call.parse_checked(piece, |name: &String, context| {
                context.mention(NameKind::Variable, name, false);
                Ok(())
            }));
    }
    change.spawn_point = call.given("at").map(|_| {
        call.checked("at", |id: &String, context| {
            context.require_spawn_point(&scene, id);
            Ok(())
        })
    });
    call.step(move |scope| scope.world.resource_mut::<Scenes>().go_to(change.clone()));
}
