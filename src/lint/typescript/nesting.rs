//! Refuses code whose nesting would make the parser take too long.
//!
//! TypeScript's `<`, `(` and `=>` are parsed by trying one reading and backing up, so nesting
//! multiplies the work, and the parser cannot be interrupted. This estimates that work from the
//! tokens alone, erring high.

use crate::lint::names::among;

const MAX_DEPTH: usize = 200;
/// How often, on average, a token may be read.
const READINGS_PER_TOKEN: usize = 48;
const FREE_READINGS: usize = 2048;
const LINE_ENDS: [char; 4] = ['\n', '\r', '\u{2028}', '\u{2029}'];

#[derive(Clone, Copy, Default, PartialEq)]
enum Bracket {
    #[default]
    Other,
    /// Of `if (…)` and the like, which a statement follows.
    Condition,
    Interpolation,
}

#[derive(Clone, Copy, Default)]
struct Level {
    bracket: Bracket,
    /// Each `<` still open may be type arguments, and multiplies the work inside it.
    angles: usize,
    arrows: usize,
    outer_factor: usize,
    outer_retries: usize,
}

impl Level {
    fn factor(&self) -> usize {
        self.outer_factor.saturating_mul(1 + self.angles)
    }

    fn retries(&self) -> usize {
        self.outer_retries + self.arrows
    }
}

/// What the last token makes of a `/`.
#[derive(Clone, Copy, PartialEq)]
enum Slash {
    Divides,
    StartsPattern,
    Either,
}

/// Where the nesting becomes too much, if it does.
pub(super) fn too_deep(code: &str) -> Option<usize> {
    let level = Level { outer_factor: 1, outer_retries: 1, ..Level::default() };
    let mut scanner = Scanner {
        level,
        outer: Vec::new(),
        slash: Slash::StartsPattern,
        last: "",
        on_new_line: false,
        is_lost: false,
    };
    let (mut at, mut work, mut tokens) = (0, 0usize, 0);
    let mut worst = (0, 0);
    while let Some(length) = scanner.token(&code[at..]) {
        if scanner.outer.len() > MAX_DEPTH {
            return Some(at);
        }
        let readings = scanner.level.factor().saturating_mul(scanner.level.retries());
        worst = worst.max((readings, at));
        (at, work, tokens) = (at + length, work.saturating_add(readings), tokens + 1);
    }
    (work > FREE_READINGS + READINGS_PER_TOKEN * tokens).then_some(worst.1)
}

struct Scanner<'a> {
    level: Level,
    outer: Vec<Level>,
    slash: Slash,
    last: &'a str,
    on_new_line: bool,
    /// Once only a parser could tell code from text, whatever opens counts and nothing closes.
    is_lost: bool,
}

impl<'a> Scanner<'a> {
    /// Reads a token with the space and comments before it, and gives their length.
    fn token(&mut self, code: &'a str) -> Option<usize> {
        let rest = self.skip_trivia(code);
        let first = rest.chars().next()?;
        let is_word =
            |c: char| c.is_alphanumeric() || "_$#\\".contains(c) || !(c.is_ascii() || is_space(c));
        let pair = ["=>", "&&", "||", "++", "--"].into_iter().find(|pair| rest.starts_with(pair));
        let length = match pair {
            Some(pair) => pair.len(),
            None if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
            None => first.len_utf8(),
        };
        let token = &rest[..length];
        self.is_lost |= ["<!--", "-->", "#!"].iter().any(|comment| rest.starts_with(comment))
            || token.contains('\\');
        let length = match token {
            "(" | "[" | "{" => {
                let is_condition = token == "("
                    && self.slash != Slash::Divides
                    && among(self.last, "if while for with await");
                self.open(
                    if is_condition { Bracket::Condition } else { Bracket::Other },
                    token == "(",
                );
                length
            }
            "<" | "=>" => {
                *if token == "<" { &mut self.level.angles } else { &mut self.level.arrows } += 1;
                self.slash = Slash::StartsPattern;
                length
            }
            _ if self.is_lost => length,
            _ if is_word(first) => self.word(token),
            _ => self.punctuation(token, rest),
        };
        self.last = token;
        Some(code.len() - rest.len() + length)
    }

