//! A Bevy game that keeps its own window, menu, states, camera, sprites and input map, and takes its
//! map, collision and dialogue from the kit. Walk with WASD, run with Shift, and click to leave a spark.

mod hero;
mod menus;

use bevy::prelude::*;
use glyphstage::core::RendererApp;
use glyphstage::prelude::*;
use glyphstage::scene::GameRoot;

#[derive(States, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Screen {
    #[default]
    Title,
    Playing,
    Paused,
}

fn main() -> Result<AppExit> {
    let window = Window {
        title: "Orchard".into(),
        resolution: (640, 384).into(),
        ..default()
    };
    let bevy = DefaultPlugins
        .set(WindowPlugin {
            primary_window: Some(window),
            ..default()
        })
        .set(ImagePlugin::default_nearest());
    let mut app = App::new();
    app.add_plugins((bevy, GlyphstagePlugins, hero::plugin, menus::plugin))
        .init_state::<Screen>()
        .add_plugins(GameStatePlugin::playing_in(Screen::Playing).paused_in(Screen::Paused))
        .add_systems(Startup, load_game)
        .install_renderer("window")?;
    Ok(app.run())
}

fn load_game(assets: Res<AssetServer>, mut commands: Commands) {
    commands.insert_resource(GameRoot(assets.load("orchard/game.ron")));
}
