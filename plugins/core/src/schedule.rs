//! The tick: its schedule, its phases, and what runs it.

use std::time::Duration;

use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;

use crate::{Clock, Roster, StateApp, StateClass, StepMode, messages, state};

pub(crate) fn plugin(app: &mut App) {
    for label in [
        BeforeTick.intern(),
        Simulation.intern(),
        EndOfTick.intern(),
        AfterTick.intern(),
        BetweenTicks.intern(),
    ] {
        app.edit_schedule(label, |schedule| {
            schedule.set_executor(SingleThreadedExecutor::new());
        });
    }
    let world_phases = (
        Phase::Update,
        Phase::Integrate,
        Phase::LateUpdate,
        Phase::Contacts,
        Phase::Tweens,
        Phase::Timers,
        Phase::Settled,
    );
    let first_systems = (
        FirstSystems::Actions,
        FirstSystems::SceneChange,
        FirstSystems::Transition,
        FirstSystems::Interface,
    );
    app.init_resource::<Clock>()
        .init_resource::<TicksThisFrame>()
        .add_plugins(messages::plugin)
        .register_resource_state(Clock::state_def())
        .register_unkept::<TicksThisFrame>(StateClass::Local)
        .configure_sets(
            Simulation,
            (
                (Phase::First, Phase::Input, WorldStep, Phase::Last).chain(),
                WorldStep.run_if(|clock: Res<Clock>| clock.will_step()),
                first_systems.chain().in_set(Phase::First),
                world_phases.chain().in_set(WorldStep),
                PositionTweenSystems.in_set(Phase::Contacts),
            ),
        )
        .add_systems(
            Simulation,
            (
                Roster::begin_tick.after(Phase::First).before(Phase::Input),
                begin_step.in_set(WorldStep).before(Phase::Update),
            ),
        )
        .add_systems(FixedUpdate, run_fixed_tick)
        .add_systems(
            RunFixedMainLoop,
            finish_frame.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
        );
}

/// The schedule that holds the game. It runs once per tick, one system at a time.
///
/// In it, `Res<Time>` gives the tick's delta and the world's elapsed time.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Simulation;

/// Runs before each tick, to bring in what comes from outside: devices, scripts and recordings.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct BeforeTick;

/// Runs once a tick's [`Simulation`] has ended, for what replaces the world's state: an undo.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct EndOfTick;

/// Runs after each tick, for work that only reads its result: recording and interpolation.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct AfterTick;

/// Runs when a tick is over and recorded, for what must not wait for the next frame: a change of
/// Bevy's `States`.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct BetweenTicks;

/// The phases of [`Simulation`], in the order they run.
///
/// `First`, `Input` and `Last` run on every tick. The rest make up the [`WorldStep`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// The kit changes scene and turns the input frame into actions.
    First,
    /// React to input. This is the place to pause, resume and ask for a manual step.
    Input,
    /// Decide what actors want to do.
    Update,
    /// Move them.
    Integrate,
    /// Work on moved positions, before collision.
    LateUpdate,
    /// Collision corrects positions and reports contacts.
    Contacts,
    /// Tweens on simulation time advance, but for the [`PositionTweenSystems`].
    Tweens,
    /// Timers fire.
    Timers,
    /// Work on corrected positions and on this step's contacts.
    Settled,
    /// The end of the tick.
    Last,
}

/// The order within [`Phase::First`], which lets plugins take their turn without knowing each other.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FirstSystems {
    /// The input frame becomes actions.
    Actions,
    /// A change of scene that is due happens.
    SceneChange,
    /// The [`Transition`](crate::Transition) advances.
    Transition,
    /// The UI takes its share of the input.
    Interface,
}

/// The start of [`Phase::Contacts`], where tweens move what collision is about to test.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PositionTweenSystems;

/// The phases from [`Phase::Update`] to [`Phase::Settled`], which pausing and manual stepping gate.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WorldStep;

/// Runs one tick of length `delta` now. [`CorePlugin`](crate::CorePlugin) calls this for you.
pub fn run_tick(world: &mut World, delta: Duration) {
    world.resource_mut::<Clock>().set_delta(delta);
    world.run_schedule(BeforeTick);
    let Some(tick_time) = world.resource_mut::<Clock>().begin_tick() else {
        return;
    };
    let host_time = std::mem::replace(&mut *world.get_resource_or_init::<Time>(), tick_time);
    let steps_before = world.resource::<Clock>().steps();
    let was_hit_stopped = world.resource::<Clock>().is_hit_stopped();
    messages::begin_tick(world);
    world.run_schedule(Simulation);
    let has_stepped = world.resource::<Clock>().steps() != steps_before;
    if was_hit_stopped {
        world.resource_mut::<Clock>().count_hit_stop_down();
    }
    messages::end_tick(world, has_stepped);
    state::report_unsaveable(world);
    world.run_schedule(EndOfTick);
    world.run_schedule(AfterTick);
    *world.resource_mut::<Time>() = host_time;
    world.run_schedule(BetweenTicks);
}

/// Has Bevy's first frame run a tick, though no time passes in it.
///
/// A renderer that owns its app adds this plugin, so that a player never sees the first scene as it
/// is before its first tick has set it up.
pub fn tick_in_first_frame(app: &mut App) {
    let tick = |world: &mut World| {
        let delta = world.get_resource_or_init::<Time<Fixed>>().timestep();
        run_tick(world, delta);
    };
    app.add_systems(
        RunFixedMainLoop,
        (tick.run_if(run_once).before(finish_frame))
            .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
    );
}

#[derive(Resource, Default)]
struct TicksThisFrame(u32);

fn run_fixed_tick(world: &mut World) {
    let clock = world.resource::<Clock>();
    let is_behind = world.resource::<TicksThisFrame>().0 >= clock.max_catch_up();
    if is_behind || matches!(clock.mode(), StepMode::Variable { .. }) {
        return;
    }
    world.resource_mut::<TicksThisFrame>().0 += 1;
    run_tick(world, world.resource::<Time>().delta());
}

fn finish_frame(world: &mut World) {
    world.resource_mut::<TicksThisFrame>().0 = 0;
    if let StepMode::Variable { max_delta } = world.resource::<Clock>().mode() {
        let delta = world.get_resource_or_init::<Time>().delta();
        if !delta.is_zero() {
            run_tick(world, delta.min(max_delta));
        }
    }
}

fn begin_step(world: &mut World) {
    world.resource_mut::<Clock>().begin_step();
    state::note_step(world);
    messages::begin_step(world);
}
