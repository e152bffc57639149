//! Warnings about names that one place uses and no other matches.
//!
//! They are only warnings, since Rust can define any of these names.

use crate::diagnostics::{ErrorMessage, NameIndex};
use crate::symbols::{Occurrence, Role, SymbolKind, Symbols};
use crate::syntax::Span;

pub(crate) fn unmatched_names(symbols: &Symbols) -> Vec<(Span, ErrorMessage)> {
    use SymbolKind::{ActorVariable, Clip, Signal, Tag, Variable};
    let mut warnings = Vec::new();
    for kind in [Variable, ActorVariable, Signal, Tag, Clip] {
        let names_with = |is_wanted: fn(Role) -> bool| {
            let has_it = move |all: &[Occurrence]| all.iter().any(|one| is_wanted(one.role));
            let names = symbols.of_kind(kind).filter(move |(_, all)| has_it(all));
            NameIndex::new(names.map(|(name, _)| name))
        };
        let provided = names_with(Role::provides);
        let read_or_defined = names_with(|role| role != Role::Write);
        for (name, occurrences) in symbols.of_kind(kind) {
            let first = |role| occurrences.iter().find(|one| one.role == role);
            if !occurrences.iter().any(|one| one.role.provides()) {
                let message =
                    never_provided(kind, name).suggesting(name, provided.candidates(name));
                let lenient = message.correction.as_ref().and(first(Role::ReadIfThere));
                if let Some(read) = first(Role::Read).or(lenient) {
                    warnings.push((read.span, message));
                }
            } else if let (Some(write), None) = (first(Role::Write), first(Role::Define)) {
                let is_read = occurrences.iter().any(|one| !one.role.provides());
                if kind == Variable && symbols.is_defined(ActorVariable, name) {
                    let cause = format!(
                        "`game.ron` does not declare `{name}`, and an actor's own is written `self.{name}`"
                    );
                    warnings.push((write.span, ErrorMessage::new("undefined-name", cause)));
                } else if !is_read {
                    let message =
                        never_read(kind, name).suggesting(name, read_or_defined.candidates(name));
                    if message.correction.is_some() {
                        warnings.push((write.span, message));
                    }
                }
            }
        }
    }
    warnings.sort_by_key(|&(span, _)| span);
    warnings
}

fn never_provided(kind: SymbolKind, name: &str) -> ErrorMessage {
    let cause = match kind {
        SymbolKind::Variable => {
            format!("no rule sets `{name}`, and `game.ron` does not declare it")
        }
        SymbolKind::ActorVariable => format!("no actor has a variable `{name}`"),
        SymbolKind::Signal => format!("no rule sends the signal `{name}`"),
        SymbolKind::Clip => format!("no animation has a clip `{name}`"),
        _ => format!("nothing has the tag `{name}`"),
    };
    ErrorMessage::new("undefined-name", cause)
}

fn never_read(kind: SymbolKind, name: &str) -> ErrorMessage {
    let cause = match kind {
        SymbolKind::Signal => format!("no rule hears the signal `{name}`"),
        _ => format!("nothing reads `{name}`"),
    };
    ErrorMessage::new("unused-name", cause)
}
