//! Runs a game with no window or terminal, one tick at a time.

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;

use crate::app::{base_app, keep_to_one_thread};
use crate::cells::{Screen, compose};
use crate::core::{
    Clock, Fault, Faults, Placements, RequirePlugin, Roster, StateHash, Value, Variables,
    state_hash,
};
use crate::input::ActionSource;
use crate::replay::{Playback, Recording, ReplayError, Script, sync_test};
use crate::scene::{Game, GameSource, Report};
use crate::schema::Problem;

/// Plays a game in a test.
///
/// When it is dropped, it fails the test if the game has had a [`Fault`] that the test did not
/// [expect](Self::expect_fault). A wrong name of an action, a scene, a prefab or a sound is one.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage::prelude::*;
/// let mut game = Harness::from_scene(
///     r#"Scene(actors: [(id: "hero", components: [Character(speed: 60)])])"#,
/// )?;
/// game.hold("move", Vec2::X).step(30);
/// assert_eq!(game.position("hero").round(), vec2(30.0, 0.0));
/// assert_eq!(game.screen()[18].trim(), "@");
/// # Ok::<(), glyphstage::scene::Report>(())
/// ```
pub struct Harness {
    app: App,
    source: Entity,
    /// The codes of the faults that the test expects, or `None` if it looks at them all itself.
    expected_faults: Option<Vec<String>>,
}

impl Drop for Harness {
    fn drop(&mut self) {
        let (Some(expected), Some(faults)) =
            (&self.expected_faults, self.world().get_resource::<Faults>())
        else {
            return;
        };
        let faults = faults.all();
        let unexpected = faults
            .iter()
            .filter(|fault| !expected.iter().any(|code| code == fault.code));
        let missing = expected
            .iter()
            .filter(|&code| faults.iter().all(|fault| code != fault.code));
        let lines: Vec<_> = (unexpected.map(ToString::to_string))
            .chain(missing.map(|code| format!("no fault [{code}], which the test expects")))
            .collect();
        if lines.is_empty() {
            return;
        }
        let message = format!("the game has had:\n  {}", lines.join("\n  "));
        // The test has failed already, and these may be why.
        assert!(std::thread::panicking(), "{message}");
        eprintln!("{message}");
    }
}

impl Harness {
    /// Starts a game with a plugin of your own, or with `()`.
    pub fn new<M>(
        source: &GameSource,
        plugins: impl bevy::app::Plugins<M>,
    ) -> Result<Self, Report> {
        let mut app = base_app();
        app.add_plugins(plugins);
        let mut harness = Self::start(app, source)?;
        harness.expected_faults = Some(Vec::new());
        Ok(harness)
    }

    /// Starts a game of one scene, given as RON.
    pub fn from_scene(ron: &str) -> Result<Self, Report> {
        Self::new(&GameSource::from_scene(ron), ())
    }

    /// Leaves faults to the caller.
    pub(crate) fn start(mut app: App, source: &GameSource) -> Result<Self, Report> {
        app.require_plugin::<TransformPlugin>();
        Game::load(source, app.world())?.start(app.world_mut());
        app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        app.finish();
        app.cleanup();
        keep_to_one_thread(&mut app);
        // No time passes in Bevy's first frame, so it runs the startup systems and no tick.
        app.update();
        let source = app
            .world_mut()
            .spawn(ActionSource::outlasting_scenes())
            .id();
        Ok(Self {
            app,
            source,
            expected_faults: None,
        })
    }

    /// Lets the game have faults of a kind, such as `unknown-scene`, and fails the test if it has none.
    pub fn expect_fault(&mut self, code: &str) -> &mut Self {
        if let Some(expected) = &mut self.expected_faults {
            expected.push(code.to_owned());
        }
        self
    }

    /// The faults so far. From now on the test looks after faults itself, and none fails it.
    pub fn faults(&mut self) -> &[Fault] {
        self.expected_faults = None;
        self.world().resource::<Faults>().all()
    }

    /// Runs this many frames of one tick each.
    pub fn step(&mut self, ticks: u64) -> &mut Self {
        for _ in 0..ticks {
            self.app.update();
        }
        self
    }

    /// Pushes a 2D axis until it is released. For a plain axis, only x counts.
    pub fn hold(&mut self, action: &str, value: Vec2) -> &mut Self {
        if let Some(mut source) = self.app.world_mut().get_mut::<ActionSource>(self.source) {
            source.set_axis_pair(action, value);
        }
        self
    }

    /// Holds a button until it is released, through a change of scene too. As with a real key, a menu, a
    /// dialogue or a pause lets go of it.
    pub fn press(&mut self, action: &str) -> &mut Self {
        self.hold(action, Vec2::X)
    }

