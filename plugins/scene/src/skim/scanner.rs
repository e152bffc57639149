//! Finds where values end, in the RON that is commonly written.
//!
//! All that it accepts is valid RON. It gives up, with `None`, on faults and on rare syntax alike.

/// Deeper nesting is left to the RON parser, which has the limit.
const MAX_DEPTH: usize = 24;
/// A longer number may be out of range.
const MAX_DIGITS: usize = 18;

/// The text that is left.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'a>(pub(super) &'a str);

/// A value in brackets, with its key or its field's name if it has one.
pub(super) type Item<'a> = (Option<&'a str>, &'a str);

impl<'a> Scanner<'a> {
    #[inline]
    fn peek(self) -> Option<u8> {
        self.0.as_bytes().first().copied()
    }

    #[inline]
    fn take_while(&mut self, accept: impl Fn(u8) -> bool) -> &'a str {
        let end = self.0.as_bytes().iter().position(|&byte| !accept(byte));
        let taken;
        (taken, self.0) = self.0.split_at(end.unwrap_or(self.0.len()));
        taken
    }

    #[inline]
    fn eat(&mut self, sign: u8) -> bool {
        let is_next = self.peek() == Some(sign);
        if is_next {
            self.0 = &self.0[1..];
        }
        is_next
    }

    #[inline]
    fn expect(&mut self, sign: u8) -> Option<()> {
        self.eat(sign).then_some(())
    }

    /// Passes over spaces and line comments.
    pub(super) fn blanks(&mut self) -> Option<()> {
        loop {
            self.take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n'));
            if !matches!(self.0.as_bytes(), [b'/', b'/', ..]) {
                return Some(());
            }
            self.0 = self.0.split_once('\n')?.1;
        }
    }

    /// The name that comes next, or nothing.
    pub(super) fn word(&mut self) -> &'a str {
        if matches!(self.peek(), Some(b'0'..=b'9')) {
            return "";
        }
        self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    }

    fn digits(&mut self) -> Option<()> {
        let digits = self.take_while(|byte| byte.is_ascii_digit());
        (1..=MAX_DIGITS).contains(&digits.len()).then_some(())
    }

    fn number(&mut self) -> Option<()> {
        self.eat(b'-');
        self.digits()?;
        if self.eat(b'.') {
            self.digits()
        } else {
            Some(())
        }
    }

    /// One character of a quotation, which may be escaped.
    fn character(&mut self) -> Option<()> {
        let mut rest = self.0.chars();
        if rest.next()? == '\\' {
            rest.next().filter(|&it| r#"nrt\"'"#.contains(it))?;
        }
        self.0 = rest.as_str();
        Some(())
    }

    fn string(&mut self) -> Option<()> {
        self.expect(b'"')?;
        loop {
            self.take_while(|byte| byte != b'"' && byte != b'\\');
            if self.eat(b'"') {
                return Some(());
            }
            self.character()?;
        }
    }

    fn value(&mut self, depth: usize) -> Option<&'a str> {
        let start = self.0;
        match self.peek()? {
            b'(' | b'[' | b'{' => self.items(depth + 1, &mut drop)?,
            b'-' | b'0'..=b'9' => self.number()?,
            b'"' => self.string()?,
            b'\'' => {
                self.expect(b'\'')?;
                self.character()?;
                self.expect(b'\'')?;
            }
            _ => match self.word() {
                "true" | "false" | "None" => {}
                "Some" => {
                    self.expect(b'(').filter(|()| depth < MAX_DEPTH)?;
                    self.value(depth + 1)?;
                    self.expect(b')')?;
                }
                name if name.starts_with("NaN") || !name.starts_with(char::is_uppercase) => {
                    return None;
                }
                _ if self.peek() == Some(b'(') => self.items(depth + 1, &mut drop)?,
                _ => {}
            },
        }
        Some(&start[..start.len() - self.0.len()])
    }

    /// Passes over `name:`, if that comes next.
    fn field_name(&mut self) -> Option<&'a str> {
        let mut ahead = *self;
        let name = ahead.word();
        ahead.expect(b':').filter(|()| !name.is_empty())?;
        *self = ahead;
        Some(name)
    }

    /// Passes over a pair of brackets, and shows `visit` what is between them.
    pub(super) fn items(&mut self, depth: usize, visit: &mut dyn FnMut(Item<'a>)) -> Option<()> {
        let pairs = [(b'(', b')'), (b'[', b']'), (b'{', b'}')];
        let (open, close) = pairs.into_iter().find(|&(open, _)| self.eat(open))?;
        let mut has_keys = None;
        self.blanks().filter(|()| depth <= MAX_DEPTH)?;
        while !self.eat(close) {
            let key = match open {
                b'(' => self.field_name(),
                b'{' => Some((self.value(depth)?, self.expect(b':')?).0),
                _ => None,
            };
            if *has_keys.get_or_insert(key.is_some()) != key.is_some() {
                return None;
            }
            self.blanks()?;
            visit((key, self.value(depth)?));
            self.blanks()?;
            if !self.eat(b',') {
                return self.expect(close);
            }
            self.blanks()?;
        }
        Some(())
    }
}
