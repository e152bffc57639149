//! What the window renderer hands to Bevy, seen with no display or GPU.

use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::settings::WgpuSettings;
use bevy::render::sync_world::SyncWorldPlugin;
use bevy::time::TimeUpdateStrategy;
use glyphstage::core::{RendererApp, Stage};
use glyphstage::prelude::*;
use glyphstage::scene::Game;
use glyphstage::visual::Source;

use super::source_of;
use crate::support::faults;

const HERO: Color = Color::srgb(1.0, 0.0, 0.0);
const ROCK: Color = Color::srgb(0.0, 0.0, 1.0);

/// A host with Bevy's own plugins, at 144 frames a second.
pub(super) fn windowed(grid: (u32, u32), scene: &str) -> App {
    let no_gpu = WgpuSettings {
        backends: None,
        ..default()
    };
    let bevy = DefaultPlugins
        .set(RenderPlugin {
            render_creation: no_gpu.into(),
            ..default()
        })
        .disable::<bevy::winit::WinitPlugin>()
        .disable::<bevy::log::LogPlugin>();
    let mut app = App::new();
    app.add_plugins((bevy, SyncWorldPlugin, GlyphstagePlugins))
        .insert_resource(Time::<Fixed>::from_hz(60.0))
        .insert_resource(TimeUpdateStrategy::ManualDuration(
            std::time::Duration::from_secs(1) / 144,
        ));
    let game = Game::load(&source_of(grid, scene), app.world());
    game.unwrap().start(app.world_mut());
    app.install_renderer("window").unwrap();
    app.finish();
    app.cleanup();
    run(&mut app, 6);
    app
}

pub(super) fn run(app: &mut App, frames: usize) {
    (0..frames).for_each(|_| app.update());
}

pub(super) fn actor<'a>(app: &'a mut App, id: &str) -> EntityWorldMut<'a> {
    let entity = app.world().resource::<Roster>().find(id).unwrap();
    app.world_mut().entity_mut(entity)
}

/// The sprites from the back, each with its top left relative to the view's.
pub(super) fn sprites(app: &mut App) -> Vec<(Sprite, Vec3)> {
    let world = app.world_mut();
    let mut cameras = world.query_filtered::<&GlobalTransform, With<Camera>>();
    let camera = cameras.single(world).unwrap().translation();
    let mut query = world.query::<(&Sprite, &GlobalTransform)>();
    let placed =
        |(sprite, at): (&Sprite, &GlobalTransform)| (sprite.clone(), at.translation() - camera);
    let mut sprites: Vec<_> = query.iter(world).map(placed).collect();
    sprites.sort_by(|a, b| a.1.z.total_cmp(&b.1.z));
    sprites
}

/// In the window's pixels, at the scale of 2 that a grid of 80×20 gets.
fn on_screen(app: &mut App, color: Color) -> Vec2 {
    let found = sprites(app)
        .into_iter()
        .find(|(sprite, _)| sprite.color == color);
    found.unwrap().1.truncate() * 2.0
}

fn walk(camera: &str, speed: f32) -> App {
    let scene = format!(
        r##"camera: ({camera}), actors: [
            (id: "hero", components: [Renderable(color: "#ff0000", size: (7, 7)), Motion(direction: (1, 0.3), speed: {speed})]),
            (at: (3.3, 0), components: [Renderable(color: "#0000ff")]),
        ]"##
    );
    windowed((80, 20), &scene)
}

