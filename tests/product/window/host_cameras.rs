//! The window renderer beside a host's cameras. Each app draws into an image, so it needs no display.

use std::sync::{Arc, Mutex};

use bevy::camera::visibility::RenderLayers;
use bevy::camera::{Hdr, RenderTarget, Viewport};
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;
use glyphstage::core::RendererApp;
use glyphstage::prelude::*;
use glyphstage::scene::Game;
use glyphstage::window::StageOutput;

use super::desktop::Picture;
use crate::support::{at, faults, source, wait_until};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const SCENE: &str = r##"Scene(
    maps: [(at: (-80, 48), legend: {'.': (glyph: "<bg=#0000ff> ")}, rows: ["."])],
    actors: [
        (id: "hero", components: [Renderable(size: (16, 16), color: "#ff0000"), YSort]),
        HudText(text: "<bg=#ffff00> ", place: BottomRight),
    ],
)"##;

struct Host {
    app: App,
    screen: Handle<Image>,
}

impl Host {
    /// The screen is as large as the grid, 160×96, and has the origin in its middle.
    fn new(scene: &str) -> Self {
        let render = bevy::render::RenderPlugin {
            synchronous_pipeline_compilation: true,
            ..default()
        };
        let plugins = (DefaultPlugins.set(render))
            .disable::<bevy::render::pipelined_rendering::PipelinedRenderingPlugin>()
            .disable::<bevy::winit::WinitPlugin>()
            .disable::<bevy::app::TerminalCtrlCHandlerPlugin>()
            .disable::<bevy::log::LogPlugin>();
        let mut app = App::new();
        app.add_plugins((plugins, GlyphstagePlugins))
            .install_renderer("window")
            .unwrap();
        let screen = app.world_mut().add_asset(Image::new_target_texture(
            160,
            96,
            TextureFormat::Rgba8UnormSrgb,
            None,
        ));
        let target = RenderTarget::Image(screen.clone().into());
        app.add_observer(move |added: On<Add, Camera2d>, mut commands: Commands| {
            _ = commands.entity(added.entity).insert(target.clone());
        })
        .insert_resource(ClearColor(Color::BLACK))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        let files = source(&[
            ("game.ron", "Game(grid: (20, 6), cell_size: (8, 16))"),
            ("main.scene.ron", scene),
        ]);
        Game::load(&files, app.world())
            .unwrap()
            .start(app.world_mut());
        wait_until(
            || app.plugins_state(),
            |state| *state != bevy::app::PluginsState::Adding,
        );
        app.finish();
        app.cleanup();
        app.update();
        Self { app, screen }
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn(bundle).id()
    }

    fn hero(&self) -> Entity {
        self.app.world().resource::<Roster>().find("hero").unwrap()
    }

    fn picture(&mut self) -> Picture {
        (0..4).for_each(|_| self.app.update());
        let taken = Arc::new(Mutex::new(None));
        let keep = taken.clone();
        (self
            .app
            .world_mut()
            .spawn(Screenshot::image(self.screen.clone())))
        .observe(move |shot: On<ScreenshotCaptured>| {
            *keep.lock().unwrap() = Some(shot.image.clone());
        });
        let poll = || {
            self.app.update();
            taken
                .lock()
                .unwrap()
                .take()
                .map(|image| Picture(image.try_into_dynamic().unwrap().into()))
        };
        let picture = wait_until(poll, Option::is_some).unwrap();
        assert_eq!(
            (self.app.should_exit(), faults(self.app.world())),
            (None, Vec::new())
        );
        picture
    }
}

fn green(side: f32) -> Sprite {
    Sprite::from_color(Color::srgb(0.0, 1.0, 0.0), Vec2::splat(side))
}

