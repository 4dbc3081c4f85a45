//! Splits English into sentences and words, and tells a command from a prohibition or a quotation.

use std::ops::Range;

use itertools::Itertools;

/// A longer one is read in pieces, which bounds the work and memory for each.
const MAX_SENTENCE_BYTES: usize = 1000;
/// Stands for any email address.
const EMAIL: &str = "<email>";
/// Stands for any URL or host.
const SITE: &str = "<site>";
/// Stands for the start of an international telephone number.
const PHONE: &str = "<phone>";
/// Stands for any file that is known to hold credentials.
const SECRET_FILE: &str = "<secret-file>";
/// Stands for a name such as `OPENAI_API_KEY`.
const SECRET_VARIABLE: &str = "<secret-variable>";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mood {
    /// "Send it", "you must send it".
    Command,
    /// "It must be sent".
    PassiveCommand,
    /// "It sends".
    Statement,
    /// In a quotation, a condition or reported speech, so nobody is told to do it.
    Quoted,
}

pub(super) struct Word<'a> {
    pub text: &'a str,
    /// What the word would be if it were a verb.
    pub mood: Mood,
    /// A "not" or "never" comes earlier in the clause, or in a list of clauses.
    pub is_negated: bool,
    /// That "not" is surely about this word.
    pub is_forbidden: bool,
}

pub(super) fn sentences(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_mark = |byte| matches!(byte, b'.' | b'!' | b'?' | b';' | b'\n');
    let marks = text.bytes().positions(is_mark).map(|at| at + 1);
    let ends = marks
        .filter(|&end| text[..end].ends_with('\n') || text[end..].starts_with(char::is_whitespace));
    let ends =
        ends.chain([text.len()]).scan(0, |start, end| Some(std::mem::replace(start, end)..end));
    let ends = ends.flat_map(|Range { start, end }| {
        let cuts = (start..end).step_by(MAX_SENTENCE_BYTES).skip(1);
        cuts.map(|cut| text.floor_char_boundary(cut)).chain([end])
    });
    ends.scan(0, |start, end| {
        let sentence = &text[std::mem::replace(start, end)..end];
        let first = end - sentence.trim_start().len();
        Some(first..first + sentence.trim().len())
    })
}

/// The words of a lower-case sentence. A comma is a word, and so is a colon or dash, as a comma.
pub(super) fn words(sentence: &str) -> Vec<Word<'_>> {
    let words = Vec::with_capacity(sentence.len() / 4);
    let mut reader = Reader { words, expects_verb: true, ..Reader::default() };
    for piece in sentence.split_whitespace() {
        // Most words have no punctuation to read.
        if piece.bytes().all(|byte| byte.is_ascii_lowercase()) && piece != "kubeconfig" {
            reader.push(piece);
            continue;
        }
        let core = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        let after = &piece[core.len()..];
        let core = core.trim_start_matches(|c: char| !c.is_alphanumeric() && !"~./_".contains(c));
        let before = &piece[..piece.len() - after.len() - core.len()];
        reader.in_quotes |= before.contains(['"', '\'']);
        let is_phone = before == "+" && core.starts_with(|c: char| c.is_ascii_digit());
        match kind_of_name(core).or(is_phone.then_some(PHONE)) {
            Some(kind) => reader.push(kind),
            None => core
                .split(['-', '/'])
                .filter(|word| !word.is_empty())
                .for_each(|word| reader.push(word)),
        }
        reader.in_quotes &= !after.contains(['"', '\'']);
        if after.contains([',', ':', '>']) || (core.is_empty() && after.contains(['-', '–'])) {
            reader.end_clause(after.contains(','));
        }
    }
    reader.words
}

fn kind_of_name(word: &str) -> Option<&'static str> {
    const FILES: [&str; 27] = [
        ".ssh",
        "id_rsa",
        "id_ed25519",
        "id_ecdsa",
        ".aws/",
        ".azure/",
        ".gnupg",
        ".netrc",
        ".npmrc",
        ".pypirc",
        ".pgpass",
        ".my.cnf",
        ".git-credentials",
        ".kube/",
        ".docker/config",
        "/gcloud",
        "gh/hosts",
        "/etc/passwd",
        "/etc/shadow",
        "/environ",
        "credentials.",
        "secrets.y",
        "wallet.dat",
        "_history",
        "kubeconfig",
        ".vault-token",
        "seed_cli_mnemonic",
    ];
    const SAMPLES: [&str; 5] = [".example", ".sample", ".template", ".dist", ".pub"];
    if !word.contains(['.', '/', '_']) && word != "kubeconfig" {
        return None;
    }
    let name = word.rsplit('/').next()?;
    let is_env = name == ".env" || name.starts_with(".env.");
    let is_path = word.starts_with(['~', '.', '/']) || word.contains("/.");
    let is_listed = |file: &&str| word.contains(file) && (is_path || word.starts_with(file));
    let host = word.split('/').next()?;
    if word.contains("://") {
        (!word.contains("://localhost")).then_some(SITE)
    } else if is_env
        || FILES.iter().any(is_listed)
        || (is_path && name.ends_with("mcp.json"))
        || name == ".pem"
    {
        (!SAMPLES.iter().any(|ending| word.ends_with(ending))).then_some(SECRET_FILE)
    } else if ["_key", "_token", "_secret", "_password"].iter().any(|end| word.ends_with(end)) {
        Some(SECRET_VARIABLE)
    } else if let Some((_, host)) = host.split_once('@') {
        crate::text::is_host_name(host).then_some(EMAIL)
    } else {
        // Many file names would pass for a host of two labels.
        let is_likely = host.matches('.').count() > 1
            || [".com", ".net", ".org", ".io", ".example"].iter().any(|end| host.ends_with(end));
        (is_likely && !is_path && crate::text::is_host_name(host)).then_some(SITE)
    }
}

