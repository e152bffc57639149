//! The screen on which the player changes their settings.

use bevy::prelude::*;
use glyphstage_core::PlayerSettings;
use glyphstage_input::InputFrame;
use glyphstage_text::Translations;

use super::screen::{add_button, centered, close};
use crate::{Checkbox, Layout, Modal, Panel, Select, Slider, Themes, UiValue, ValueChanged};

const TEXT_SPEEDS: [(&str, f32); 4] = [
    ("Slow", 0.5),
    ("Normal", 1.0),
    ("Fast", 3.0),
    ("Instant", 0.0),
];

fn panel() -> Panel {
    Panel::titled("Settings").with_help("{key:cancel} back")
}

/// Fills its entity with a modal that changes the [`PlayerSettings`]: theme, text speed, reduced motion and volumes.
/// Where keys report no releases, it also offers to keep walking.
///
/// Any children that the entity is spawned with come before those controls.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Layout = centered().with_width(40).with_gap(0, 1), Panel = panel(), Modal)]
pub struct SettingsScreen;

pub(super) fn build(
    added: On<Add, SettingsScreen>,
    settings: Res<PlayerSettings>,
    themes: Res<Themes>,
    frame: Res<InputFrame>,
    translations: Res<Translations>,
    mut commands: Commands,
) {
    let screen = added.entity;
    if translations.has_any() {
        let tags: Vec<_> = translations.languages().collect();
        let chosen = tags
            .iter()
            .position(|&it| Some(it) == settings.language)
            .unwrap_or(0);
        let names = tags.iter().map(|&it| Translations::name_of(it));
        let select = (Select::new("Language", names, chosen), ChildOf(screen));
        add_control(&mut commands, select, move |settings, value| {
            if let &UiValue::Index(index) = value {
                settings.language = tags.get(index).copied();
            }
        });
    }
    let theme = themes.is_light(*settings).into();
    let speed = TEXT_SPEEDS
        .iter()
        .position(|&(_, speed)| speed == settings.text_speed);
    let speeds = TEXT_SPEEDS.map(|(name, _)| name);
    add_control(
        &mut commands,
        (
            Select::new("Theme", ["Dark", "Light"], theme),
            ChildOf(screen),
        ),
        |settings, value| settings.light_theme = Some(*value == UiValue::Index(1)),
    );
    add_control(
        &mut commands,
        (
            Select::new("Text speed", speeds, speed.unwrap_or(1)),
            ChildOf(screen),
        ),
        |settings, value| {
            if let &UiValue::Index(index) = value {
                settings.text_speed = TEXT_SPEEDS[index % TEXT_SPEEDS.len()].1;
            }
        },
    );
    add_control(
        &mut commands,
        (
            Checkbox::new("Reduced motion", settings.reduced_motion),
            ChildOf(screen),
        ),
        |settings, value| settings.reduced_motion = *value == UiValue::Bool(true),
    );
    if frame.key_repeat_delay().is_some() {
        add_control(
            &mut commands,
            (
                Checkbox::new("Keep walking until the next key", settings.keeps_walking),
                ChildOf(screen),
            ),
            |settings, value| settings.keeps_walking = *value == UiValue::Bool(true),
        );
    }
    let slider = |label, volume: f32| {
        (
            Slider::new(label, (volume * 100.0).round().into(), 0.0..=100.0).with_step(10.0),
            ChildOf(screen),
        )
    };
    add_control(
        &mut commands,
        slider("Music", settings.music_volume),
        |settings, value| settings.music_volume = share(value),
    );
    add_control(
        &mut commands,
        slider("Effects", settings.effects_volume),
        |settings, value| settings.effects_volume = share(value),
    );
    add_button(&mut commands, [screen; 2], "Back", close);
}

fn share(percent: &UiValue) -> f32 {
    match percent {
        UiValue::Number(percent) => *percent as f32 / 100.0,
        _ => 1.0,
    }
}

fn add_control(
    commands: &mut Commands,
    control: impl Bundle,
    apply: impl Fn(&mut PlayerSettings, &UiValue) + Send + Sync + 'static,
) {
    let on_change = move |changed: On<ValueChanged>, mut settings: ResMut<PlayerSettings>| {
        apply(&mut settings, &changed.value);
    };
    commands.spawn(control).observe(on_change);
}
