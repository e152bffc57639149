//! The command that plays a clip.

use glyphstage_motion::Facing;
use glyphstage_schema::{
    Arguments, Role, RuleCommand, RuleContext, RuleResult, SymbolKind, Target, Template,
};

use crate::SpriteAnimation;

/// It is filled in for each actor that plays the clip.
const FACING: &str = "{facing}";

#[derive(Debug)]
pub(super) struct Play {
    who: Target,
    clip: Template,
}

impl Play {
    pub(super) fn read(arguments: &mut Arguments) -> Option<Self> {
        let (who, node) = (arguments.who(), arguments.node_of("clip")?);
        let (reader, scope) = (&mut *arguments.reader, arguments.scope);
        let name: String = reader.value(node)?;
        let clip = Template::read(reader, scope, (node.span, &name), |it| it == "facing");
        if !clip.has_fields() {
            reader.symbol(
                node.span,
                SymbolKind::Clip,
                &name.replace(FACING, "down"),
                Role::Read,
            );
        }
        Some(Self { who, clip })
    }
}

impl RuleCommand for Play {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        let (name, mut lacking) = (context.text(&self.clip)?, None);
        context.for_each(&self.who, |actor| {
            let facing = actor.get::<Facing>().copied().unwrap_or_default();
            let clip = name.replace(FACING, facing.name());
            match actor.get_mut::<SpriteAnimation>() {
                Some(mut animation) if animation.clips().any(|(name, _)| name == clip) => {
                    animation.play(&clip);
                    animation.restart();
                }
                _ => lacking = Some(clip),
            }
        })?;
        if let Some(clip) = lacking {
            context.fault("unknown-clip", format!("its actor has no clip `{clip}`"));
        }
        Ok(())
    }
}
