//! What glyphs, art, animations and the HUD in a scene must satisfy.

use bevy::prelude::*;
use glyphstage_cells::Layer;
use glyphstage_collision::{Collider, CollisionBody, CollisionResponse};
use glyphstage_core::Player;
use glyphstage_input::{ActionKind, CheckActions};
use glyphstage_motion::{GridWalker, Motion, Platformer};
use glyphstage_pictures::SpriteSheet;
use glyphstage_schema::{
    CheckApp, CheckContext, ErrorMessage, Reader, Role, SymbolKind, WrittenActor, ensure,
};
use glyphstage_text::{check_glyph, check_template};

use crate::{Character, Frame, Glyph, HudText, Renderable, Sheet, Source, SpriteAnimation};

pub(super) fn plugin(app: &mut App) {
    app.add_component_check::<Glyph>(|glyph, context| check_glyph(&glyph.text, context))
        .add_component_check(check_character)
        .add_component_check(check_hud)
        .add_component_check(check_renderable)
        .add_component_check(check_animation)
        .add_implied_component::<Character, _>(|character| Motion::new(Vec2::ZERO, character.speed))
        .add_actor_check(check_depth);
}

fn check_depth(reader: &mut Reader, written: &WrittenActor) {
    let WrittenActor { actor, depth, .. } = *written;
    let is_drawn = || {
        actor.component::<Glyph>().is_some()
            || actor.component::<Renderable>().is_some()
            || actor.component::<Character>().is_some()
    };
    if Layer::of_sprites(depth).is_none() && is_drawn() {
        reader.error(
            written.span_of("depth"),
            format!("its depth in the world is {depth}, and must be from 0 to 999"),
        );
    }
}

fn check_character(character: &Character, context: &mut CheckContext) -> Result<(), String> {
    context.symbol(SymbolKind::Tag, Player::TAG, Role::Define);
    ensure(character.speed >= 0.0, "a speed must not be negative")?;
    context.require_action(&character.action, Some(ActionKind::Axis2d))?;
    let is_solid = context
        .sibling::<Collider>()
        .is_some_and(|collider| collider.response == CollisionResponse::Solid);
    if is_solid
        && context.sibling::<CollisionBody>().is_none()
        && context.sibling::<GridWalker>().is_none()
        && context.sibling::<Platformer>().is_none()
    {
        context.warn(
            "walls stop a solid `Character` only if it has a `CollisionBody` or a `GridWalker`",
        );
    }
    Ok(())
}

fn check_frame(sheet: &Sheet, frame: &Frame, context: &mut CheckContext) -> Result<(), String> {
    let Err(error) = sheet.region(context.files(), frame) else {
        return Ok(());
    };
    let mut message = ErrorMessage::from(format!("{}: {error}", sheet.image));
    if let Frame::Name(name) = frame
        && sheet.names().all(|known| known != name)
    {
        message = message.suggesting(name, sheet.names());
    }
    Err(context.fail(message))
}

fn check_hud(hud: &HudText, context: &mut CheckContext) -> Result<(), String> {
    ensure(hud.width != Some(0), "a width must be at least 1")?;
    check_template(&hud.text, context)
}

fn check_renderable(art: &Renderable, context: &mut CheckContext) -> Result<(), String> {
    ensure(
        art.size.is_none_or(|size| size.min_element() > 0.0),
        "a size must be greater than 0",
    )?;
    ensure(
        (0.0..=1.0).contains(&art.opacity),
        "an opacity must be from 0 to 1",
    )?;
    if let Source::Sheet(sheet) = &art.source {
        let mut frames = sheet.names().map(Frame::from).chain([sheet.frame.clone()]);
        return frames.try_for_each(|frame| check_frame(sheet, &frame, context));
    }
    let found = art.source.region(context.files());
    let path = art.source.path().unwrap_or_default();
    found.map(drop).map_err(|error| format!("{path}: {error}"))
}

fn check_animation(animation: &SpriteAnimation, context: &mut CheckContext) -> Result<(), String> {
    let with_tags = (context.sibling()).and_then(|art| animation.with_tags(art, context.files()));
    let is_unread = |art: &Renderable| {
        art.source.path().is_some_and(SpriteSheet::is_one)
            && art.source.region(context.files()).is_err()
    };
    // That is the `Renderable`'s fault, and is reported there.
    if context.sibling().is_some_and(is_unread) {
        return Ok(());
    }
    let animation = with_tags.as_ref().unwrap_or(animation);
    let playing = animation.playing();
    let names = || animation.clips().map(|(name, _)| name);
    ensure(names().next().is_some(), "a `SpriteAnimation` needs a clip")?;
    if !names().any(|name| name == playing) {
        let message =
            ErrorMessage::new("unknown-clip", format_args!("there is no clip `{playing}`"));
        return Err(context.fail(message.suggesting(playing, names())));
    }
    let has_glyph =
        context.sibling::<Glyph>().is_some() || context.sibling::<Character>().is_some();
    for (name, clip) in animation.clips() {
        context.symbol(SymbolKind::Clip, name, Role::Define);
        if clip.fps <= 0.0 || (clip.frames.is_empty() && clip.glyphs.is_empty()) {
            return Err(format!(
                "the clip `{name}` needs frames or glyphs, and an `fps` above 0"
            ));
        }
        ensure(
            clip.durations
                .iter()
                .all(|&seconds| seconds > 0.0 && seconds.is_finite()),
            "each of a clip's `durations` must be above 0",
        )?;
        ensure(
            has_glyph || clip.glyphs.is_empty(),
            "a clip with `glyphs` needs a `Glyph`",
        )?;
        clip.glyphs
            .iter()
            .try_for_each(|text| check_glyph(text, context))?;
        check_clip_frames(&clip.frames, context)?;
    }
    Ok(())
}

fn check_clip_frames(frames: &[Frame], context: &mut CheckContext) -> Result<(), String> {
    let Some(Source::Sheet(sheet)) = context.sibling::<Renderable>().map(|art| &art.source) else {
        let rule = "a clip with `frames` needs a `Renderable` whose source is a `Sheet`";
        return ensure(frames.is_empty(), rule);
    };
    // A sheet that cannot be used at all is the `Renderable`'s fault, and is reported there.
    if check_frame(sheet, &sheet.frame, context).is_err() {
        return Ok(());
    }
    frames
        .iter()
        .try_for_each(|frame| check_frame(sheet, frame, context))
}