    /// Lets go of an action.
    pub fn release(&mut self, action: &str) -> &mut Self {
        self.hold(action, Vec2::ZERO)
    }

    /// Presses and releases a button, which the next two ticks see.
    pub fn tap(&mut self, action: &str) -> &mut Self {
        self.press(action).release(action)
    }

    /// Plays an input [`Script`] to its end. It fails if something that the script expects does not hold.
    ///
    /// The game has started already, so the script cannot pick a scene, a seed or a save.
    pub fn play(&mut self, script: &str) -> Result<&mut Self, Report> {
        let script = Script::parse("script", script, self.world().resource())?;
        if *script.start() != default() {
            let cause = "the game has started, so it is too late for `scene`, `seed` or `load`";
            return Err(Problem::in_file("script", cause).into());
        }
        let player = self.world_mut().spawn(script).id();
        while !Script::catch_up(self.world_mut(), player) {
            self.step(1);
        }
        let failure = self.world().get(player).and_then(Script::failure).cloned();
        self.world_mut().despawn(player);
        failure.map_or(Ok(self), |failure| Err(failure.problem.into()))
    }

    /// Plays a recording, checks every tick, and returns how many there were.
    ///
    /// Of one [from another kit](Recording::has_comparable_hashes), only the input is played.
    /// The game must have been started from [`Recording::prepare`], and not stepped.
    pub fn verify(&mut self, recording: Recording) -> Result<u64, ReplayError> {
        Playback::start(self.world_mut(), recording)?;
        self.finish_playback()
    }

    /// Like [`Self::verify`], and after every tick goes back up to `depth` ticks and plays them again.
    ///
    /// It fails if that gives another hash or screen, as it does when some state is not registered.
    pub fn sync_test(&mut self, recording: Recording, depth: u64) -> Result<u64, ReplayError> {
        Playback::start(self.world_mut(), recording)?;
        let outcome = sync_test(self.world_mut(), depth);
        self.world_mut().remove_resource::<Playback>();
        outcome
    }

    /// Plays the world's [`Playback`] to its outcome, and removes it.
    pub(crate) fn finish_playback(&mut self) -> Result<u64, ReplayError> {
        // Nobody is watching, so each frame takes as many ticks as it can.
        let ticks = self.world().resource::<Clock>().max_catch_up();
        self.app
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(ticks));
        loop {
            if let Some(outcome) = self.world().resource::<Playback>().outcome() {
                self.world_mut().remove_resource::<Playback>();
                self.app
                    .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
                return outcome;
            }
            self.app.update();
        }
    }

    /// The actor with this ID, if there is one.
    pub fn find(&self, id: &str) -> Option<Entity> {
        self.world().resource::<Roster>().find(id)
    }

    /// The actor with this ID, to read or change.
    ///
    /// # Panics
    /// If there is none.
    #[track_caller]
    pub fn actor(&mut self, id: &str) -> EntityWorldMut<'_> {
        let Some(entity) = self.find(id) else {
            panic!("the scene has no actor {id:?}");
        };
        self.world_mut().entity_mut(entity)
    }

    /// Where an actor is in the world.
    ///
    /// # Panics
    /// If there is no such actor.
    #[track_caller]
    pub fn position(&mut self, id: &str) -> Vec2 {
        let entity = self.actor(id).id();
        let read = move |placements: Placements| placements.position(entity);
        let position = self.world_mut().run_system_once(read).ok().flatten();
        position.expect("an actor has a transform").truncate()
    }

    /// The value of one of the game's [`Variables`], of whatever kind.
    pub fn value(&self, name: &str) -> &Value {
        self.world().resource::<Variables>().value(name)
    }

    /// The value of one of the game's [`Variables`], as a whole number.
    pub fn variable(&self, name: &str) -> i64 {
        self.world().resource::<Variables>().get(name)
    }

    /// The grid as a terminal would show it, one string to a row.
    pub fn screen(&mut self) -> Vec<String> {
        self.cells().rows()
    }

    /// The grid as a terminal would show it, with each cell's style.
    pub fn cells(&mut self) -> Screen {
        compose(self.world_mut()).flatten()
    }

    /// The hash of all registered state.
    pub fn hash(&mut self) -> StateHash {
        state_hash(self.world_mut())
    }

    /// The game's world.
    pub fn world(&self) -> &World {
        self.app.world()
    }

    /// The game's world, to change.
    pub fn world_mut(&mut self) -> &mut World {
        self.app.world_mut()
    }

    /// The game's app, to add systems to or to run at another frame rate.
    pub fn app_mut(&mut self) -> &mut App {
        &mut self.app
    }
}
