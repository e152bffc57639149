//! The command that plays a clip.

use bevy::prelude::*;
use glyphstage_motion::Facing;
use glyphstage_schema::{Arguments, Role, RuleCommand, RuleContext, SymbolKind, Target};

use crate::SpriteAnimation;

const FACING: &str = "{facing}";

#[derive(Debug)]
pub(super) struct Play {
    who: Target,
    clip: String,
}

impl Play {
    pub(super) fn read(arguments: &mut Arguments) -> Option<Self> {
        let who = arguments.who();
        let clip = arguments.checked("clip", |clip: &String, context| {
            context.symbol(SymbolKind::Clip, &clip.replace(FACING, "down"), Role::Read);
            Ok(())
        });
        Some(Self { who, clip: clip? })
    }
}

impl RuleCommand for Play {
    fn run(&self, context: &mut RuleContext) {
        let mut lacking = None;
        context.for_each(&self.who, |actor| {
            let facing = actor.get::<Facing>().copied().unwrap_or_default();
            let clip = self
                .clip
                .replace(FACING, &format!("{facing:?}").to_lowercase());
            match actor.get_mut::<SpriteAnimation>() {
                Some(mut animation) if animation.clips().any(|(name, _)| name == clip) => {
                    animation.play(&clip);
                    animation.restart();
                }
                _ => lacking = Some(clip),
            }
        });
        if let Some(clip) = lacking {
            context.fault("unknown-clip", format!("its actor has no clip `{clip}`"));
        }
    }
}
