//! The syntax of templates.

pub(crate) enum Part<'a> {
    Markup(&'a str),
    Variable(&'a str),
    /// The action whose control is shown.
    Key(&'a str),
}

/// Braces round anything but a name stay text.
pub(crate) fn parts(template: &str) -> impl Iterator<Item = Part<'_>> {
    template.split_inclusive('}').flat_map(|stretch| {
        let field = stretch
            .strip_suffix('}')
            .and_then(|stretch| stretch.rsplit_once('{'));
        let is_name = |name: &str| !name.is_empty() && !name.contains([' ', '<', '\n']);
        let Some((before, name)) = field.filter(|(_, name)| is_name(name)) else {
            return [Part::Markup(stretch), Part::Markup("")];
        };
        let field = name
            .strip_prefix("key:")
            .map_or(Part::Variable(name), Part::Key);
        [Part::Markup(before), field]
    })
}

/// Puts in the variables' values. Controls stay as they are, to follow the device in use.
pub(crate) fn fill(template: &str, mut value_of: impl FnMut(&str) -> i64) -> String {
    let mut filled = String::with_capacity(template.len());
    let mut is_brace_open = false;
    for part in parts(template) {
        match part {
            Part::Markup(markup) => {
                is_brace_open = markup
                    .rfind(['{', '}'])
                    .map_or(is_brace_open, |last| markup[last..].starts_with('{'));
                filled.push_str(markup);
            }
            Part::Variable(name) => {
                // An empty pair of tags keeps an open brace from making a name of the value.
                if is_brace_open {
                    filled.push_str("<info></>");
                }
                filled.push_str(&value_of(name).to_string());
            }
            Part::Key(action) => {
                is_brace_open = false;
                filled.extend(["{key:", action, "}"]);
            }
        }
    }
    filled
}
