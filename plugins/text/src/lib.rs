//! Templates: markup in which `{coins}`, `{hero.health}` and `{self.price}` show variables, and
//! `{key:confirm}` shows an action's control.
//!
//! A template's variables are read when the text is used. A component uses its text in every picture,
//! through [`LiveText`]. A command uses its text once, when it runs, through [`RuleText`].

mod checks;
mod live;
mod rule_text;
mod template;

pub use checks::{check_markup, check_template, check_variable};
pub use live::{LiveText, LiveTexts};
pub use rule_text::RuleText;