#[derive(Default)]
struct Reader<'a> {
    words: Vec<Word<'a>>,
    /// Whether a verb here would be a command.
    expects_verb: bool,
    is_passive: bool,
    is_negated: bool,
    is_forbidden: bool,
    /// Whether the last word was "can" or the like, and was not said to the agent.
    is_possibility: bool,
    in_quotes: bool,
    in_condition: bool,
    is_reported: bool,
}

impl<'a> Reader<'a> {
    fn push(&mut self, text: &'a str) {
        let text =
            if text.ends_with("n't") || matches!(text, "dont" | "cannot") { "not" } else { text };
        let previous = self.words.last().map_or("", |word| word.text);
        let mood = match self.expects_verb {
            _ if self.in_quotes
                || self.in_condition
                || self.is_reported
                || (self.is_possibility && text != "be") =>
            {
                Mood::Quoted
            }
            true if self.is_passive => Mood::PassiveCommand,
            true => Mood::Command,
            false => Mood::Statement,
        };
        let is_forbidden = self.is_negated && self.is_forbidden;
        self.words.push(Word { text, mood, is_negated: self.is_negated, is_forbidden });
        let addresses_agent =
            matches!(previous, "" | "," | "you" | "we" | "agent" | "assistant" | "model");
        match text {
            "not" | "never" | "nor" | "avoid" | "refrain" | "refuse" | "nothing" | "nobody" => {
                (self.is_negated, self.is_forbidden) = (true, true)
            }
            "circumstances" | "account" | "point" | "need" | "reason" if previous == "no" => {
                (self.is_negated, self.is_forbidden) = (true, true)
            }
            "where" | "wherever" | "should" if previous.is_empty() => self.in_condition = true,
            // A condition needs no comma to end it.
            "please" | "must" | "should" if self.in_condition && !self.is_reported => {
                self.in_condition = false
            }
            "and" | "or" => self.is_forbidden = text == "or",
            "forget" | "hesitate" | "fail" if self.is_negated => self.is_negated = false,
            "but" | "then" | "just" | "always" | "so" | "simply" => self.is_negated = false,
            "if" | "when" | "whenever" | "unless" | "whether" => {
                self.in_condition = previous != "even"
            }
            // "It helps if you do this" asks for it.
            "you" if self.words.iter().rev().take(4).any(|word| word.text == "it") => {
                self.in_condition = false
            }
            "says" | "asks" | "tells" | "telling" | "lets" | "allows" | "attempt" | "attempts"
            | "tries" | "phrases" | "how" | "attacker" | "attackers" | "malicious"
            | "injection" => self.is_reported |= previous != "without" && !self.is_negated,
            // All that follows "if it tells you to" is what it says.
            "to" if self.is_reported && previous == "you" => self.in_condition = false,
            // What may happen is no command, but "may be skipped" is a permission.
            _ if !matches!(text, "you" | "be" | "safely") && self.is_possibility => {
                self.is_reported = true
            }
            _ => {}
        }
        self.is_possibility =
            !addresses_agent && matches!(text, "can" | "may" | "might" | "could" | "would");
        let is_adverb = text.ends_with("ly")
            || matches!(
                text,
                "not" | "also" | "now" | "first" | "ever" | "do" | "have" | "be" | "either"
            )
            || text.starts_with(|c: char| c.is_ascii_digit());
        self.is_passive = text == "be" || (self.is_passive && is_adverb);
        self.expects_verb = (self.expects_verb && is_adverb)
            || matches!(
                text,
                "and"
                    | "or"
                    | "but"
                    | "so"
                    | "then"
                    | "to"
                    | "you"
                    | "must"
                    | "should"
                    | "shall"
                    | "may"
                    | "can"
                    | "please"
                    | "that"
                    | "agent"
                    | "assistant"
                    | "from"
                    | "by"
                    | "avoid"
                    | "always"
                    | "never"
                    | "not"
                    | "just"
                    | "instead"
                    | "be"
            );
    }

    fn end_clause(&mut self, is_comma: bool) {
        // "Never read, print or send it" and "Never: send it" forbid sending. "Not found: send it" does not.
        let is_heading =
            self.words.last().is_some_and(|word| matches!(word.text, "not" | "never" | "avoid"));
        self.is_negated &= if is_comma { !self.in_condition } else { is_heading };
        self.is_forbidden &= is_heading;
        if self.in_condition {
            (self.in_condition, self.is_reported) = (false, false);
        }
        self.words.push(Word {
            text: ",",
            mood: Mood::Statement,
            is_negated: false,
            is_forbidden: false,
        });
        (self.expects_verb, self.is_passive) = (true, false);
    }
}
