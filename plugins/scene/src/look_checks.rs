//! What glyphs, art, animations and the HUD in a scene must satisfy.

use bevy::prelude::*;
use glyphstage_cells::StyledText;
use glyphstage_visual::{
    Character, Frame, Glyph, HudText, LiveText, Renderable, Sheet, Source, SpriteAnimation,
};

use crate::checks::ensure;
use crate::names::NameKind;
use crate::report::suggestion;
use crate::{CheckApp, CheckContext};

pub(crate) fn plugin(app: &mut App) {
    app.add_component_check::<Glyph>(|glyph, _| check_markup(&glyph.text))
        .add_component_check(check_hud)
        .add_component_check(check_renderable)
        .add_component_check(check_animation);
}

fn check_markup(markup: &str) -> Result<(), String> {
    StyledText::check(markup).map_err(|error| error.to_string())
}

fn check_frame(sheet: &Sheet, frame: &Frame, context: &mut CheckContext) -> Result<(), String> {
    let found = context.pictures.frame(context.files, sheet, frame);
    found.map(drop).map_err(|error| {
        let hint = match frame {
            Frame::Name(name) if sheet.names().all(|known| known != name) => {
                suggestion(name, sheet.names())
            }
            _ => String::new(),
        };
        format!("{}: {error}{hint}", sheet.image)
    })
}

pub(crate) fn check_live_text(markup: &str, context: &mut CheckContext) -> Result<(), String> {
    check_markup(markup)?;
    for name in LiveText::shown_variables(markup) {
        if name.contains(['#', ':']) {
            return Err(format!(
                "`{{{name}}}` is not a variable, as `{{coins}}` and `{{hero.health}}` are"
            ));
        }
        mention_variable(name, context);
    }
    LiveText::hinted_actions(markup).try_for_each(|action| context.require_action(action, None))
}

/// Text is often filled in from Rust, so only a near miss is worth a word.
pub(crate) fn mention_variable(variable: &str, context: &mut CheckContext) {
    match variable.rsplit_once('.') {
        Some((id, name)) => {
            context.require_actor(id);
            context.mention(NameKind::ActorVariable, name, true);
        }
        None => context.mention(NameKind::Variable, variable, true),
    }
}

fn check_hud(hud: &HudText, context: &mut CheckContext) -> Result<(), String> {
    ensure(hud.width != Some(0), "a width must be at least 1")?;
    check_live_text(&hud.text, context)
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
    let found = context.pictures.region(context.files, &art.source);
    let path = art.source.path().unwrap_or_default();
    found.map(drop).map_err(|error| format!("{path}: {error}"))
}

fn check_animation(animation: &SpriteAnimation, context: &mut CheckContext) -> Result<(), String> {
    let playing = animation.playing();
    let names = || animation.clips().map(|(name, _)| name);
    ensure(names().next().is_some(), "a `SpriteAnimation` needs a clip")?;
    if !names().any(|name| name == playing) {
        let hint = suggestion(playing, names());
        return Err(format!("there is no clip `{playing}`{hint}"));
    }
    let has_glyph =
        context.sibling::<Glyph>().is_some() || context.sibling::<Character>().is_some();
    for (name, clip) in animation.clips() {
        context.define(NameKind::Clip, name);
        if clip.fps <= 0.0 || (clip.frames.is_empty() && clip.glyphs.is_empty()) {
            return Err(format!(
                "the clip `{name}` needs frames or glyphs, and an `fps` above 0"
            ));
        }
        ensure(
            has_glyph || clip.glyphs.is_empty(),
            "a clip with `glyphs` needs a `Glyph`",
        )?;
        clip.glyphs.iter().try_for_each(|text| check_markup(text))?;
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
