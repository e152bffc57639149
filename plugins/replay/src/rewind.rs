//! Keeps the last minute of a game that is being played, so that a tool can go back through it.

use std::collections::VecDeque;
use std::time::Duration;

use bevy::ecs::change_detection::Tick;
use bevy::prelude::*;
use glyphstage_core::{Checkpoint, Clock, Profile, Resimulating, Variables, run_tick};
use glyphstage_input::InputFrame;
use glyphstage_save::{Delivery, Saves, Undone};
use glyphstage_scene::{Game, RecordedStates};

use crate::recorder::HostState;
use crate::{Recorder, audit};

/// A step backwards plays at most this many ticks.
const TICKS_PER_SEGMENT: usize = 30;
const KEPT_TICKS: u64 = 3600;

/// All that came from outside for one tick.
#[derive(Clone, Default)]
struct TickInput {
    frame: InputFrame,
    delta: Duration,
    deliveries: Vec<Delivery>,
}

/// A checkpoint, and the ticks that followed it with no help from outside.
struct Segment {
    /// The position of the checkpoint.
    start: u64,
    checkpoint: Checkpoint,
    ticks: Vec<TickInput>,
}

/// What is put aside while the world is in the past.
struct Present {
    checkpoint: Checkpoint,
    deliveries: Vec<Delivery>,
    profile: Variables,
}

/// While this resource exists, the latest ticks are kept, and [`Self::seek`] goes to any of them.
///
/// A *position* counts the ticks since it was inserted. Ticks that run from an earlier position drop
/// all that had followed, and end any recording.
#[derive(Resource, Default)]
pub struct Rewind {
    segments: VecDeque<Segment>,
    position: u64,
    /// The coming tick's, or while ticks are played again, that of the one to play.
    input: TickInput,
    present: Option<Present>,
    /// What the last tick left, unless the world is known to have changed since.
    after_tick: Option<HostState>,
    game_started: Option<Tick>,
    is_playing_again: bool,
}

impl Rewind {
    /// Where the world is.
    pub fn position(&self) -> u64 {
        self.position
    }

    /// The earliest position that it can go to, and the present.
    pub fn range(&self) -> std::ops::RangeInclusive<u64> {
        match self.segments.front().zip(self.segments.back()) {
            Some((first, last)) => {
                let present = last.start + last.ticks.len() as u64;
                (first.start + 1).min(present)..=present
            }
            None => self.position..=self.position,
        }
    }

    /// Says that the world is about to be changed between ticks, which no recording could hold.
    pub fn note_edit(world: &mut World) {
        Self::branch(world);
        audit::excuse(world);
        world.remove_resource::<Recorder>();
        world.resource_mut::<Self>().after_tick = None;
    }

    /// Makes the position the present.
    fn branch(world: &mut World) {
        let rewind = world.resource_mut::<Self>().into_inner();
        let Some(present) = rewind.present.take() else {
            return;
        };
        let position = rewind.position;
        rewind.segments.retain(|segment| segment.start < position);
        if let Some(last) = rewind.segments.back_mut() {
            last.ticks.truncate((position - last.start) as usize);
        }
        rewind.after_tick = None;
        world.remove_resource::<Recorder>();
        // As after an undo, the profile keeps what the player has achieved.
        world.resource_mut::<Variables>().overlay(&present.profile);
        world.trigger(Undone::default());
        world.flush();
        audit::excuse(world);
    }

    /// Ticks of a game's older files cannot be played again.
    fn follow_game(world: &mut World) {
        let started = world
            .get_resource_ref::<Game>()
            .map(|game| game.last_changed());
        if std::mem::replace(&mut world.resource_mut::<Self>().game_started, started) != started {
            Self::branch(world);
            world.resource_mut::<Self>().segments.clear();
        }
    }

    /// Makes the world what it was at a position, or as near as it can. Call it between ticks.
    pub fn seek(world: &mut World, position: u64) {
        Self::follow_game(world);
        let rewind = world.resource::<Self>();
        let (first, present) = rewind.range().into_inner();
        let position = position.clamp(first, present);
        if position == rewind.position {
            return;
        }
        Self::play_again(world, position, |_, _| {});
    }

    /// Goes back to the latest tick, up to the position, that changed what `read` gives. Returns
    /// false, and stays where it is, if no tick that it has kept did.
    pub fn seek_change<T: PartialEq>(world: &mut World, read: impl Fn(&World) -> T) -> bool {
        Self::follow_game(world);
        let rewind = world.resource::<Self>();
        let (from, first) = (rewind.position, *rewind.range().start());
        let (mut end, mut found) = (from, None);
        while found.is_none() && end >= first && end > 0 {
            let mut before = None;
            let start = Self::play_again(world, end, |world, position| {
                let now = Some(read(world));
                if before.is_some() && before != now {
                    found = Some(position);
                }
                before = now;
            });
            let Some(start) = start else {
                break;
            };
            end = start;
        }
        Self::play_again(world, found.unwrap_or(from), |_, _| {});
        found.is_some()
    }

