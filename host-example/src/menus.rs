//! The title, the pause menu and the pause button, all in `bevy_ui`.

use bevy::prelude::*;

use crate::Screen;

#[derive(Component)]
struct LeadsTo(Screen);

pub fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Screen::Title), spawn_title)
        .add_systems(OnEnter(Screen::Playing), spawn_pause_button)
        .add_systems(OnEnter(Screen::Paused), spawn_pause_menu)
        .add_systems(Update, press_buttons);
}

fn button(label: &str, to: Screen, left: f32, top: f32) -> impl Bundle {
    let node = Node {
        position_type: PositionType::Absolute,
        left: px(left),
        top: px(top),
        width: px(120),
        height: px(40),
        justify_content: JustifyContent::Center,
        align_items: AlignItems::Center,
        ..default()
    };
    (
        Button,
        LeadsTo(to),
        node,
        BackgroundColor(Color::srgb_u8(0x3c, 0x5a, 0x96)),
        children![Text::new(label)],
    )
}

fn spawn_title(mut commands: Commands) {
    commands.spawn((
        button("Play", Screen::Playing, 260.0, 176.0),
        DespawnOnExit(Screen::Title),
    ));
}

fn spawn_pause_button(mut commands: Commands) {
    commands.spawn((
        button("Pause", Screen::Paused, 8.0, 8.0),
        DespawnOnExit(Screen::Playing),
    ));
}

fn spawn_pause_menu(mut commands: Commands) {
    for (label, to, top) in [
        ("Resume", Screen::Playing, 176.0),
        ("Leave", Screen::Title, 226.0),
    ] {
        commands.spawn((button(label, to, 260.0, top), DespawnOnExit(Screen::Paused)));
    }
}

fn press_buttons(
    buttons: Query<(&Interaction, &LeadsTo), Changed<Interaction>>,
    mut next: ResMut<NextState<Screen>>,
) {
    for (_, LeadsTo(screen)) in buttons
        .iter()
        .filter(|(state, _)| **state == Interaction::Pressed)
    {
        next.set(*screen);
    }
}
