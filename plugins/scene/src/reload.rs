//! Reads a game again while it plays.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_cells::{Border, Canvas, CellColor, CellStyle, Layer, StyledText};
use glyphstage_core::{ActorVariables, CellPoint, Persistent, Teleport, end_scene};
use glyphstage_motion::Facing;

use crate::cast::{Home, Origin, release_persistent};
use crate::staging::{Staged, Travels, begin, respawn};
use crate::{Game, GameSource, Problem, Report, SceneCause, Scenes};

/// Why the game's files could not be read. It covers the top of the grid while it exists.
#[derive(Resource, Debug, Deref)]
pub struct LoadError(Report);

/// What a reload keeps of the player, and of each persistent actor.
struct Traveller {
    origin: Origin,
    at: Vec2,
    facing: Option<Facing>,
    variables: Option<ActorVariables>,
    persists: bool,
}

impl Traveller {
    fn of(entity: EntityRef) -> Option<Self> {
        Some(Self {
            origin: entity.get::<Origin>()?.clone(),
            at: entity.get::<Transform>()?.translation.truncate(),
            facing: entity.get().copied(),
            variables: entity.get().cloned(),
            persists: entity.contains::<Persistent>(),
        })
    }

    fn put_back(&self, world: &mut World) {
        let mut all = world.query_filtered::<(&Origin, Entity), Allow<Disabled>>();
        let Some((_, entity)) = all.iter(world).find(|(origin, _)| **origin == self.origin) else {
            return;
        };
        let mut entity = world.entity_mut(entity);
        if let Some(facing) = self.facing {
            entity.insert(facing);
        }
        for (name, value) in self.variables.iter().flat_map(|it| it.iter()) {
            entity
                .entry::<ActorVariables>()
                .or_default()
                .get_mut()
                .set(name, value);
        }
        Teleport(self.at).apply(entity);
    }
}

impl Game {
    /// Reads `source` and makes it the world's game, or else inserts a [`LoadError`] and leaves the
    /// game as it is.
    ///
    /// A scene that is playing is spawned afresh. The variables stay, and so do the places and the
    /// variables of the player and of the persistent actors.
    pub fn reload(source: &GameSource, world: &mut World) {
        world.remove_resource::<LoadError>();
        let outcome = Self::load(source, world).and_then(|game| {
            if let Some(scene) = world.resource::<Scenes>().current.clone() {
                return game.replace(world, scene);
            }
            game.start(world);
            Ok(())
        });
        if let Err(report) = outcome {
            error!("cannot read the game:\n{report}");
            world.insert_resource(LoadError(report));
        }
    }

    fn replace(self, world: &mut World, playing: String) -> Result<(), Report> {
        let is_there = self.scene_ids().any(|id| id == playing);
        let scene = if is_there {
            playing
        } else {
            self.start_scene().to_owned()
        };
        self.install(world);
        let staged = Staged::prepare(world, &scene);
        let staged = staged.map_err(|fault| Problem::in_file(fault.subject, fault.cause))?;

        let mut travellers = world.query_filtered::<EntityRef, Travels>();
        let mut travellers: Vec<_> = travellers.iter(world).filter_map(Traveller::of).collect();
        travellers.sort_by(|a, b| a.origin.cmp(&b.origin));
        release_persistent(world);
        end_scene(world);
        let home = Home::Scene(scene);
        for traveller in travellers
            .iter()
            .filter(|it| it.persists && it.origin.home != home)
        {
            respawn(world, &traveller.origin);
        }
        staged.raise(world, |world| {
            for traveller in travellers.iter().filter(|_| is_there) {
                traveller.put_back(world);
            }
        });
        begin(world, SceneCause::Reload, None);
        Ok(())
    }
}

pub(crate) fn draw(error: Res<LoadError>, mut canvas: ResMut<Canvas>) {
    let width = canvas.size().x.saturating_sub(4).clamp(1, 508) as u16;
    let mut errors = error.problems().iter().filter(|it| !it.is_warning);
    let mut text = StyledText::parse("<fg=bright-white;bg=#5a1d24>");
    text.push_plain(&errors.next().map(Problem::to_string).unwrap_or_default());
    match errors.count() {
        0 => {}
        more => text.push_plain(&format!("\nand {more} more; `check` lists them all")),
    }
    let frame = CellStyle::colored(CellColor::Indexed(9));
    let text = text
        .wrapped(width)
        .aligned(default(), width)
        .framed(Border::Thick, frame);
    let layer = Layer::new("load error", Layer::TRANSITION.order() + 1);
    canvas.layer(layer).print(CellPoint(IVec2::ZERO), &text);
}
