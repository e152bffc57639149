//! Commands for what the player sees and hears.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_audio::{Music, Sound};
use glyphstage_camera::{CameraFollow, CameraShake, StageCamera};
use glyphstage_core::{Actor, Off, SpawnKey, StateApp, View};
use glyphstage_scene::reading::NameKind;
use glyphstage_tween::{Property, Tween, TweenClock};
use glyphstage_ui::{ControlsScreen, Dismiss, Layout, Modal, SettingsScreen, Toast, Toasts};
use glyphstage_visual::SpriteAnimation;
use serde::Deserialize;

use super::spawn::enable;
use crate::rules::call::{Call, Word};
use crate::rules::holds::Holds;
use crate::rules::scope::Scope;
use crate::rules::state::Wait;
use crate::{LoadScreen, SaveScreen};

pub(super) fn plugin(app: &mut App) {
    let hides = |modal: &Modal, _, _: &World| modal.dismiss == Dismiss::Hide;
    app.store_state_as("kit.modal_hides", hides, |modal, hides| {
        if hides == Some(true) {
            keep_when_dismissed(modal);
        }
    });
}

pub(super) const WORDS: &[Word<()>] = &[
    Word("Tween(who, tween)", |call| {
        let who = call.who();
        let tween = call.checked("tween", |tween: &Tween, _| {
            tween.check().map_err(|it| it.to_string())
        });
        call.step(move |scope| scope.each(&who, |actor| _ = actor.insert(tween.clone())));
    }),
    Word("Play(who, clip)", play),
    Word("Shake(strength, seconds)", |call| {
        let strength = call.distance(call.given("strength")).unwrap_or(3.0);
        let shake = CameraShake::new(strength, call.seconds(Some(0.3)).as_secs_f32());
        call.step(move |scope| _ = camera(scope.world).insert(shake));
    }),
    Word("Toast(text, title, seconds)", |call| {
        call.needed("text");
        let (text, title, time) = (
            call.text("text"),
            call.text("title"),
            call.seconds(Some(3.0)),
        );
        call.step(move |scope| {
            let toast = Toast::new(text.get(scope)).with_title(title.get(scope));
            scope
                .world
                .resource_mut::<Toasts>()
                .show(toast.lasting(time.as_secs_f32()));
        });
    }),
    Word("Sound(file)", |call| {
        let file = sound_file(call);
        call.step(move |scope| scope.world.trigger(Sound::new(&file)));
    }),
    Word("Music(file)", |call| {
        let file = sound_file(call);
        call.step(move |scope| scope.world.resource_mut::<Music>().play(&file));
    }),
    Word("StopMusic", |call| {
        call.step(|scope| scope.world.resource_mut::<Music>().stop());
    }),
    Word("Lock", |call| {
        call.step(|scope| {
            (
                scope.run.holds_input,
                scope.world.resource_mut::<Holds>().input,
            ) = (true, true);
        });
    }),
    Word("Unlock", |call| {
        call.step(|scope| scope.run.holds_input = false);
    }),
    Word("Pan(to, seconds)", pan),
    Word("Open(what)", open),
    Word("Close(what)", close),
];

fn play(call: &mut Call) {
    let who = call.who();
    let clip = call.checked("clip", |clip: &String, context| {
        context.mention(NameKind::Clip, &clip.replace("{facing}", "down"), false);
        Ok(())
    });
    call.step(move |scope| {
        let mut lacking = None;
        scope.each(&who, |actor| {
            let facing = actor
                .get::<glyphstage_motion::Facing>()
                .copied()
                .unwrap_or_default();
            let clip = clip.replace("{facing}", &format!("{facing:?}").to_lowercase());
            let has_it = |it: &Mut<SpriteAnimation>| it.clips().any(|(name, _)| name == clip);
            match actor.get_mut::<SpriteAnimation>().filter(has_it) {
                Some(mut animation) => {
                    animation.play(&clip);
                    animation.restart();
                }
                None => lacking = Some(clip),
            }
        });
        if let Some(clip) = lacking {
            scope.fault("unknown-clip", format!("its actor has no clip `{clip}`"));
        }
    });
}

fn sound_file(call: &mut Call) -> String {
    call.checked("file", |file: &String, context| {
        Sound::new(file).check(context.files())
    })
}

/// The camera in use. A scene that has none is given one where its view is.
fn camera(world: &mut World) -> EntityWorldMut<'_> {
    let mut cameras = world
        .query_filtered::<(&SpawnKey, Entity), (With<StageCamera>, Without<Off<StageCamera>>)>();
    if let Some((_, newest)) = cameras.iter(world).max() {
        return world.entity_mut(newest);
    }
    let at = Transform::from_translation(world.resource::<View>().center.extend(0.0));
    world.spawn((Actor::default(), StageCamera::default(), at))
}

fn pan(call: &mut Call) {
    let (to, time) = (call.needed_place("to"), call.seconds(Some(1.0)));
    call.step(move |scope| {
        let Some(to) = scope.point(&to) else { return };
        let clock = if scope.run.has_paused {
            TweenClock::Presentation
        } else {
            TweenClock::Simulation
        };
        let glide =
            Tween::of(Property::Position, to, time.as_secs_f32()).eased(EaseFunction::SineInOut);
        camera(scope.world).insert((Off::<CameraFollow>::default(), glide.on(clock)));
        (
            scope.run.holds_camera,
            scope.world.resource_mut::<Holds>().camera,
        ) = (true, true);
        scope.run.wait = Some(Wait::Time(time));
    });
}

#[derive(Clone, Copy, Deserialize)]
enum Screen {
    Settings,
    Controls,
    Save,
    Load,
}

fn open(call: &mut Call) {
    if call
        .needed("what")
        .is_some_and(|it| it.0.starts_with(char::is_uppercase))
    {
        let screen = call.optional("what").unwrap_or(Screen::Settings);
        return call.step(move |scope| {
            let mut node = scope.world.spawn(Actor::default());
            match screen {
                Screen::Settings => node.insert(SettingsScreen),
                Screen::Controls => node.insert(ControlsScreen),
                Screen::Save => node.insert(SaveScreen::default()),
                Screen::Load => node.insert(LoadScreen),
            };
        });
    }
    let what = call.optional_target("what").unwrap_or_default();
    call.step(move |scope| {
        let nodes = scope.all(&what);
        scope.each_of(nodes, |node| {
            keep_when_dismissed(node);
            enable(node);
        });
    });
}

/// What a rule opens, it may open again.
fn keep_when_dismissed(node: &mut EntityWorldMut) {
    if let Some(mut modal) = node
        .get_mut::<Modal>()
        .filter(|it| it.dismiss == Dismiss::Despawn)
    {
        modal.dismiss = Dismiss::Hide;
    }
}

fn close(call: &mut Call) {
    let what = call.optional_target("what");
    call.step(move |scope| {
        let nodes = match &what {
            Some(what) => scope.actors(what),
            None => own_root(scope).into_iter().collect(),
        };
        scope.each_of(nodes, |node| _ = node.insert(Disabled));
    });
}

/// The outermost node of the UI that the rule's owner is in.
fn own_root(scope: &Scope) -> Option<Entity> {
    let parent = |&it: &Entity| scope.world.get::<ChildOf>(it).map(ChildOf::parent);
    let lineage = std::iter::successors(Some(scope.owner), parent).take(256);
    lineage
        .take_while(|&it| scope.world.get::<Layout>(it).is_some())
        .last()
}