    fn skip_trivia(&mut self, code: &'a str) -> &'a str {
        let mut rest = code.trim_start_matches(is_space);
        loop {
            rest = match rest.split_at_checked(2).filter(|_| !self.is_lost) {
                Some(("//", comment)) => comment.trim_start_matches(|c| !LINE_ENDS.contains(&c)),
                Some(("/*", comment)) => comment.split_once("*/").map_or("", |(_, after)| after),
                _ => break,
            }
            .trim_start_matches(is_space);
        }
        self.on_new_line = code[..code.len() - rest.len()].contains(LINE_ENDS);
        rest
    }

    fn open(&mut self, bracket: Bracket, is_retried: bool) {
        let (outer_factor, outer_retries) =
            (self.level.factor(), self.level.retries() + usize::from(is_retried));
        let inner = Level { bracket, outer_factor, outer_retries, ..Level::default() };
        self.outer.push(std::mem::replace(&mut self.level, inner));
        self.slash = Slash::StartsPattern;
    }

    fn word(&mut self, word: &str) -> usize {
        let is_keyword = |keywords| self.last != "." && among(word, keywords);
        let starts_statement = self.on_new_line
            && self.slash != Slash::StartsPattern
            && is_keyword("const let var if for while return export function");
        self.slash = if is_keyword(
            "return typeof case do else in instanceof new throw delete default extends if while for with",
        ) {
            Slash::StartsPattern
        } else if is_keyword("of void await yield") {
            Slash::Either
        } else {
            Slash::Divides
        };
        if starts_statement {
            (self.level.angles, self.level.arrows) = (0, 0);
        }
        word.len()
    }

    fn punctuation(&mut self, token: &str, rest: &str) -> usize {
        let before = std::mem::replace(&mut self.slash, Slash::StartsPattern);
        match token {
            "\"" | "'" => return self.literal(end_of_string(rest)),
            "`" => return self.template(rest),
            "/" if before == Slash::StartsPattern => return self.literal(end_of_pattern(rest)),
            "/" if before == Slash::Either || self.on_new_line => {
                self.is_lost = rest[1..].chars().find(|c| matches!(c, '/' | '\n')) == Some('/');
            }
            ")" | "]" | "}" => {
                let closed = self.level.bracket;
                self.level = self.outer.pop().unwrap_or(self.level);
                self.slash = match closed {
                    Bracket::Interpolation => return self.template(rest),
                    _ if closed == Bracket::Condition || token == "}" => Slash::Either,
                    _ => Slash::Divides,
                };
            }
            ">" => {
                (self.level.angles, self.slash) =
                    (self.level.angles.saturating_sub(1), Slash::Either)
            }
            ";" => (self.level.angles, self.level.arrows) = (0, 0),
            "&&" | "||" => self.level.angles = 0,
            "," if self.level.angles == 0 => self.level.arrows = 0,
            "!" | "++" | "--" if before != Slash::StartsPattern => {
                self.slash = if self.on_new_line { Slash::Either } else { before };
            }
            "." => self.slash = Slash::Either,
            _ => {}
        }
        token.len()
    }

    fn literal(&mut self, length: Option<usize>) -> usize {
        (self.slash, self.is_lost) = (Slash::Divides, length.is_none());
        length.unwrap_or(1)
    }

    /// From a backtick or a `}` to the next backtick or `${`.
    fn template(&mut self, rest: &str) -> usize {
        let end = unescaped(rest).find(|&(at, c)| c == '`' || rest[at..].starts_with("${"));
        if let Some((at, '$')) = end {
            self.open(Bracket::Interpolation, false);
            return at + 2;
        }
        self.literal(end.map(|(at, _)| at + 1))
    }
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

/// The characters after the first, without those that a backslash escapes.
fn unescaped(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut is_escaped = false;
    text.char_indices().skip(1).filter(move |&(_, c)| {
        let was_escaped = is_escaped;
        is_escaped = !was_escaped && c == '\\';
        !was_escaped
    })
}

fn end_of_string(text: &str) -> Option<usize> {
    let (at, c) = unescaped(text).find(|&(_, c)| text.starts_with(c) || c == '\n')?;
    (c != '\n').then_some(at + 1)
}

fn end_of_pattern(text: &str) -> Option<usize> {
    let mut in_class = false;
    let mut line = unescaped(text).take_while(|(_, c)| !LINE_ENDS.contains(c));
    let is_end = |&(_, c): &(usize, char)| {
        in_class = (in_class || c == '[') && c != ']';
        c == '/' && !in_class
    };
    line.find(is_end).map(|(at, _)| at + 1)
}