    /// Like [`Self::seek`], but always plays the ticks from the checkpoint before `end`, and gives that
    /// one's position. `visit` sees the world and its position there, and after each tick.
    pub fn play_again(
        world: &mut World,
        end: u64,
        mut visit: impl FnMut(&mut World, u64),
    ) -> Option<u64> {
        let rewind = world.resource::<Self>();
        let segment = rewind
            .segments
            .iter()
            .rfind(|segment| segment.start < end)?;
        let (start, checkpoint) = (segment.start, segment.checkpoint.clone());
        let ticks = segment.ticks.get(..(end - start) as usize)?.to_vec();
        if rewind.present.is_none() {
            let deliveries = std::mem::take(world.resource_mut::<Saves>().deliveries());
            let mut profile = Variables::default();
            Profile::carry_over(world, &mut profile);
            world.resource_mut::<Self>().present = Some(Present {
                checkpoint: Checkpoint::take(world),
                deliveries,
                profile,
            });
        }
        RecordedStates::restore(&checkpoint, world);
        audit::excuse(world);
        visit(world, start);
        world.insert_resource(Resimulating);
        for (position, input) in (start + 1..).zip(ticks) {
            let mut rewind = world.resource_mut::<Self>();
            (rewind.input, rewind.position, rewind.is_playing_again) = (input, position, true);
            run_tick(world, Duration::ZERO);
            visit(world, position);
        }
        world.remove_resource::<Resimulating>();
        let mut rewind = world.resource_mut::<Self>();
        (rewind.input, rewind.is_playing_again) = default();
        if end == *rewind.range().end() {
            Self::return_to_present(world);
        }
        Some(start)
    }

    /// The ticks have led back to the same state, unless some of it is not registered or was edited.
    fn return_to_present(world: &mut World) {
        if let Some(present) = world.resource_mut::<Self>().present.take() {
            RecordedStates::restore(&present.checkpoint, world);
            audit::excuse(world);
            *world.resource_mut::<Saves>().deliveries() = present.deliveries;
        }
    }
}

/// Whether the tick is one that [`Rewind`] is playing again, which has been recorded already.
pub(crate) fn is_playing_again(rewind: Option<Res<Rewind>>) -> bool {
    rewind.is_some_and(|rewind| rewind.is_playing_again)
}

/// Begins a segment if one is due, or if the host has changed something since the last tick.
pub(crate) fn begin_tick(world: &mut World) {
    if world.resource::<Rewind>().is_playing_again {
        return;
    }
    Rewind::follow_game(world);
    Rewind::branch(world);
    if world.resource::<Clock>().is_stopped() {
        world.resource_mut::<Rewind>().after_tick = None;
        return;
    }
    let rewind = world.resource::<Rewind>();
    let has_room =
        (rewind.segments.back()).is_some_and(|last| last.ticks.len() < TICKS_PER_SEGMENT);
    let is_untouched = rewind.after_tick == Some(HostState::of(world))
        && world.resource::<RecordedStates>().changes().is_empty();
    if has_room && is_untouched {
        return;
    }
    let checkpoint = Checkpoint::take(world);
    let rewind = world.resource_mut::<Rewind>().into_inner();
    let start = rewind.position;
    rewind.segments.pop_back_if(|last| last.ticks.is_empty());
    rewind.segments.push_back(Segment {
        start,
        checkpoint,
        ticks: Vec::new(),
    });
    while (rewind.segments.get(1)).is_some_and(|second| second.start + KEPT_TICKS < start) {
        rewind.segments.pop_front();
    }
}

pub(crate) fn pass_deliveries(mut rewind: ResMut<Rewind>, mut saves: ResMut<Saves>) {
    let deliveries = saves.bypass_change_detection().deliveries();
    if rewind.is_playing_again {
        deliveries.clone_from(&rewind.input.deliveries);
    } else {
        rewind.input.deliveries.clone_from(deliveries);
    }
}

pub(crate) fn pass_input(
    mut rewind: ResMut<Rewind>,
    mut frame: ResMut<InputFrame>,
    mut clock: ResMut<Clock>,
) {
    if rewind.is_playing_again {
        frame.clone_from(&rewind.input.frame);
        clock.set_delta(rewind.input.delta);
    } else {
        rewind.input.frame.clone_from(&frame);
        rewind.input.delta = clock.delta();
    }
}

pub(crate) fn end_tick(world: &mut World) {
    let after_tick = HostState::of(world);
    let rewind = world.resource_mut::<Rewind>().into_inner();
    if let Some(last) = rewind
        .segments
        .back_mut()
        .filter(|_| !rewind.is_playing_again)
    {
        last.ticks.push(std::mem::take(&mut rewind.input));
        rewind.position += 1;
        rewind.after_tick = Some(after_tick);
    }
}
