//! A PO file's `Plural-Forms`, whose formula is an expression of C over `n`.

/// Bounds the depth of a formula too.
const MAX_BYTES: usize = 512;
const MAX_FORMS: usize = 16;
/// Those in a later row bind more tightly.
const OPERATORS: [&[&str]; 6] = [
    &["||"],
    &["&&"],
    &["==", "!="],
    &["<=", ">=", "<", ">"],
    &["+", "-"],
    &["*", "/", "%"],
];

#[derive(Clone, Debug)]
pub(super) struct PluralForms {
    pub(super) count: usize,
    formula: String,
}

impl PluralForms {
    pub(super) fn parse(header: &str) -> Option<Self> {
        let header = header.replace(char::is_whitespace, "");
        let (count, formula) = header.strip_prefix("nplurals=")?.split_once(";plural=")?;
        let forms = Self {
            count: count
                .parse()
                .ok()
                .filter(|it| (1..=MAX_FORMS).contains(it))?,
            formula: formula.trim_end_matches(';').to_owned(),
        };
        (header.len() <= MAX_BYTES && (0..200).all(|n| forms.index(n).is_some())).then_some(forms)
    }

    /// Which form a count takes.
    pub(super) fn index(&self, n: u64) -> Option<usize> {
        let mut formula = Formula {
            rest: &self.formula,
            n,
        };
        let index = usize::try_from(formula.conditional()?).ok()?;
        (formula.rest.is_empty() && index < self.count).then_some(index)
    }
}

/// Works a formula out as it reads it.
struct Formula<'a> {
    rest: &'a str,
    n: u64,
}

impl Formula<'_> {
    fn take(&mut self, token: &str) -> bool {
        self.rest
            .strip_prefix(token)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn conditional(&mut self) -> Option<u64> {
        let test = self.binary(0)?;
        if !self.take("?") {
            return Some(test);
        }
        let then = self.conditional()?;
        let otherwise = self.take(":").then(|| self.conditional())??;
        Some(if test == 0 { otherwise } else { then })
    }

    fn binary(&mut self, level: usize) -> Option<u64> {
        let Some(operators) = OPERATORS.get(level) else {
            return self.operand();
        };
        let mut left = self.binary(level + 1)?;
        while let Some(&operator) = operators.iter().find(|it| self.take(it)) {
            let right = self.binary(level + 1)?;
            left = match operator {
                "||" => (left != 0 || right != 0).into(),
                "&&" => (left != 0 && right != 0).into(),
                "==" => (left == right).into(),
                "!=" => (left != right).into(),
                "<=" => (left <= right).into(),
                ">=" => (left >= right).into(),
                "<" => (left < right).into(),
                ">" => (left > right).into(),
                "+" => left.wrapping_add(right),
                "-" => left.wrapping_sub(right),
                "*" => left.wrapping_mul(right),
                "/" => left.checked_div(right)?,
                _ => left.checked_rem(right)?,
            };
        }
        Some(left)
    }

    fn operand(&mut self) -> Option<u64> {
        if self.take("n") {
            Some(self.n)
        } else if self.take("!") {
            Some((self.operand()? == 0).into())
        } else if self.take("(") {
            self.conditional().filter(|_| self.take(")"))
        } else {
            let rest = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
            let digits = &self.rest[..self.rest.len() - rest.len()];
            self.rest = rest;
            digits.parse().ok()
        }
    }
}
