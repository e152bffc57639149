//! Particles and trails. No checkpoint holds them, so nothing that goes back in time repeats them.

mod batch;
mod emitter;

use std::sync::Arc;

use bevy::ecs::entity::EntityHashMap;
use bevy::math::Affine2;
use bevy::prelude::*;
use glyphstage_cells::{Canvas, Compose, ComposeSystems};
use glyphstage_core::rand::RngExt;
use glyphstage_core::{
    AfterTick, Clock, Fault, Faults, GameFiles, Off, Placements, PlayerSettings, Random,
    Resimulating, SceneEnding, SecondaryViews, SpawnKey, StateApp, StateClass, StateDef, View,
    hash_value,
};
use glyphstage_tilemap::{Fog, Parallaxes};

pub(crate) use batch::Batch;
use batch::{Particle, Style};
pub use emitter::{Emitter, Trail};

use crate::Looks;

const MAX_PARTICLES: usize = 50_000;
/// Each batch is a draw call, and each copy in a trail is a batch.
const MAX_BATCHES: usize = 1024;
/// The share of particles that reduced motion leaves.
const TONED_DOWN: f32 = 0.25;

pub(crate) fn plugin(app: &mut App) {
    let forget = |_: On<SceneEnding>, mut particles: ResMut<Particles>| particles.clear();
    let is_live = || not(resource_exists::<Resimulating>);
    app.init_resource::<Particles>()
        .register_unkept::<Particles>(StateClass::Local)
        .register_type::<Emitter>()
        .register_type::<Trail>()
        .register_component_state(StateDef::<Emitter>::look("kit.emitter"))
        .register_component_state(StateDef::<Trail>::look("kit.trail"))
        .add_observer(forget.run_if(is_live()))
        // Particles are no part of what saves and recordings read, so their order does not matter.
        .add_systems(
            AfterTick,
            advance.in_set(AdvanceParticles).ambiguous_with_all(),
        )
        .add_systems(
            Compose,
            draw_glyphs
                .in_set(ComposeSystems::Actors)
                .after(crate::glyph::draw_actors),
        );
}

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct AdvanceParticles;

/// The particles that are in flight.
#[derive(Resource, Default)]
pub struct Particles {
    /// Each with the emitter whose look it has, unless it is a copy in a trail.
    batches: Vec<(Option<Emitter>, Batch)>,
    count: usize,
    bursts: Vec<(Emitter, Vec2)>,
    /// Where each actor with a trail was drawn a tick ago.
    trailing: EntityHashMap<Affine2>,
    /// The tick that they belong to. After a seek or a load it is not the clock's.
    tick: u64,
    /// The seconds that they have advanced by in all.
    time: f64,
    /// Whether weather has had its first tick, in which it fills the view.
    has_begun: bool,
    random: Random,
}

/// Some particles to give off.
#[derive(Clone, Copy)]
struct Emission {
    at: Vec2,
    count: usize,
    /// They began at any time in these last seconds.
    backdated: f32,
}

impl Particles {
    /// Gives off an emitter's `count` of particles at a point, when this tick ends.
    pub fn burst(&mut self, emitter: &Emitter, at: Vec2) {
        if self.bursts.len() < MAX_PARTICLES {
            self.bursts.push((emitter.clone(), at));
        }
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.count
    }

    pub(crate) fn batches(&self, clock: &Clock) -> impl Iterator<Item = &Batch> {
        let is_current = self.tick == clock.tick();
        let all = self.batches.iter().map(|(_, batch)| batch);
        all.filter(move |_| is_current)
    }

    fn clear(&mut self) {
        self.batches.clear();
        self.trailing.clear();
        self.count = 0;
        self.has_begun = false;
    }

    fn age(&mut self, seconds: f32) {
        self.time += f64::from(seconds);
        self.batches.retain_mut(|(_, batch)| {
            batch.last_step = seconds;
            batch.particles.retain_mut(|particle| {
                particle.age += seconds;
                particle.age < particle.life
            });
            !batch.particles.is_empty()
        });
        self.count = self.batches.iter().map(|(_, it)| it.particles.len()).sum();
    }

    /// How many things at a rate fell in the last `seconds`. Actors take their turns at different times.
    fn due(&self, rate: f32, seconds: f32, key: SpawnKey) -> usize {
        let phase = f64::from(hash_value(&key) as u8) / 256.0;
        let [before, now] = [self.time - f64::from(seconds), self.time]
            .map(|time| (time * f64::from(rate) + phase).floor());
        (now - before) as usize
    }

    fn add_batch(&mut self, emitter: Option<Emitter>, style: Style) -> Option<usize> {
        let batch = Batch {
            style: Arc::new(style),
            particles: Vec::new(),
            last_step: 0.0,
        };
        let index = self.batches.len();
        (index < MAX_BATCHES).then(|| {
            self.batches.push((emitter, batch));
            index
        })
    }

