//! What a text must satisfy when a game loads.

use glyphstage_cells::StyledText;
use glyphstage_input::CheckActions;
use glyphstage_schema::{CheckContext, Role, RuleOwner, RuleScope, Target, Variable};

use crate::template::{Part, parts};

/// A component's text can name what its actor's rules can, but for a second party.
const COMPONENT: RuleScope = RuleScope {
    owner: RuleOwner::Actor,
    has_other: false,
};

/// Fails unless every tag of some markup is valid.
pub fn check_markup(markup: &str) -> Result<(), String> {
    StyledText::check(markup).map_err(|error| error.to_string())
}

/// Checks a component's template: its markup, and the actors, variables and actions that it names.
pub fn check_template(template: &str, context: &mut CheckContext) -> Result<(), String> {
    check_in(COMPONENT, template, context)
}

/// Checks the name of a variable that a component shows.
pub fn check_variable(name: &str, context: &mut CheckContext) -> Result<(), String> {
    read_variable(COMPONENT, name, context)
}

pub(crate) fn check_in(
    scope: RuleScope,
    template: &str,
    context: &mut CheckContext,
) -> Result<(), String> {
    check_markup(template)?;
    for part in parts(template) {
        match part {
            Part::Markup(_) => {}
            Part::Key(action) => context.require_action(action, None)?,
            Part::Variable(name) => read_variable(scope, name, context)?,
        }
    }
    Ok(())
}

fn read_variable(scope: RuleScope, name: &str, context: &mut CheckContext) -> Result<(), String> {
    if name.contains(['#', ':']) {
        return Err(format!(
            "`{{{name}}}` is not a variable, as `{{coins}}` and `{{hero.health}}` are"
        ));
    }
    // Rust often sets what a text shows, but seldom through `self`, `other` or `parent`.
    let role = match Variable::parse(name).holder {
        None | Some(Target::Id(_)) => Role::ReadIfThere,
        Some(_) => Role::Read,
    };
    let at = context.span_of(name);
    scope.variable(context.reader(), at, name, role);
    Ok(())
}