#[test]
fn a_followed_player_never_wobbles_and_the_ground_never_steps_back() {
    for (camera, speed) in [
        ("", 7.0),
        ("", 173.0),
        ("zoom: 1, responsiveness: 20", 91.0),
        ("dead_zone: (0.5, 0)", 120.0),
    ] {
        let mut app = walk(&format!(r#"follow: "hero", {camera}"#), speed);
        run(&mut app, 144);
        let (hero, mut ground) = (on_screen(&mut app, HERO), on_screen(&mut app, ROCK));
        for _ in 0..200 {
            app.update();
            assert_eq!(on_screen(&mut app, HERO), hero, "{camera} at {speed}");
            let next = on_screen(&mut app, ROCK);
            let step = std::mem::replace(&mut ground, next) - next;
            assert_eq!(next, next.round());
            assert!(
                step.min_element() >= 0.0 && (step.x - 2.0 * speed / 144.0).abs() < 1.0,
                "{step}"
            );
        }
    }
}

#[test]
fn without_snapping_every_frame_moves_the_same_distance() {
    let mut app = walk("", 36.0);
    app.world_mut().resource_mut::<Stage>().pixel_snap = false;
    app.update();
    for _ in 0..50 {
        let before = on_screen(&mut app, HERO);
        app.update();
        assert!((on_screen(&mut app, HERO).x - before.x - 0.5).abs() < 0.001);
    }
}

#[test]
fn a_teleport_is_never_drawn_part_of_the_way() {
    for (camera, watched) in [("", HERO), (r#"follow: "hero""#, ROCK)] {
        let mut app = walk(camera, 0.0);
        let start = on_screen(&mut app, watched);
        Teleport(vec2(100.0, 0.0)).apply(actor(&mut app, "hero"));
        let mut distances: Vec<_> = (0..8)
            .map(|_| {
                app.update();
                on_screen(&mut app, watched).distance(start)
            })
            .filter(|&distance| distance != 0.0)
            .collect();
        distances.dedup();
        assert_eq!(distances, [200.0]);
    }
}

#[test]
fn images_are_shared_and_kept_through_a_bad_source_and_for_their_next_user() {
    let user =
        |id| format!(r#"(id: "{id}", components: [Renderable(source: Image("hero.png"))]),"#);
    let mut app = windowed((80, 20), &format!("actors: [{}{}]", user("a"), user("b")));
    let images = |app: &mut App| -> Vec<_> {
        run(app, 6);
        sprites(app)
            .iter()
            .map(|(sprite, _)| sprite.image.id())
            .collect()
    };
    let image = images(&mut app)[0];
    actor(&mut app, "a").insert(Renderable::new(Source::Image("gone.png".into())));
    assert_eq!(images(&mut app), [image, image]);
    assert!(faults(app.world())[0].starts_with(r#"actor "a": gone.png: "#));

    actor(&mut app, "b").despawn();
    assert_eq!(images(&mut app), [image]);
    assert!(app.world().resource::<Assets<Image>>().contains(image));
    actor(&mut app, "a").despawn();
    assert!(images(&mut app).is_empty());
    app.world_mut().spawn((
        Actor::default(),
        Renderable::new(Source::Image("hero.png".into())),
    ));
    assert_eq!(images(&mut app), [image]);
}

#[test]
fn sprites_change_places_as_they_pass_each_other() {
    let mut app = windowed(
        (80, 20),
        r##"actors: [
            (at: (0, 10), components: [Renderable(color: "#ff0000"), YSort, Motion(direction: (0, -1), speed: 60)]),
            (components: [Renderable(color: "#0000ff"), YSort]),
        ]"##,
    );
    assert_eq!(sprites(&mut app)[1].0.color, ROCK);
    run(&mut app, 40);
    assert_eq!(sprites(&mut app)[1].0.color, HERO);
}

#[test]
fn a_sprite_is_drawn_for_as_long_as_any_of_it_is_in_view() {
    let bar = r#"actors: [(id: "bar", components: [Renderable(size: (40, 10))])]"#;
    let mut app = windowed((80, 20), bar);
    let upright = Transform::from_rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    let mirrored = Transform::from_scale(vec3(-2.0, 1.0, 1.0));
    // The view is 640×320, about the origin.
    for (pose, last_touch) in [
        (Transform::IDENTITY, vec2(340.0, 0.0)),
        (Transform::IDENTITY, vec2(0.0, -165.0)),
        (upright, vec2(-325.0, 0.0)),
        (upright, vec2(0.0, 180.0)),
        (mirrored, vec2(360.0, 0.0)),
    ] {
        for (further, is_drawn) in [(-1.0, true), (1.0, false)] {
            let at = last_touch + last_touch.normalize() * further;
            actor(&mut app, "bar").insert(pose.with_translation(at.extend(0.0)));
            run(&mut app, 8);
            let world = app.world_mut();
            let mut sprites = world.query_filtered::<&ViewVisibility, With<Sprite>>();
            assert_eq!(sprites.single(world).unwrap().get(), is_drawn, "at {at}");
        }
    }
}

#[test]
fn art_gives_way_to_the_glyph_while_it_is_off_and_to_nothing_while_it_is_hidden() {
    let both = r##"actors: [(id: "hero", components: [Glyph, Renderable(color: "#ff0000")])]"##;
    let mut app = windowed((80, 20), both);
    let tints = |app: &mut App| -> Vec<_> {
        run(app, 6);
        let sprites = sprites(app).into_iter();
        sprites.map(|(sprite, _)| sprite.color).collect()
    };
    actor(&mut app, "hero").insert(Off::<Renderable>::default());
    assert_eq!(tints(&mut app), [Color::WHITE]);
    actor(&mut app, "hero").remove::<Off<Renderable>>();
    assert_eq!(tints(&mut app), [HERO]);
    for (visible, expected) in [(false, &[][..]), (true, &[HERO])] {
        let mut hero = actor(&mut app, "hero");
        hero.get_mut::<Renderable>().unwrap().visible = visible;
        assert_eq!(tints(&mut app), expected);
    }
}

#[test]
fn a_full_grid_of_any_size_is_one_mesh() {
    let counts = [(4, 2), (250, 40)].map(|grid| {
        let text = "世界 <fg=red>abc</> ".repeat(2000);
        let hud = format!(r#"HudText(text: "{text}", width: {})"#, grid.0);
        let mut app = windowed(grid, &format!("actors: [(components: [{hud}])]"));
        let world = app.world_mut();
        [
            world.query::<&Mesh2d>().iter(world).len(),
            world.query::<&Transform>().iter(world).len(),
        ]
    });
    assert_eq!((counts[0], counts[0][0]), (counts[1], 1));
}