    fn emit(
        &mut self,
        emitter: &Emitter,
        Emission {
            at,
            count,
            backdated,
        }: Emission,
        files: &GameFiles,
        (view, earlier_views): (&View, &[View]),
    ) -> Result<(), String> {
        let count = count.min(MAX_PARTICLES.saturating_sub(self.count));
        if count == 0 {
            return Ok(());
        }
        let mut sources = self.batches.iter().map(|(source, _)| source.as_ref());
        let index = match sources.position(|it| it.is_some_and(|it| it.looks_like(emitter))) {
            None => self.add_batch(Some(emitter.clone()), Style::of(emitter, files)?),
            found => found,
        };
        let Some(index) = index else {
            return Ok(());
        };
        let random = self.random.stream("particles");
        let mut between = |(least, most): (f32, f32)| least.lerp(most, random.random());
        let new = (0..count).filter_map(|_| {
            let angle = emitter.direction + emitter.spread * between((-0.5, 0.5));
            let velocity = Vec2::from_angle(angle) * between(emitter.speed);
            let life = between(emitter.seconds);
            let spot = vec2(between((-0.5, 0.5)), between((-0.5, 0.5)));
            // Weather starts outside the view too, or the side that it comes from would be empty.
            let travel = velocity * life;
            let sky = |view: &View| {
                Rect::from_center_size(view.center - travel / 2.0, view.extent() + travel.abs())
            };
            let origin = if emitter.in_view {
                sky(view).center() + spot * sky(view).size()
            } else {
                at + emitter.offset + spot * emitter.area
            };
            let age = between((0.0, backdated));
            let is_new = age <= life && !earlier_views.iter().any(|it| sky(it).contains(origin));
            is_new.then_some(Particle {
                origin,
                velocity,
                age,
                life,
            })
        });
        let particles = &mut self.batches[index].1.particles;
        self.count -= particles.len();
        particles.extend(new);
        self.count += particles.len();
        Ok(())
    }

    fn leave_copy(&mut self, (style, origin): (Style, Vec2), life: f32) {
        if let Some(index) = self.add_batch(None, style) {
            self.batches[index].1.particles.push(Particle {
                origin,
                velocity: Vec2::ZERO,
                age: 0.0,
                life,
            });
            self.count += 1;
        }
    }
}

fn advance(
    (clock, settings, files, view): (Res<Clock>, Res<PlayerSettings>, Res<GameFiles>, Res<View>),
    (resimulating, other_views): (Option<Res<Resimulating>>, Res<SecondaryViews>),
    emitters: Query<(&SpawnKey, Entity, &Emitter), Without<Off<Emitter>>>,
    trails: Query<(&SpawnKey, Entity, &Trail, Looks), Without<Off<Trail>>>,
    (placements, parallaxes): (Placements, Parallaxes),
    particles: ResMut<Particles>,
    mut faults: ResMut<Faults>,
) {
    let particles = particles.into_inner();
    let bursts = std::mem::take(&mut particles.bursts);
    if resimulating.is_some() {
        return;
    }
    if std::mem::replace(&mut particles.tick, clock.tick()).wrapping_add(1) != clock.tick() {
        particles.clear();
    }
    let seconds = clock.delta().as_secs_f32() * f32::from(!clock.is_paused());
    let share = if settings.reduced_motion {
        TONED_DOWN
    } else {
        1.0
    };
    particles.age(seconds);

    let views = [&[*view], &other_views.0[..]].concat();
    let mut emit = |particles: &mut Particles, emitter: &Emitter, emission| {
        let shown = if emitter.in_view { views.len() } else { 1 };
        for (index, view) in views[..shown].iter().enumerate() {
            if let Err(cause) = particles.emit(emitter, emission, &files, (view, &views[..index])) {
                faults.report(Fault::new("picture", "an emitter", cause));
            }
        }
    };
    for (emitter, at) in bursts {
        let count = (emitter.count as f32 * share).ceil() as usize;
        emit(
            particles,
            &emitter,
            Emission {
                at,
                count,
                backdated: 0.0,
            },
        );
    }
    let has_begun = std::mem::replace(&mut particles.has_begun, true);
    for (&key, actor, emitter) in emitters.iter().sort::<&SpawnKey>() {
        let backdated = emitter.seconds.1 * f32::from(emitter.in_view && !has_begun);
        let count = particles.due(emitter.rate * share, seconds + backdated, key);
        if count > 0
            && let Some((to_world, _)) = placements.drawn(actor)
        {
            let at = to_world.translation + parallaxes.offset(actor, &view);
            emit(
                particles,
                emitter,
                Emission {
                    at,
                    count,
                    backdated,
                },
            );
        }
    }

    let before = std::mem::take(&mut particles.trailing);
    for (&key, actor, &trail, looks) in trails.iter().sort::<&SpawnKey>() {
        let Some(((now, _), position)) = placements.drawn(actor).zip(placements.position(actor))
        else {
            continue;
        };
        particles.trailing.insert(actor, now);
        if let Some(&then) = before.get(&actor)
            && then.translation != now.translation
            && !settings.reduced_motion
            && particles.due(trail.rate, seconds, key) > 0
            && let Some((style, at)) =
                Style::of_copy(&looks, (then, position.z), trail, (&files, &view))
        {
            particles.leave_copy((style, at + parallaxes.offset(actor, &view)), trail.seconds);
        }
    }
}

fn draw_glyphs(
    (particles, clock, view, fog): (Res<Particles>, Res<Clock>, Res<View>, Res<Fog>),
    mut canvas: ResMut<Canvas>,
) {
    for batch in particles.batches(&clock) {
        batch.draw_glyphs(&view, &fog, &mut canvas);
    }
}
