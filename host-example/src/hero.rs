//! The hero's controls and sprite, and the camera that follows the hero.

use bevy::prelude::*;
use glyphstage::input::Pointer;
use glyphstage::prelude::*;
use glyphstage::window::StageOutput;
use leafwing_input_manager::prelude::*;

#[derive(Actionlike, Reflect, Clone, Debug, PartialEq, Eq, Hash)]
enum HeroAction {
    #[actionlike(DualAxis)]
    Walk,
    Run,
}

/// The scene writes this component, with the path of a picture.
#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
struct Hero {
    picture: Handle<Image>,
}

pub fn plugin(app: &mut App) {
    let controls = InputMap::new([(HeroAction::Run, ModifierKey::Shift)])
        .with_dual_axis(
            HeroAction::Walk,
            VirtualDPad::wasd().with_circle_bounds(1.0),
        )
        .with_dual_axis(
            HeroAction::Walk,
            VirtualDPad::arrow_keys().with_circle_bounds(1.0),
        );
    app.add_input_map("player", &controls, None)
        .add_systems(Startup, spawn_camera)
        .add_systems(Update, show_hero)
        // What changes the game runs in the tick, and so can be replayed.
        .add_systems(Simulation, (walk, leave_sparks).in_set(Phase::Update));
}

fn spawn_camera(mut commands: Commands) {
    let projection = OrthographicProjection {
        scale: 0.5,
        ..OrthographicProjection::default_2d()
    };
    commands.spawn((
        Camera2d,
        Projection::from(projection),
        Msaa::Off,
        StageOutput::Free,
    ));
}

fn show_hero(
    heroes: Query<(Entity, &Hero), Added<Hero>>,
    camera: Single<Entity, With<Camera2d>>,
    mut commands: Commands,
) {
    for (entity, hero) in &heroes {
        let name = (
            Text2d::new("You"),
            Transform::from_xyz(0.0, 14.0, 1.0).with_scale(Vec3::splat(0.5)),
        );
        commands
            .entity(entity)
            .insert((Sprite::from_image(hero.picture.clone()), children![name]));
        commands.entity(*camera).insert(CameraFollow::new(entity));
    }
}

fn walk(mut heroes: Query<(&ActionState<HeroAction>, &mut Motion)>) {
    for (actions, mut motion) in &mut heroes {
        let speed = if actions.pressed(&HeroAction::Run) {
            120.0
        } else {
            60.0
        };
        *motion = Motion::new(actions.axis_pair(&HeroAction::Walk), speed);
    }
}

fn leave_sparks(pointer: Res<Pointer>, mut commands: Commands) {
    if let Some(point) = pointer.world().filter(|_| pointer.just_pressed()) {
        commands.spawn_prefab("spark", *point);
    }
}
