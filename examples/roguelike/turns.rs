//! A turn is one step of the world: the hero acts, and then each monster.

use bevy::prelude::*;
use glyphstage::prelude::*;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::dungeon::STAIRS;

const WALLS: u32 = u32::MAX;

pub(crate) fn plugin(app: &mut App) {
    let turn = (hero_acts, monsters_act, move_to_places).chain();
    app.register_state::<Hero>("hero")
        .register_state::<Monster>("monster")
        .register_state::<Place>("place")
        .add_systems(Simulation, choose_move.in_set(Phase::Input))
        .add_systems(Simulation, turn.in_set(Phase::Update));
}

/// The tile that a creature stands on.
#[derive(Component, Serialize, Deserialize)]
pub(crate) struct Place(pub(crate) UVec2);

#[derive(Component, Default, Serialize, Deserialize)]
pub(crate) struct Hero {
    /// The tile to enter or attack in this turn.
    target: UVec2,
}

#[derive(Component, Serialize, Deserialize)]
pub(crate) struct Monster {
    name: String,
    strength: i64,
    health: i64,
}

impl Monster {
    pub(crate) fn new(name: &str, strength: i64) -> Self {
        Self {
            name: name.into(),
            strength,
            health: 3 * strength,
        }
    }
}

/// `Phase::Input` runs on every tick, even while the world waits.
fn choose_move(
    (actions, variables, ground): (Res<Actions>, Res<Variables>, Ground),
    hero: Single<(&mut Hero, &Place)>,
    mut clock: ResMut<Clock>,
    mut scenes: ResMut<Scenes>,
) {
    let (mut hero, place) = hero.into_inner();
    // Actions have y up, and rows run down.
    let step = actions.repeated_direction("move") * ivec2(1, -1);
    let target = place.0.as_ivec2() + step;
    let is_open = ground.floor().is_some_and(|it| it.is_open(target, WALLS));
    if variables.get("health") <= 0 {
        if actions.just_pressed("confirm") {
            scenes.go_to("level");
        }
    } else if is_open && (step.length_squared() == 1 || actions.repeated("confirm")) {
        hero.target = target.as_uvec2();
        clock.request_step();
    }
}

fn hero_acts(
    hero: Single<(&Hero, &mut Place)>,
    mut monsters: Query<(Entity, &Place, &mut Monster), Without<Hero>>,
    (mut random, mut variables): (ResMut<Random>, ResMut<Variables>),
    (tiles, mut scenes): (Single<&TileGrid>, ResMut<Scenes>),
    mut log: Single<&mut ui::MessageLog>,
    mut commands: Commands,
) {
    let (&Hero { target }, mut place) = hero.into_inner();
    if let Some((entity, _, mut monster)) = monsters.iter_mut().find(|(_, at, _)| at.0 == target) {
        let damage = random.stream("fights").random_range(2..=5);
        monster.health -= damage;
        log.push(format!("You hit the {} for {damage}.", monster.name));
        if monster.health <= 0 {
            log.push(format!("<fg=green>The {} dies.", monster.name));
            variables.add("slain", 1);
            commands.entity(entity).despawn();
        }
    } else {
        place.0 = target;
        if tiles.tile(target) == Some(STAIRS) {
            scenes.go_to("level");
        }
    }
}

fn monsters_act(
    hero: Single<(&Place, &Sight)>,
    mut monsters: Query<(&SpawnKey, &Monster, &mut Place), Without<Sight>>,
    (mut random, mut variables): (ResMut<Random>, ResMut<Variables>),
    mut log: Single<&mut ui::MessageLog>,
    ground: Ground,
) {
    let Some(floor) = ground.floor() else { return };
    let (&Place(hero), sight) = *hero;
    // Sight is symmetric, so the monsters that the hero sees are those that see the hero.
    let in_view = floor.field_of_view(hero, sight.radius, WALLS);
    let mut taken: Vec<_> = monsters.iter().map(|(.., place)| place.0).collect();
    for (_, monster, mut place) in monsters.iter_mut().sort::<&SpawnKey>() {
        if !in_view.contains(&place.0) || variables.get("health") <= 0 {
            continue;
        }
        match floor.find_path(place.0, hero, WALLS).as_deref() {
            Some([_]) => {
                let damage = random.stream("fights").random_range(1..=monster.strength);
                let health = (variables.get("health") - damage).max(0);
                variables.set("health", health);
                log.push(format!(
                    "<fg=#e06c75>The {} hits for {damage}.",
                    monster.name
                ));
                if health == 0 {
                    log.push("<error>You die.</> Press Enter to start again.");
                }
            }
            Some(&[next, ..]) if !taken.contains(&next) => {
                taken.retain(|&cell| cell != place.0);
                taken.push(next);
                place.0 = next;
            }
            _ => {}
        }
    }
}

fn move_to_places(tiles: Single<&TileGrid>, mut creatures: Query<(&Place, &mut Transform)>) {
    for (place, mut transform) in &mut creatures {
        transform.translation = tiles.layout(Vec2::ZERO).center_of(place.0).extend(0.0);
    }
}
