//! Input that a person writes by hand, and what must hold as it plays.

mod check;
mod read;

use std::collections::VecDeque;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_input::{ActionSource, DeviceEvent, Devices};
use glyphstage_schema::Source;

use check::Check;
pub use check::ScriptFailure;

#[derive(Clone, Debug)]
enum Step {
    Set(String, Vec2),
    Device(DeviceEvent),
    /// With the ticks for which it can still wait, and an action to tap meanwhile.
    Check(Check, u64, Option<(String, Vec2)>),
}

/// The ticks from one tap of `tap … until` to the next.
const TAP_PERIOD: u64 = 8;

/// A list of things to do, one to a line. Spawn it, and it begins with the next tick.
///
/// ```text
/// hold move right for 30   # ticks, or seconds as in 0.5s
/// hold move up left        # until it is released
/// wait 1s
/// release move
/// tap confirm              # takes two ticks: down, then up
/// click 12 5               # a column and a row; two ticks
/// drag 12 5 30 5           # from one cell to another; three ticks
/// wheel 12 5 -3            # over a cell, by rows; one tick
/// key Shift+Tab            # a key that edits or moves the focus; two ticks
/// type Hello, world        # the rest of the line; one tick
/// expect coins >= 3        # takes no time, and ends the script if it fails
/// wait until screen shows "Hello" within 5s
/// tap confirm until gold > 0
/// ```
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, from_reflect = false)]
#[require(ActionSource)]
pub struct Script {
    /// Each with the number of ticks before it.
    #[reflect(ignore)]
    steps: VecDeque<(u64, Step)>,
    ticks: u64,
    elapsed: u64,
    #[reflect(ignore)]
    source: Arc<Source>,
    #[reflect(ignore)]
    start: ScriptStart,
    #[reflect(ignore)]
    failure: Option<ScriptFailure>,
}

/// Where a script wants its game to start, as its lines `scene`, `seed` and `load` say.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScriptStart {
    /// The scene's ID.
    pub scene: Option<String>,
    /// The seed of the random numbers.
    pub seed: Option<u64>,
    /// The path of a save, from the script's own folder.
    pub save: Option<String>,
}

impl Script {
    /// How many ticks it takes, apart from what `wait until` waits.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// Where it wants its game to start. That is for whoever starts the game to heed.
    pub fn start(&self) -> &ScriptStart {
        &self.start
    }

    /// What did not hold, if that has ended it.
    pub fn failure(&self) -> Option<&ScriptFailure> {
        self.failure.as_ref()
    }

    /// Whether it has something left to check.
    pub fn has_checks(&self) -> bool {
        self.steps
            .iter()
            .any(|(_, step)| matches!(step, Step::Check(..)))
    }

    /// Does what an entity's script has due before the next tick, and says whether it has ended.
    ///
    /// Each tick does this for itself. Call it to have the lines after the last tick checked too.
    pub fn catch_up(world: &mut World, entity: Entity) -> bool {
        let Some(mut script) = world
            .get_mut::<Self>(entity)
            .map(|mut it| std::mem::take(&mut *it))
        else {
            return true;
        };
        script.do_what_is_due(world, entity);
        let has_ended =
            script.failure.is_some() || (script.steps.is_empty() && script.elapsed >= script.ticks);
        if let Some(mut own) = world.get_mut(entity) {
            *own = script;
        }
        has_ended
    }

    fn do_what_is_due(&mut self, world: &mut World, entity: Entity) {
        while let Some((_, step)) = self
            .steps
            .front_mut()
            .filter(|(due, _)| *due <= self.elapsed)
        {
            match step {
                Step::Set(action, value) => {
                    if let Some(mut source) = world.get_mut::<ActionSource>(entity) {
                        source.set_axis_pair(action, *value);
                    }
                }
                Step::Device(event) => world.resource_mut::<Devices>().send(event.clone()),
                Step::Check(check, patience, tap) => {
                    let outcome = check.run(world, &self.source, *patience == 0);
                    if let Some(((action, value), mut source)) =
                        tap.as_ref().zip(world.get_mut::<ActionSource>(entity))
                    {
                        let is_down =
                            matches!(outcome, Ok(false)) && patience.is_multiple_of(TAP_PERIOD);
                        source.set_axis_pair(action, *value * f32::from(is_down));
                    }
                    match outcome {
                        Ok(true) => {}
                        Ok(false) => return,
                        Err(failure) => {
                            self.failure = Some(*failure);
                            return self.steps.clear();
                        }
                    }
                }
            }
            self.steps.pop_front();
        }
    }

    /// A tick counts towards a wait for something to hold, or else towards the script's own time.
    fn count_tick(&mut self) {
        match self.steps.front_mut() {
            Some((due, Step::Check(_, patience, _))) if *due <= self.elapsed => {
                *patience = patience.saturating_sub(1);
            }
            _ => self.elapsed += 1,
        }
    }
}

pub(crate) fn feed_input(scripts: Query<Entity, With<Script>>, mut commands: Commands) {
    for entity in &scripts {
        commands.queue(move |world: &mut World| {
            Script::catch_up(world, entity);
            if let Some(mut script) = world.get_mut::<Script>(entity) {
                script.count_tick();
            }
        });
    }
}
