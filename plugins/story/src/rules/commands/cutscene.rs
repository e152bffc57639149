//! Commands that take the game out of the player's hands.

use std::time::Duration;

use bevy::prelude::*;
use glyphstage_camera::{CameraFollow, StageCamera};
use glyphstage_core::{Clock, Off};
use glyphstage_schema::{Computed, Place, RuleCommand, RuleContext, RuleResult, WordApp};
use glyphstage_tween::{Property, Tween, TweenClock};

use crate::rules::locks::{CAMERA, INPUT, Locks, PAUSE, PAUSE_OWNER, PannedCamera};

pub(super) fn plugin(app: &mut App) {
    app.add_command_word("Pause", |_| Some(Cutscene::Pause))
        .add_command_word("Resume", |_| Some(Cutscene::Resume))
        .add_command_word("Lock", |_| Some(Cutscene::Lock))
        .add_command_word("Unlock", |_| Some(Cutscene::Unlock))
        .add_command_word("Pan(to, seconds)", |arguments| {
            let time = arguments.seconds_or(1.0);
            Some(Cutscene::Pan(arguments.place("to")?, time))
        });
}

#[derive(Debug)]
enum Cutscene {
    Pause,
    Resume,
    Lock,
    Unlock,
    Pan(Place, Computed<Duration>),
}

impl RuleCommand for Cutscene {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        match self {
            Self::Pause => {
                context.run.holds.insert(PAUSE.into());
                context.world().resource_mut::<Locks>().pause = true;
                context
                    .world()
                    .resource_mut::<Clock>()
                    .set_paused_by(PAUSE_OWNER, true);
            }
            Self::Resume => {
                context.run.holds.remove(PAUSE);
                context
                    .world()
                    .resource_mut::<Clock>()
                    .set_paused_by(PAUSE_OWNER, false);
            }
            Self::Lock => {
                context.run.holds.insert(INPUT.into());
                context.world().resource_mut::<Locks>().input = true;
            }
            Self::Unlock => _ = context.run.holds.remove(INPUT),
            Self::Pan(to, time) => pan(context, to, time)?,
        }
        Ok(())
    }
}

fn pan(context: &mut RuleContext, to: &Place, time: &Computed<Duration>) -> RuleResult {
    let (Some(to), time) = (context.point(to)?, context.get(time)?) else {
        return Ok(());
    };
    let clock = if context.run.holds.contains(PAUSE) {
        TweenClock::Presentation
    } else {
        TweenClock::Simulation
    };
    let glide =
        Tween::of(Property::Position, to, time.as_secs_f32()).eased(EaseFunction::SineInOut);
    let mut camera = StageCamera::in_use(context.world());
    if !camera.contains::<Off<CameraFollow>>() {
        camera.insert((Off::<CameraFollow>::default(), PannedCamera));
    }
    camera.insert(glide.on(clock));
    context.run.holds.insert(CAMERA.into());
    context.world().resource_mut::<Locks>().camera = true;
    context.wait(time);
    Ok(())
}
