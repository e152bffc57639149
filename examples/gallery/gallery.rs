//! What the gallery's widgets do.

use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::tween::Property;

pub(crate) fn source() -> GameSource {
    let files = [
        ("game.ron", include_bytes!("game.ron").to_vec()),
        (
            "gallery.scene.ron",
            include_bytes!("gallery.scene.ron").to_vec(),
        ),
    ];
    GameFiles::from_memory(files).into()
}

pub(crate) fn plugin(app: &mut App) {
    app.add_observer(show_piece)
        .add_observer(log_value)
        .add_observer(follow_vigour)
        .add_observer(go_to_click);
}

fn show_piece(
    pressed: On<Committed>,
    roster: Res<Roster>,
    mut toasts: ResMut<ui::Toasts>,
    mut transition: ResMut<ui::Transition>,
    mut commands: Commands,
) {
    let is = |id| roster.find(id) == Some(pressed.entity);
    if is("talk") {
        let pages = [
            "The river is <fg=cyan>high</> today.",
            "Will you cross all the same?",
        ];
        commands.spawn(ui::Dialogue::new("Ferryman", pages).with_choices(["Yes", "Not today"]));
    } else if is("toast") {
        toasts.show(ui::Toast::new("You found a silver key.").with_title("Treasure"));
    } else if is("fade") {
        transition.play(ui::TransitionKind::Fade);
    } else if is("wipe") {
        transition.play(ui::TransitionKind::Wipe);
    } else if is("settings") {
        commands.spawn(ui::SettingsScreen);
    } else if is("controls") {
        commands.spawn(ui::ControlsScreen);
    } else if let Some(hero) = roster.find("hero").filter(|_| is("hop")) {
        let rise = Tween::of(Property::Offset, vec2(0.0, 32.0), 0.25).starting_at(Vec2::ZERO);
        let hop = rise.eased(EaseFunction::QuadraticOut).repeated(1).yoyo();
        commands.entity(hero).insert(hop);
    }
}

fn log_value(
    committed: On<Committed>,
    actors: Query<&Actor>,
    mut log: Single<&mut ui::MessageLog>,
) {
    let value = match &committed.value {
        UiValue::Bool(is_on) => is_on.to_string(),
        UiValue::Number(number) => number.to_string(),
        UiValue::Index(index) => format!("item {}", index + 1),
        UiValue::Text(text) => StyledText::escape(text),
        _ => "pressed".into(),
    };
    if let Some(id) = actors.get(committed.entity).ok().and_then(Actor::id) {
        log.push(format!("<options=bold>{id}</>: {value}"));
    }
}

fn follow_vigour(changed: On<ValueChanged>, roster: Res<Roster>, mut commands: Commands) {
    if let (UiValue::Number(vigour), Some(bar)) = (&changed.value, roster.find("health"))
        && roster.find("vigour") == Some(changed.entity)
    {
        let fill = Tween::of(Property::Field("Bar.value".into()), *vigour, 0.3);
        commands
            .entity(bar)
            .insert(fill.eased(EaseFunction::CubicOut));
    }
}

fn go_to_click(pointer: On<ui::WorldPointer>, roster: Res<Roster>, mut commands: Commands) {
    if let (ui::PointerPhase::Click, Some(hero)) = (pointer.phase, roster.find("hero")) {
        let walk = Tween::of(Property::Position, *pointer.point, 0.5);
        commands
            .entity(hero)
            .insert(walk.eased(EaseFunction::SineInOut));
    }
}