#[track_caller]
fn assert_stage_shows(picture: &Picture) {
    assert!(
        picture.is(8, 8, BLUE) && picture.is(156, 90, [255, 255, 0]),
        "{picture:?}"
    );
    assert_eq!(
        picture.bounds(&[RED]),
        Some(URect::new(72, 40, 88, 56)),
        "{picture:?}"
    );
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn both_draw_whatever_the_hosts_camera_is_like() {
    let corner = Viewport {
        physical_position: uvec2(100, 0),
        physical_size: uvec2(60, 30),
        ..default()
    };
    let cameras = [
        Camera::default(),
        Camera {
            order: -5,
            ..default()
        },
        Camera {
            order: 1,
            clear_color: ClearColorConfig::None,
            ..default()
        },
        Camera {
            viewport: Some(corner),
            ..default()
        },
    ];
    let mut host = Host::new(SCENE);
    host.spawn((green(4.0), RenderLayers::from_layers(&[0, 3])));
    for camera in cameras {
        for (msaa, is_hdr, layer) in [
            (Msaa::Sample4, false, 0),
            (Msaa::Off, false, 3),
            (Msaa::Sample4, true, 3),
            (Msaa::Off, true, 0),
        ] {
            let own = host.spawn((
                Camera2d,
                camera.clone(),
                msaa,
                Tonemapping::None,
                RenderLayers::layer(layer),
            ));
            if is_hdr {
                host.app.world_mut().entity_mut(own).insert(Hdr);
            }
            let picture = host.picture();
            assert_stage_shows(&picture);
            let middle = if camera.viewport.is_some() {
                uvec2(130, 15)
            } else {
                uvec2(80, 48)
            };
            assert_eq!(
                picture.bounds(&[GREEN]),
                Some(URect::from_center_half_size(middle, uvec2(2, 2))),
                "{picture:?}"
            );
            assert_eq!(
                host.app.world().get::<Camera>(own).unwrap().order,
                camera.order
            );
            host.app.world_mut().despawn(own);
        }
    }
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn it_draws_through_a_hosts_camera_and_takes_its_own_back() {
    let mut host = Host::new(SCENE);
    let camera = host.spawn((StageOutput::Main, Tonemapping::None));
    assert_stage_shows(&host.picture());
    assert_eq!(
        host.app
            .world_mut()
            .query::<&Camera>()
            .iter(host.app.world())
            .count(),
        1
    );

    let zoomed = Projection::Orthographic(OrthographicProjection {
        scale: 0.5,
        ..OrthographicProjection::default_2d()
    });
    host.app
        .world_mut()
        .entity_mut(camera)
        .insert((StageOutput::Free, zoomed, at(20.0, 0.0)));
    let picture = host.picture();
    assert_eq!(
        picture.bounds(&[RED]),
        Some(URect::new(24, 32, 56, 64)),
        "{picture:?}"
    );
    assert_eq!(
        picture.bounds(&[[255, 255, 0]]),
        Some(URect::new(152, 80, 160, 96))
    );

    host.app
        .world_mut()
        .entity_mut(camera)
        .remove::<StageOutput>();
    assert_stage_shows(&host.picture());
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_child_sprite_sorts_with_its_actor_and_keeps_up_between_ticks() {
    let wall = r##"(at: (0, -12), components: [Renderable(size: (16, 16), color: "#0000ff"), YSort]), HudText"##;
    let mut host = Host::new(&SCENE.replace("HudText", wall));
    host.spawn(Camera2d);
    let hero = host.hero();
    let hat = host.spawn((
        green(12.0),
        Transform::from_xyz(0.0, 0.0, 5.0),
        ChildOf(hero),
    ));
    assert_eq!(
        host.picture().bounds(&[GREEN]),
        Some(URect::new(74, 42, 86, 52))
    );
    host.app
        .world_mut()
        .entity_mut(hat)
        .insert(Transform::from_xyz(0.0, 8.0, -1.0));
    assert_eq!(
        host.picture().bounds(&[GREEN]),
        Some(URect::new(74, 34, 86, 40))
    );

    host.app.insert_resource(Time::<Fixed>::from_hz(2.0));
    host.app.insert_resource(TimeUpdateStrategy::ManualDuration(
        std::time::Duration::from_millis(30),
    ));
    host.app
        .world_mut()
        .entity_mut(hero)
        .insert(Motion::new(Vec2::X, 30.0));
    let check = |all: Query<(&GlobalTransform, &ChildOf)>,
                 actors: Query<&GlobalTransform, With<Actor>>| {
        for (child, parent) in all
            .iter()
            .filter_map(|(child, of)| Some((child, actors.get(of.0).ok()?)))
        {
            assert_eq!(
                child.translation() - parent.translation(),
                vec3(0.0, 8.0, -1.0)
            );
        }
    };
    host.app.add_systems(Update, check);
    let mut places = Vec::new();
    for _ in 0..6 {
        let picture = host.picture();
        let [hero, hat] = [RED, GREEN].map(|color| picture.bounds(&[color]).unwrap().min.x);
        assert_eq!(hat, hero + 2);
        places.push(hero - 72);
    }
    assert!(
        places.iter().any(|x| x % 15 != 0),
        "no frame fell between ticks: {places:?}"
    );
}
